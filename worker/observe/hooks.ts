import { randomUUID } from 'node:crypto';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Step } from '../../src/domain/plan.ts';
import { GUEST_ROOT, guestFile } from '../languages/parts/guest.ts';
import { LANGUAGES } from '../languages/registry.ts';

const SHIMMED = LANGUAGES.flatMap((language) => language.shimmed).join(' ');

/** For whatever the hooks of one command write. */
export function newRunFolder(): string {
  return `${GUEST_ROOT}/runs/${randomUUID().slice(0, 8)}`;
}

/**
 * The one way into a project's processes: the step, unchanged, but with each language's preload in every process
 * beneath it. `variables` tell the preloads what to do there. The sandbox must have its guest files.
 */
export function hooked(step: Step, sandbox: Sandbox, folder: string, variables: Record<string, string>): Step {
  return {
    ...step,
    shell: `sh ${guestFile('parts', 'enter.sh')} ${folder} ${step.shell ?? 'bash -e {0}'}`,
    env: { ...step.env, ...variables, AGENT_FIX_NODE: sandbox.nodePath, AGENT_FIX_SHIMMED: SHIMMED },
  };
}
