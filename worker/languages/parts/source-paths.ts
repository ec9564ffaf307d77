import path from 'node:path/posix';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { Frame } from './debugger.ts';

const DEPENDENCY_FOLDER = /\/(node_modules|(site|dist)-packages|vendor|_deps|\.yarn|\.?venv|\.tox)\//;

/** Places a file as a debugger names it. Only an absolute path can be the project's. */
export function locate(file: string): Pick<Frame, 'path' | 'inProject'> {
  const normal = path.isAbsolute(file) ? path.normalize(file) : file;
  if (!normal.startsWith(`${CHECKOUT}/`)) return { path: normal, inProject: false };
  return { path: path.relative(CHECKOUT, normal), inProject: !DEPENDENCY_FOLDER.test(normal) };
}

export function absolute(file: string): string {
  return path.resolve(CHECKOUT, file);
}
