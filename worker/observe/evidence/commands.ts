import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import type { Inquiry } from './gatherer.ts';

const GO_FILE = /\.go$/;
const C_FILE = /\.(c|cc|cpp|cxx)$/;

/** A step as a person would type it in the checkout, and what watched it. */
export function commandOf({ run, cwd }: Step, watcher?: string): string {
  const command = run
    .trim()
    .replace(/^\/\S+\/(node|python[\d.]*) /, '$1 ')
    .replace(/^python\S* \/\S+\/pytest /, 'pytest ');
  const folder = cwd === '.' ? '' : `cd ${shellQuote(cwd)} && `;
  return `${folder}${folder ? command : command.replaceAll(`${CHECKOUT}/`, '')}${watcher ? `  # ${watcher}` : ''}`;
}

/** Whether the failure is in this language: by the files it has led to, or else by the project's. */
function isIn(language: RegExp, { leads, project, run }: Inquiry): boolean {
  if (leads.length > 0) return leads.some(({ file }) => language.test(file));
  return (
    run.runners.every((runner) => /^(ctest|go test)$/.test(runner)) && project.files.some((file) => language.test(file))
  );
}

export function isGo(inquiry: Inquiry): boolean {
  return inquiry.run.runners.includes('go test') || isIn(GO_FILE, inquiry);
}

export function isC(inquiry: Inquiry): boolean {
  return inquiry.run.runners.includes('ctest') || isIn(C_FILE, inquiry);
}

/** Adds flags to every `go` command that the step starts. */
export function withGoFlags({ workspace }: Inquiry, step: Step, flags: string): Step {
  const given = step.env.GOFLAGS ?? workspace.env.GOFLAGS ?? '';
  return { ...step, env: { ...step.env, GOFLAGS: `${given} ${flags}`.trim() } };
}
