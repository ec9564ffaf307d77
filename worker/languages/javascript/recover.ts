import { type CommandResult, SCRATCH } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { listSome, shellQuote } from '../../../src/domain/text.ts';
import type { Setup } from '../parts/ecosystem.ts';
import { guestFile } from '../parts/guest.ts';
import { leftOut } from '../parts/left-out.ts';
import { type Manager, managerOf } from './manifest.ts';

const INSTALL_CALL = /^(npm (ci|install|i)|pnpm (install|i)|yarn( install)?)( +-\S+)*$/;
const MANIFESTS = 'package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml';
const SAVED = `${SCRATCH}/manifests.tar`;
const MAX_ROUNDS = 5;

interface Retry {
  setup: Setup;
  step: Step;
  manager: Manager;
  /** The step is ours and not the workflow's, so it need not fail where CI would. */
  lenient: boolean;
}

export function isInstallCall(script: string): boolean {
  return INSTALL_CALL.test(script.trim());
}

/** Replaces the development packages that cannot be fetched with stubs, and returns their names. */
async function stubUnfetchable({ setup, step, lenient }: Retry, failure: CommandResult): Promise<string[]> {
  const absent = /'(@?[\w./-]+)@[^']*' is not in this registry|No matching version found for (@?[\w./-]+)@/.exec(
    failure.output,
  );
  const request = { hosts: failure.network.refused, absent: lenient ? (absent?.[1] ?? absent?.[2]) : undefined };
  const script = `node ${guestFile('javascript', 'stub-packages.mjs')} ${shellQuote(JSON.stringify(request))}`;
  return (await setup.ask(script, step.cwd))?.split('\n').filter(Boolean) ?? [];
}

async function isForDevelopment({ setup, step }: Retry, names: readonly string[]): Promise<boolean> {
  if (names.length === 0) return true;
  return !(await setup.ask(
    `npm ls --omit=dev --all --parseable ${names.map(shellQuote).join(' ')} | grep node_modules`,
    step.cwd,
  ));
}

/** After an install without scripts: runs those that can run. The project's own must succeed. */
async function runScripts({ setup, step, manager }: Retry): Promise<boolean> {
  const result = await setup.run(`bash ${guestFile('javascript', 'run-install-scripts.sh')} ${manager.program}`, step);
  const failed = result.stdout.split('\n').filter(Boolean);
  if (failed.length > 0) setup.differ(`The install script of ${listSome(failed)} failed and was left out.`);
  return result.exitCode === 0;
}

async function installLoosely(retry: Retry, first: CommandResult): Promise<boolean> {
  const { setup, step, manager, lenient } = retry;
  const stubbed: string[] = [];
  const hosts = new Set<string>();
  let flags = manager.program === 'npm' ? `${manager.skipScripts} --prefer-offline` : manager.skipScripts;
  let failure = first;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    for (const host of failure.network.refused) hosts.add(host);
    const names = await stubUnfetchable(retry, failure);
    const peersClash = lenient && failure.output.includes('ERESOLVE') && !flags.includes('peer');
    if (round > 0 && names.length === 0 && !peersClash) return false;
    stubbed.push(...names);
    if (peersClash) flags += ' --legacy-peer-deps';
    failure = await setup.run(`${manager.looseInstall} ${flags}`, step);
    if (failure.exitCode !== 0) continue;
    if (!(await isForDevelopment(retry, stubbed))) return false;
    if (stubbed.length > 0) setup.differ(leftOut(stubbed, [...hosts]));
    setup.differ(`\`${step.run.trim()}\` failed, so \`${manager.looseInstall} ${flags}\` was used.`);
    return runScripts(retry);
  }
  return false;
}

/** Installs without what cannot be had here. The manifests end up as they were. */
export async function recoverInstall(setup: Setup, step: Step, failure: CommandResult): Promise<boolean> {
  const command = step.run.trim();
  const lenient = setup.derivedIn.includes(step.cwd);
  if (!isInstallCall(command) || !(lenient || failure.network.refused.length > 0)) return false;
  const manager = await managerOf(setup.project.at(step.cwd), command.split(' ')[0]);
  await setup.ask(`tar -cf ${SAVED} --ignore-failed-read ${MANIFESTS}`, step.cwd);
  const installed = await installLoosely({ setup, step, manager, lenient }, failure);
  await setup.ask(`rm -f ${MANIFESTS}; tar -xf ${SAVED}`, step.cwd);
  return installed;
}
