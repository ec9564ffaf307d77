import type { Git } from './repository.ts';
import { GitError } from './run-git.ts';
import { withScratchFile } from './scratch-file.ts';
import { resolveRevision } from './trees.ts';

/** One character a byte, so that files in any encoding pass through unchanged. */
function bytesOf(patch: string | Uint8Array): string {
  const saved = Buffer.from(patch);
  // PowerShell's `>` writes UTF-16.
  const bytes = saved[0] === 0xff && saved[1] === 0xfe ? Buffer.from(saved.toString('utf16le')) : saved;
  return bytes.toString('latin1').replace(/^\xef\xbb\xbf/, '');
}

/** What the author may have meant, the likeliest first. Carriage returns in the headers come from an editor. */
function readingsOf(patch: string): string[] {
  const converted = /^(\+\+\+ |diff --git )[^\n]*\r\n/m.test(patch);
  if (!converted) return [patch.endsWith('\n') ? patch : `${patch}\n`];
  const unix = patch.replace(/\r\n/g, '\n').replace(/\r?\n?$/, '\n');
  const forWindowsFiles = unix.replace(/^(?!--- |\+\+\+ )([ +-][^\n]*)\n(?!\\)/gm, '$1\r\n');
  return [unix, forWindowsFiles];
}

/** Git's prefixes differ from each other: `a/` and `b/`, or under `diff.mnemonicPrefix` such as `i/` and `w/`. */
const GIT_PREFIXES = /^diff --git "?(?:a\/|([bciow12])\/.* "?(?!\1)[aciow12]\/)/m;

/** Plain `diff -u` names files from the root, or below a pair of folders such as `a/` and `b/`. */
function prefixLengthsOf(patch: string): string[] {
  if (/^(--- "?a|\+\+\+ "?b)\//m.test(patch) || GIT_PREFIXES.test(patch)) return ['-p1'];
  const topFolders = new Set([...patch.matchAll(/^(?:---|\+\+\+) "?([^/\s]+)\//gm)].map((match) => match[1]));
  const comparesFolders = /^diff -\w*r/m.test(patch) || (topFolders.size === 2 && !patch.includes('/dev/null'));
  return comparesFolders || topFolders.has('.') ? ['-p1', '-p0'] : ['-p0', '-p1'];
}

function applyOnce(repository: Git, tree: string, patch: string, prefixLength: string): Promise<string> {
  return withScratchFile(async (index) => {
    const env = { GIT_INDEX_FILE: index };
    await repository.git(['read-tree', tree], { env });
    const stdin = Buffer.from(patch, 'latin1');
    await repository.git(['apply', '--cached', '--whitespace=nowarn', prefixLength], { env, stdin });
    return (await repository.git(['write-tree'], { env })).toString().trim();
  });
}

/** Git itself refuses paths that are in `.git`, outside the tree or beyond a symbolic link. */
export async function applyPatch(
  repository: Git,
  revision: string,
  patch: string | Uint8Array,
): Promise<{ tree: string } | { error: string }> {
  const tree = await resolveRevision(repository, revision, 'tree');
  const text = bytesOf(patch);
  if (text.trim() === '') return { tree };
  const absolute = /^--- [^\n]*\n\+\+\+ "?(\/(?!dev\/null)[^\t\r\n]*)/m.exec(text);
  if (absolute) return { error: `${absolute[1]} is outside the repository` };
  let refusal: string | undefined;
  for (const reading of readingsOf(text)) {
    for (const prefixLength of prefixLengthsOf(reading)) {
      try {
        return { tree: await applyOnce(repository, tree, reading, prefixLength) };
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        refusal ??= error.stderr.replace(/^(error|fatal): /gm, '');
      }
    }
  }
  return { error: refusal ?? 'The patch does not apply' };
}
