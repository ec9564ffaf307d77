import path from 'node:path';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';

/** The agent's paths are relative to the checkout. Whatever they name, only the sandbox ever opens them. */
export function sandboxPath(given: string): string {
  return path.posix.resolve(CHECKOUT, given);
}

/** Relative inside the checkout, absolute outside it. */
export function displayPath(given: string): string {
  const relative = path.posix.relative(CHECKOUT, sandboxPath(given));
  return relative.startsWith('..') ? sandboxPath(given) : relative || '.';
}

/** A person may put quotes round a path, as in a shell. */
export function unquoted(typed: string): string {
  return typed.replace(/^(["'])(.*)\1$/, '$2');
}
