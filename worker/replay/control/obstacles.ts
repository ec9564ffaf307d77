import { failuresOf, type JobRun, type StepOutcome, type TestResult } from '../../../src/domain/check-run.ts';
import { listSome } from '../../../src/domain/text.ts';
import { walkSubmodules } from '../../code/git/submodules.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import type { Environment, Workspace } from '../environment/workspace.ts';
import { nameOf } from './describe.ts';
import { missingProgramIn, needsHosts, needsProgram, SETTINGS } from './hints.ts';

export const NOT_FOUND = 127;
/** As `ask.sh` prints it, when a toolchain that a command calls cannot be provided. */
const WORKERS_REFUSAL = /^agent-fix: (.+)$/m;
const MOST_TRIED_ALONE = 5;

/** Something that the sandbox was seen to lack during a failed run. */
export interface Obstacle {
  /** The cause and its remedy, as sentences. */
  text: string;
  /** The tests that met it. Left out, it stands in the way of the whole step. */
  tests?: TestResult[];
}

/** The failed tests that, run alone, ask for a host that is refused or does not answer. */
async function testsRefused(run: JobRun, workspace: Workspace, timeoutMs: number): Promise<TestResult[]> {
  const refused: TestResult[] = [];
  const failures = failuresOf(run);
  for (const test of failures.slice(0, MOST_TRIED_ALONE)) {
    const alone = await runCheck(workspace, { timeoutMs, registries: true, skipBuild: true, only: [test] });
    if (alone.network.refused.length > 0 || alone.network.unanswered) refused.push(test);
  }
  return refused.length === MOST_TRIED_ALONE ? failures : refused;
}

async function lacks(program: string, { sandbox, env }: Workspace): Promise<boolean> {
  const lookUp = { argv: ['sh', '-c', 'command -v "$0"', program], env: { ...env }, timeoutMs: 30_000 };
  return (await sandbox.run(lookUp)).exitCode !== 0;
}

/** An earlier step that was to provide something, and did not. */
function unmetStep({ steps, failedStep, tests }: JobRun, { plan }: Environment): StepOutcome | undefined {
  const earlier = steps.slice(0, failedStep ? steps.indexOf(failedStep) : 0);
  const has = (wanted: TestResult['status']): boolean => tests.some(({ status }) => status === wanted);
  // Installs often call home to no purpose, so a refusal counts only where code did not load, or never ran.
  const codeRan = has('failed') || (has('passed') && !has('unloadable'));
  const isGuess = (script: string): boolean => plan.steps.some(({ guessed, run }) => guessed && run === script);
  return earlier.find(({ run, outcome, phase, refused }) => {
    if (phase === 'check' || (codeRan && isGuess(run))) return false;
    return outcome === 'unreplayable' || outcome === 'failure' || (refused.length > 0 && !codeRan);
  });
}

/** A submodule that could not be fetched, where the failure names a path inside it. */
async function emptySubmodule(run: JobRun, { repository, commit }: Environment): Promise<Obstacle | null> {
  const empty = (await walkSubmodules(repository, commit)).filter(({ present }) => !present);
  const namedIn = (text = ''): string[] => empty.map(({ path }) => path).filter((path) => text.includes(`${path}/`));
  const failures = failuresOf(run);
  const tests = failures.filter(({ message }) => namedIn(message).length > 0);
  const paths = namedIn(failures.length > 0 ? tests.map(({ message }) => message).join('\n') : run.output);
  if (paths.length === 0) return null;
  const text = `It needs the submodule ${listSome(paths)}, which is empty here. Make it readable, or with --repo, check it out.`;
  return { text, tests: failures.length > 0 ? tests : undefined };
}

export async function observeObstacle(run: JobRun, workspace: Workspace, timeoutMs: number): Promise<Obstacle | null> {
  const step = run.failedStep;
  if (!step) return null;
  const testsFailed = failuresOf(run).length > 0;
  const hostLack =
    step.refused.length > 0 ? needsHosts(listSome(step.refused)) : run.network.unanswered && step.obstacle;
  if (hostLack) {
    const tests = testsFailed ? await testsRefused(run, workspace, timeoutMs) : undefined;
    if (tests?.length !== 0) return { text: hostLack, tests };
  } else if (step.obstacle) return { text: step.obstacle };

  const submodule = await emptySubmodule(run, workspace.environment);
  if (submodule) return submodule;
  const refusal = run.exitCode === NOT_FOUND && WORKERS_REFUSAL.exec(run.output)?.[1];
  if (refusal) return { text: refusal };
  const program = testsFailed ? undefined : missingProgramIn(run.output);
  const isMissing = (program && (await lacks(program, workspace))) || (run.exitCode === NOT_FOUND && !testsFailed);
  // A program is most often missing because its installer failed, which `curl … | sh` does with status 0.
  const unmet = unmetStep(run, workspace.environment);
  if (!unmet) return isMissing ? { text: needsProgram(program ?? 'a program') } : null;
  const why =
    unmet.refused.length > 0
      ? needsHosts(listSome(unmet.refused))
      : (unmet.obstacle ?? `It exited with status ${unmet.exitCode}.`);
  return {
    text: `Before it, ${nameOf(unmet)} did not work here. ${why} To replace it, set setup.steps in ${SETTINGS}.`,
  };
}
