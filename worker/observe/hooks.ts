import { randomUUID } from 'node:crypto';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Step } from '../../src/domain/plan.ts';
import { GUEST_ROOT, guestFile } from '../languages/parts/guest.ts';
import { LANGUAGES } from '../languages/registry.ts';

const ENTER = `sh ${guestFile('parts', 'enter.sh')}`;
const SHIMMED = LANGUAGES.flatMap((language) => language.shimmed).join(' ');

/** For whatever the hooks of one command write. */
export function newRunFolder(): string {
  return `${GUEST_ROOT}/runs/${randomUUID().slice(0, 8)}`;
}

/**
 * The one way into a project's processes: the step, unchanged, but with each language's preload in every process
 * beneath it. `variables` tell the preloads what to do there. A step that is hooked already keeps its own
 * variables too. The sandbox must have its guest files.
 */
export function hooked(step: Step, sandbox: Sandbox, folder: string, variables: Record<string, string>): Step {
  const shell = step.shell?.startsWith(ENTER) ? step.shell.slice(ENTER.length).replace(/^ \S+ /, '') : step.shell;
  return {
    ...step,
    shell: `${ENTER} ${folder} ${shell ?? 'bash -e {0}'}`,
    env: { ...step.env, ...variables, AGENT_FIX_NODE: sandbox.nodePath, AGENT_FIX_SHIMMED: SHIMMED },
  };
}
