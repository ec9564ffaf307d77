import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';

/** A step as a person would type it in the checkout, and what watched it. */
export function commandOf({ run, cwd }: Step, watcher?: string): string {
  const command = run
    .trim()
    .replace(/^\/\S+\/(node|python[\d.]*) /, '$1 ')
    .replace(/^python\S* \/\S+\/pytest /, 'pytest ');
  const folder = cwd === '.' ? '' : `cd ${shellQuote(cwd)} && `;
  return `${folder}${folder ? command : command.replaceAll(`${CHECKOUT}/`, '')}${watcher ? `  # ${watcher}` : ''}`;
}
