import { clip, oneLine } from '../../../src/domain/text.ts';

const NOTES = /(^|\/)[\w.-]*(change(s|log)|history|news|releases?|upgrad|migrat)[\w-]*(\.(md|rst|txt|markdown))?$/i;
const README = /^readme(\.\w+)?$/i;
const BREAKING =
  /break|remov|renam|no longer|drop|deprecat|replace|instead|migrat|now (requires|throws|raises|returns)/i;
const HEADING = /^(#+ |v?\d+\.\d+)/;
const BUNDLE = /^(dist|umd|build)\/.*js$/;
const CODE = /\.([cm]?[jt]s|pyi?|go|rs|javap)$/;
/** Each finds the name that a line declares. */
const DECLARATIONS: readonly RegExp[] = [
  /\b(?:function\*?|def|class|interface|type|enum|struct|trait|fn|func(?: \([^)]*\))?) +(?:[\w$]+\.)*([\w$]+)/,
  /\b(?:export (?:declare )?(?:const|let|var) |exports\.|prototype\.)([\w$]+)/,
  /^[\w.$]+: [^(]*?([\w$]+)[(;]/,
];
const TYPED_MEMBER = /^(?:readonly |static )?([\w$]+)\??[(<:]/;
const PACKAGING = /^"(type|main|exports|node)":|^Requires-Python:/;
const LONGEST = { notes: 3000, interface: 3000 };

/** What differs in one file between two releases. */
export interface FileDiff {
  path: string;
  deleted: boolean;
  removed: string[];
  added: string[];
}

/** Reads the output of `git diff --no-index --no-prefix old new`, which may be cut off anywhere. */
export function parseReleaseDiff(diff: string): FileDiff[] {
  return diff.split(/^diff --git /m).flatMap((part) => {
    const [header = '', ...hunks] = part.split(/^@@.*\n/m);
    const path = /^(?:--- old|\+\+\+ new)\/([^\t\n]+)/m.exec(header)?.[1];
    const lines = hunks.flatMap((hunk) => hunk.split('\n'));
    const marked = (mark: string): string[] =>
      lines.flatMap((line) => (line[0] === mark ? [line.slice(1).trim()] : []));
    return path ? [{ path, deleted: header.includes('\ndeleted file'), removed: marked('-'), added: marked('+') }] : [];
  });
}

/** Headings, list items and paragraphs, each on one line and without its links' addresses. */
function entriesIn(lines: readonly string[]): string[] {
  const entries: string[] = [];
  for (const line of lines.map((each) => each.replace(/\]\(http[^)]*\)?/g, ']'))) {
    const last = entries.at(-1);
    const wraps = last && line && !HEADING.test(last) && !HEADING.test(line) && !/^([-*+] |[-=~]{3})/.test(line);
    if (wraps) entries[entries.length - 1] = `${last} ${line}`;
    else entries.push(line);
  }
  return entries.filter(Boolean);
}

/** What the package's changelog gained. Where that is long, the lines that announce a break. */
export function releaseNotes(files: readonly FileDiff[]): string {
  const addedTo = (kind: RegExp): string[] =>
    files.filter(({ path }) => kind.test(path) && !CODE.test(path)).flatMap(({ added }) => entriesIn(added));
  const notes = addedTo(NOTES);
  if (notes.length > 0 && notes.join('\n').length <= LONGEST.notes) return notes.join('\n');
  const all = notes.length > 0 ? notes : addedTo(README);
  let underBreakingHeading = false;
  const telling = all.filter((line) => {
    if (HEADING.test(line)) underBreakingHeading = /break|remov|migrat|upgrad/i.test(line);
    return underBreakingHeading || BREAKING.test(line);
  });
  return clip(telling.join('\n'), LONGEST.notes);
}

function declaredIn(path: string, line: string): string | undefined {
  if (!CODE.test(path) || /^(\*|\/\/|#)/.test(line)) return undefined;
  const forms = /\.d\.[cm]?ts$/.test(path) ? [...DECLARATIONS, TYPED_MEMBER] : DECLARATIONS;
  return forms.map((form) => form.exec(line)?.[1]).find(Boolean);
}

function declarations(
  files: readonly FileDiff[],
  side: 'removed' | 'added',
): Map<string, { name: string; path: string }> {
  const found = new Map<string, { name: string; path: string }>();
  // A bundle repeats the source, which is easier to read.
  const sourceFirst = files.toSorted((a, b) => Number(BUNDLE.test(a.path)) - Number(BUNDLE.test(b.path)));
  for (const { path, [side]: lines } of sourceFirst) {
    for (const line of lines) {
      const name = declaredIn(path, line);
      if (name && !found.has(line)) found.set(line, { name, path });
    }
  }
  return found;
}

function wordsOf(text: string): Set<string> {
  return new Set(text.match(/[\w$]{2,}/g));
}

/** The declarations and files that the old release had and the new one lacks, as far as the project's code names them. */
export function interfaceChanges(files: readonly FileDiff[], usingCode: string, failure: string): string {
  const [used, inFailure] = [wordsOf(usingCode), wordsOf(failure)];
  const [before, after] = [declarations(files, 'removed'), declarations(files, 'added')];
  const isUsed = (line: string, name: string): boolean => {
    const owner = /^[\w.$]*?(\w+): (public|protected) /.exec(line)?.[1];
    return used.has(name) && (owner === undefined || used.has(owner));
  };
  const gone = [...before].filter(([line, { name }]) => isUsed(line, name) && !after.has(line));
  const come = [...after].filter(([line, { name }]) => isUsed(line, name) && !before.has(line));
  const names = [...new Set(gone.map(([, { name }]) => name))].sort(
    (a, b) => Number(inFailure.has(b)) - Number(inFailure.has(a)),
  );
  const show = (mark: string, lines: typeof gone, wanted: string): string[] =>
    lines
      .filter(([, { name }]) => name === wanted)
      .slice(0, 2)
      .map(([line, { path }]) => `${mark} ${path.endsWith('.javap') ? '' : `${path}: `}${oneLine(line, 220)}`);
  const root = files.find(({ path }) => path === 'package.json') ?? files.find(({ path }) => path === 'README');
  const lines = [
    ...(root?.removed.filter((line) => PACKAGING.test(line)).map((line) => `- ${line}`) ?? []).slice(0, 4),
    ...(root?.added.filter((line) => PACKAGING.test(line)).map((line) => `+ ${line}`) ?? []).slice(0, 4),
    ...files
      .filter(({ path, deleted }) => deleted && CODE.test(path) && usingCode.includes(`/${path.replace(CODE, '')}`))
      .map(({ path }) => `- ${path}: the file is gone`),
    ...names.flatMap((name) => [...show('-', gone, name), ...show('+', come, name)]),
  ];
  const text = lines.join('\n');
  return text.length <= LONGEST.interface ? text : text.slice(0, text.lastIndexOf('\n', LONGEST.interface));
}
