import { LANGUAGES } from './registry.ts';
/** A frame of a crash report. A kernel-style trace names only the function. */
export interface Frame {
  function?: string;
  path?: string;
  line?: number;
}

const MOST_FRAMES = 24;
const LONGEST_LINE = 1000;

const FORMATS = LANGUAGES.map((language) => language.frames);
const FORMS = FORMATS.flatMap((format) => format.forms);
const SYSTEM_PATH = /^\/usr\/(local\/)?(lib|include)\//;

function frameOn(line: string, above: string): Frame[] {
  // Where several languages' forms fit, the one that explains most of the line reads it.
  const matches = FORMS.map((form) => form.exec(line)).filter((match) => match !== null);
  const groups = matches.sort((a, b) => b[0].length - a[0].length)[0]?.groups;
  if (!groups) return [];
  const named = FORMATS.map(({ nameAbove }) => nameAbove?.exec(above)?.groups?.name).find(Boolean);
  const folder = groups.owner?.split('.').slice(0, -1) ?? [];
  const path = groups.path && [...folder, groups.path.replaceAll('\\', '/')].join('/');
  return [{ function: groups.name ?? named, path, line: groups.line ? Number(groups.line) : undefined }];
}

/** The project's file that shares the longest ending with a path from another machine, if only one does. */
function resolve(path: string, files: readonly string[]): string | undefined {
  if (SYSTEM_PATH.test(path) || FORMATS.some(({ foreignPaths }) => foreignPaths?.test(path))) return undefined;
  const segments = path.split('/').filter((segment) => !['', '.', '..'].includes(segment));
  for (const start of segments.keys()) {
    const ending = segments.slice(start).join('/');
    if (files.includes(ending)) return ending;
    const matches = files.filter((file) => file.endsWith(`/${ending}`));
    if (matches.length > 0) return matches.length === 1 ? matches[0] : undefined;
  }
  return undefined;
}

/** Reads the stacks in a report or a log, and keeps the frames that are in the project, in the report's order. */
export function crashFrames(report: string, files: readonly string[]): Frame[] {
  const lines = report.split(/\r?\n/).map((line) => line.slice(0, LONGEST_LINE));
  const frames = new Map<string, Frame>();
  for (const frame of lines.flatMap((line, index) => frameOn(line, lines[index - 1] ?? ''))) {
    if (frames.size === MOST_FRAMES) break;
    const path = frame.path && resolve(frame.path, files);
    if (path || !frame.path) frames.set(`${path}:${frame.line ?? frame.function}`, { ...frame, path });
  }
  return [...frames.values()];
}

export function describeFrame({ function: name, path, line }: Frame): string {
  return [path && `${path}:${line}`, name].filter(Boolean).join(' in ');
}
