import path from 'node:path';
import { eventsOf, type TraceEvent } from '../../../src/domain/events.ts';
import type { Frame } from '../../languages/stack-frames.ts';

const MOST_FILES = 30;

/** One ring of a widening search. */
export interface Scope {
  name: string;
  /** Git pathspecs, which leave out the rings before. */
  pathspecs: string[];
}

/** The files that the work has been about so far: those the agent opened, latest first, then those in the crash. */
export function filesInFocus(events: readonly TraceEvent[], frames: readonly Frame[]): string[] {
  const opened = eventsOf(events, 'tool.returned').map((event) => event.details?.path);
  const files = [...opened.reverse(), ...frames.map((frame) => frame.path)];
  return [...new Set(files.filter((file): file is string => typeof file === 'string' && !file.startsWith('/')))].slice(
    0,
    MOST_FILES,
  );
}

/** These files, then their folders, then everything else. */
export function wideningScopes(files: readonly string[]): Scope[] {
  const folders = [...new Set(files.map((file) => path.posix.dirname(file)))].filter((folder) => folder !== '.');
  const only = (paths: readonly string[]): string[] => paths.map((each) => `:(literal)${each}`);
  const without = (paths: readonly string[]): string[] => paths.map((each) => `:(literal,exclude)${each}`);
  return [
    ...(files.length > 0 ? [{ name: 'the files in focus', pathspecs: only(files) }] : []),
    ...(folders.length > 0 ? [{ name: 'their folders', pathspecs: [...only(folders), ...without(files)] }] : []),
    { name: 'the whole repository', pathspecs: ['.', ...without([...files, ...folders])] },
  ];
}

/** 0 for a file in focus, 1 for its neighbours, 2 for the rest. */
export function distanceFromFocus(file: string, focus: readonly string[]): number {
  if (focus.includes(file)) return 0;
  return focus.some((other) => path.posix.dirname(other) === path.posix.dirname(file)) ? 1 : 2;
}
