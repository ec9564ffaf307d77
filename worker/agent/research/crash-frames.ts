/** A frame of a crash report. A kernel-style trace names only the function. */
export interface Frame {
  function?: string;
  path?: string;
  line?: number;
}

const MOST_FRAMES = 24;
const LONGEST_LINE = 1000;

/** The first that matches a line reads it. */
const FRAME_FORMS: readonly RegExp[] = [
  // Sanitizers and gdb
  /#\d+\s+(?:0x[\da-f]+ in )?(?<name>[\w:~<>]+).* (?:at )?(?<path>[^\s:()]+):(?<line>\d+)(?::\d+)?\s*$/,
  // Valgrind
  /(?:at|by) 0x[\dA-F]+: (?<name>\S+) \((?<path>[^\s:()]+):(?<line>\d+)\)/,
  // Kernel call traces, with a place where they were decoded
  /(?<name>[A-Za-z_]\w*)(?:\.[\w.]+)?\+0x[\da-f]+\/0x[\da-f]+(?: (?<path>[\w./-]+):(?<line>\d+))?/,
  // Python
  /File "(?<path>[^"]+)", line (?<line>\d+)(?:,? in (?<name>\S+))?/,
  // Java
  /\bat (?:[\w.@-]*\/)*(?<owner>[\w$.]+)\.(?<name>[\w$<>]+)\((?<path>[\w$]+\.(?:java|kt|scala)):(?<line>\d+)\)/,
  // Node, and Rust's panics and backtraces
  /\bat (?:async |new )?(?:(?<name>[^\s(]+)(?: \[as \w+\])? \()?(?:file:\/\/)?(?<path>[^\s():]+\.\w+):(?<line>\d+)/,
  // Go, and the undefined-behaviour sanitizer
  /^\s*(?<path>[^\s:]+\.\w+):(?<line>\d+)(?:\s*$| \+0x|:\d+: runtime error)/,
];
/** Go and Rust name the function on the line above its place. */
const NAME_ABOVE = /^\s*(?:\d+: (?:.*::)?(?<rust>\w+)|\S*\.(?<go>\w+)\(.*\))\s*$/;
const NOT_THE_PROJECT =
  /(^|\/)(node_modules|site-packages|dist-packages|\.cargo|pkg\/mod|libsanitizer|sysdeps)\/|^\/(rustc|usr\/(local\/)?(lib|go|include))\//;

function frameOn(line: string, above: string): Frame[] {
  const groups = FRAME_FORMS.reduce<RegExpExecArray | null>((found, form) => found ?? form.exec(line), null)?.groups;
  if (!groups) return [];
  const named = NAME_ABOVE.exec(above)?.groups;
  const folder = groups.owner?.split('.').slice(0, -1) ?? [];
  const path = groups.path && [...folder, groups.path.replaceAll('\\', '/')].join('/');
  return [
    { function: groups.name ?? named?.rust ?? named?.go, path, line: groups.line ? Number(groups.line) : undefined },
  ];
}

/** The project's file that shares the longest ending with a path from another machine, if only one does. */
function resolve(path: string, files: readonly string[]): string | undefined {
  if (NOT_THE_PROJECT.test(path)) return undefined;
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
