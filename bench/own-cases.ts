import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../src/domain/package-file.ts';

const CASES = packageFile('bench/cases');
const IDENTITY = ['-c', 'user.name=agent-fix', '-c', 'user.email=agent-fix@example.com', '-c', 'commit.gpgsign=false'];

/** Makes the case a repository: `project/`, then each of `history/`, then the fix with the `hidden/` tests. */
function build(id: string, outFolder: string): object {
  const source = (name: string): string => path.join(CASES, id, name);
  const folder = path.join(outFolder, id);
  const git = (...args: string[]): string =>
    execFileSync('git', ['-C', folder, ...IDENTITY, ...args])
      .toString()
      .trim();
  function commit(message: string): string {
    git('add', '-A');
    git('commit', '-qm', message);
    return git('rev-parse', 'HEAD');
  }

  cpSync(source('project'), folder, { recursive: true, errorOnExist: true, force: false });
  git('init', '-q');
  let base = commit('Start');
  for (const name of existsSync(source('history')) ? readdirSync(source('history')).sort() : []) {
    const change = source(`history/${name}`);
    git('apply', change);
    base = commit(readFileSync(change, 'utf8').split('diff --git')[0] ?? '');
  }
  git('apply', source('fix.diff'));
  cpSync(source('hidden'), folder, { recursive: true });
  const hiddenFiles = git('ls-files', '--others').split('\n');
  return {
    id,
    repo: `own/${id}`,
    base_commit: base,
    fix_commit: commit('Fix'),
    test_files: [],
    hidden_files: hiddenFiles,
    fail_to_pass: [],
    command: readFileSync(source('command'), 'utf8').trim(),
    report: readFileSync(source('report.md'), 'utf8'),
  };
}

const [outFolder] = process.argv.slice(2);
if (outFolder === undefined) {
  console.error('Give an empty folder, which receives a repository for each case and cases.jsonl.');
  process.exitCode = 2;
} else {
  const lines = readdirSync(CASES).map((id) => `${JSON.stringify(build(id, outFolder))}\n`);
  writeFileSync(path.join(outFolder, 'cases.jsonl'), lines.join(''));
}
