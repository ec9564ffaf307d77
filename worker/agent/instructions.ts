import path from 'node:path';
import picomatch from 'picomatch';
import type { Task } from '../../src/domain/task.ts';
import { clip } from '../../src/domain/text.ts';
import { visibleText } from '../../src/github/user-text.ts';
import type { Repository } from '../code/git/repository.ts';

const FOR_ITS_FOLDER = /(^|\/)(AGENTS|CLAUDE)\.md$/;
const FOR_EVERY_FILE = /^(AGENTS\.md|(\.claude\/)?CLAUDE\.md|\.github\/copilot-instructions\.md)$/;
const FOR_GLOBS = /^\.github\/instructions\/.*\.instructions\.md$/;
const FOR_CONTRIBUTORS = /^(\.github\/|docs\/)?CONTRIBUTING\.md$/;
const VENDORED = /(^|\/)(node_modules|vendor|third_party)\//;
const MOST_FILES = 200;
const LONGEST = { file: 4000, contributing: 2000, together: 10_000 };

/** A file in which the project tells coding agents how to work. */
export interface Instructions {
  path: string;
  text: string;
  /** Left out when it applies to every file. */
  appliesTo?(file: string): boolean;
}

function scopeOf(file: string, text: string): Instructions['appliesTo'] {
  if (FOR_EVERY_FILE.test(file) || FOR_CONTRIBUTORS.test(file)) return undefined;
  if (!FOR_GLOBS.test(file)) return (other) => other.startsWith(`${path.posix.dirname(file)}/`);
  const listed = /^applyTo: *["']?([^"'\n]{1,500})/m.exec(text)?.[1] ?? '';
  const globs = listed.match(/(?:\{[^}]*\}|[^,\s])+/g) ?? [];
  return (other) => picomatch.isMatch(other, globs, { dot: true, noextglob: true });
}

/** Outermost first. A fork's are read where it left its base, so that it cannot write the agent's rules. */
export async function readInstructions(repository: Repository, task: Task): Promise<Instructions[]> {
  const commit = task.trusted ? task.commit : (task.changeBase ?? task.commit);
  const files = (await repository.listFiles(commit)).filter((file) => !VENDORED.test(file));
  const forAgents = files.filter((file) => [FOR_ITS_FOLDER, FOR_EVERY_FILE, FOR_GLOBS].some((kind) => kind.test(file)));
  const fallback = forAgents.some((file) => FOR_EVERY_FILE.test(file))
    ? undefined
    : files.find((file) => FOR_CONTRIBUTORS.test(file));
  const ordered = [...(fallback ? [fallback] : []), ...forAgents].sort(
    (a, b) => a.split('/').length - b.split('/').length,
  );
  const found: Instructions[] = [];
  for (const file of ordered.slice(0, MOST_FILES)) {
    const whole = visibleText((await repository.readFile(commit, file)) ?? '');
    const text = clip(whole, file === fallback ? LONGEST.contributing : LONGEST.file);
    const appliesTo = scopeOf(file, whole);
    const isCopy = !appliesTo && found.some((other) => !other.appliesTo && other.text === text);
    if (text && !isCopy) found.push({ path: file, text, appliesTo });
  }
  return found;
}

export function openingTag({ path: file }: Instructions): string {
  return `<instructions file=${JSON.stringify(file)}>`;
}

/** Those that apply to any of the files, as far as they fit. */
export function instructionsFor(all: readonly Instructions[], files: readonly string[]): Instructions[] {
  let room = LONGEST.together;
  return all.filter(({ text, appliesTo }) => {
    if ((appliesTo && !files.some(appliesTo)) || text.length > room) return false;
    room -= text.length;
    return true;
  });
}

export function quoteInstructions(chosen: readonly Instructions[]): string {
  return chosen.map((each) => `${openingTag(each)}\n${each.text}\n</instructions>`).join('\n');
}
