import { type CheckRun, failuresOf, neededRegistries } from '../../src/domain/check-run.ts';
import type { Proof } from '../../src/domain/proof.ts';
import { oneLine, plural } from '../../src/domain/text.ts';
import type { FileChange, Repository } from '../code/git/repository.ts';
import { type Environment, SetupFailure } from '../replay/environment/workspace.ts';
import { stepsPastObstacle } from './checks/chain.ts';
import type { Evidence } from './evidence.ts';
import { examine } from './examine.ts';
import { describeFailure } from './failure-text.ts';
import { decide, type Finding, namesOf, note, refuse } from './findings.ts';
import { Lab } from './lab.ts';
import { Locator } from './locate.ts';
import { readEdits } from './patch/edits.ts';
import { checkPolicy, type Policy } from './patch/policy.ts';
import type { Patch } from './patch/trees.ts';
import { type Reported, statesIn, type Trial } from './trial.ts';

export interface ProofRequest extends Policy {
  environment: Environment;
  /** A diff against the environment's commit. */
  patch: string | Uint8Array;
  /** A clean, whole run at the base, which saves making one. */
  before?: CheckRun;
  reported?: Reported;
  /** For one run of the check. */
  timeoutMs: number;
}

const MOST_LISTED_TESTS = 200;

/** The proof of a patch that is turned away before any check has run on it. */
function refusal(baseCommit: string, tree: string | null, findings: readonly Finding[]): Proof {
  return { ...decide(findings, ''), baseCommit, tree, runs: [], tests: [] };
}

function changedTests({ before, after }: Trial, { targets }: Evidence): Proof['tests'] {
  const [stateBefore, stateAfter] = [statesIn(before), statesIn(after)];
  const targetIds = new Set(targets.map(({ test }) => test.id));
  const others = [...new Map([...before.tests, ...after.tests].map((test) => [test.id, test])).values()]
    .filter((test) => !targetIds.has(test.id) && stateBefore(test) !== stateAfter(test))
    .map((test) => ({ name: test.name, target: false, before: stateBefore(test), after: stateAfter(test) }));
  const mended = targets.map(({ test, failure }) => ({
    name: test.name,
    target: true,
    before: failure.status,
    after: test.status,
  }));
  return [...mended, ...others].slice(0, MOST_LISTED_TESTS);
}

function grounds({ lab, after }: Trial, { targets }: Evidence): string {
  const subject = targets.length > 0 ? namesOf(targets.map(({ test }) => test)) : 'The check';
  const passes = 1 + lab.log.filter((run) => run.phase === 'repeat').length;
  const kept = after.tests.length > 0 ? ', and no passing test was lost' : '';
  return `${subject} failed without the patch and passed with it in ${plural(passes, 'run')}${kept}.`;
}

function limitsOf({ before, after }: Trial): Finding[] {
  const notes: Finding[] = [];
  if (after.runners.length === 0) {
    notes.push(
      note('The check gives no report test by test, so only its exit status is known. This is a weaker proof.'),
    );
  } else if (before.runners.length === 0) {
    notes.push(note("No test ran at the base, so the patch's results could not be compared test by test."));
  }
  if (after.network.refused.length > 0) {
    notes.push(note(`The check was refused access to ${after.network.refused.join(', ')}.`));
  }
  return notes;
}

async function tryPatch(patch: Patch, lab: Lab, { before: given, reported }: ProofRequest): Promise<Proof> {
  if (given) lab.record('before', 'base', given);
  const before = given ?? (await lab.run({ phase: 'before', side: 'base', tree: patch.base }));
  lab.registries = neededRegistries(before);
  const after = await lab.run({ phase: 'after', side: 'patched', tree: patch.tree });
  let trial: Trial = { patch, lab, locator: new Locator(patch.repository), before, after, reported };

  const obstacle = !reported || reported.failingTests.length > 0 ? await stepsPastObstacle(trial) : null;
  if (obstacle) {
    lab.checkSteps = obstacle.steps;
    trial = {
      ...trial,
      before: await lab.run({ phase: 'before', side: 'base', tree: patch.base }),
      after: await lab.run({ phase: 'after', side: 'patched', tree: patch.tree }),
    };
  }
  const { findings, evidence } = await examine(trial);
  if (obstacle) {
    // With no test to show otherwise, the obstacle is the very failure that the patch was to mend.
    const remains = refuse(`The failure remains: ${describeFailure(after)}.`);
    findings.unshift(evidence.targets.length > 0 || failuresOf(trial.after).length > 0 ? obstacle.finding : remains);
  }
  return {
    ...decide([...findings, ...limitsOf(trial)], grounds(trial, evidence)),
    baseCommit: patch.base,
    tree: patch.tree,
    runs: lab.log,
    tests: changedTests(trial, evidence),
  };
}

/** Applies a patch and enforces the policy, which takes no sandbox. Resolves to a proof only to refuse. */
export async function admit(
  repository: Repository,
  base: string,
  patch: string | Uint8Array,
  policy: Policy,
): Promise<{ tree: string; changes: FileChange[] } | Proof> {
  const applied = await repository.applyPatch(base, patch);
  if ('error' in applied) {
    const reason = `The patch does not apply to ${base.slice(0, 12)}: ${oneLine(applied.error, 400)}`;
    return refusal(base, null, [refuse(reason)]);
  }
  const changes = await repository.changes(base, applied.tree);
  const breaches = checkPolicy(changes, policy);
  return breaches.length > 0 ? refusal(base, applied.tree, breaches) : { tree: applied.tree, changes };
}

/** Decides, with no model, whether a patch mends a failure. docs/proof.md says what each verdict promises. */
export async function prove(request: ProofRequest): Promise<Proof> {
  const { repository, commit: base, plan } = request.environment;
  const admitted = await admit(repository, base, request.patch, request);
  if ('verdict' in admitted) return admitted;

  const { tree, changes } = admitted;
  const edits = await readEdits(repository, { base, tree, plan }, changes);
  const lab = new Lab(request.environment, request.timeoutMs);
  try {
    return await tryPatch({ repository, base, tree, edits }, lab, request);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const { command, output, message } = error;
    const install = { phase: 'install', command, exitCode: 1, durationMs: 0, output: output.slice(-4000) };
    const reason = refuse(`With the patch, the project no longer installs. ${message}`);
    return { ...refusal(base, tree, [reason]), runs: [...lab.log, install] };
  } finally {
    await lab.close();
  }
}
