import { z } from 'zod';
import type { CheckRun } from '../../../src/domain/check-run.ts';
import type { Message, Reply } from '../../../src/domain/message.ts';
import type { Proof, ProofRun } from '../../../src/domain/proof.ts';
import { createExecutor, type Executor } from '../../proof/executor.ts';
import { survivingMutants } from '../../proof/experiments/mutants.ts';
import { changesOnlyLayout, readEdits } from '../../proof/patch/edits.ts';
import type { Patch } from '../../proof/patch/trees.ts';
import type { Environment } from '../../replay/environment/workspace.ts';
import type { ToolDefinition } from '../models/model.ts';
import { brief } from './briefing.ts';
import { expectedOutputOf, placeBeside, rankTestFiles, testScriptOf } from './placement.ts';
import { type Outcome, runWrittenTests, stepsForFile } from './run-tests.ts';

export type Ask = (messages: Message[], tools: ToolDefinition[]) => Promise<Reply>;

export interface ChallengeRequest {
  environment: Environment;
  /** The patched tree, and its proof. */
  tree: string;
  proof: Proof;
  /** A whole run of the check on either tree, which shows how its tests are started. */
  sampleRun: CheckRun;
  /** The text, or the failure's output. */
  problem: string;
  timeoutMs: number;
  /** The reply to an earlier patch of the same run, which this one then faces too. */
  earlierReply?: Reply;
  /** Called once at most. */
  ask: Ask;
}

export type Challenge = Outcome & { runs: ProofRun[] };

const answerSchema = z.object({
  intent: z
    .string()
    .optional()
    .describe('The intended behaviour in a sentence or two, and where the patch might miss it'),
  code: z.string().trim().min(1).describe('The tests, as source code'),
});

const WRITE_TESTS: ToolDefinition = {
  name: 'write_tests',
  description: 'Hands in the tests. They are run with and without the patch.',
  parameters: z.toJSONSchema(answerSchema),
};

/** Models that cannot call tools answer with a fenced block. */
function codeIn({ calls, text }: Reply): string | undefined {
  const call = calls.find(({ name }) => name === WRITE_TESTS.name);
  if (!call) return /^```\w*\n(.+?)^```/ms.exec(text)?.[1];
  try {
    return answerSchema.parse(JSON.parse(call.arguments)).code;
  } catch {
    return undefined;
  }
}

async function challengePatch(request: ChallengeRequest, patch: Patch, executor: Executor): Promise<Outcome> {
  const { proof, problem, sampleRun, earlierReply } = request;
  const { repository, tree } = patch;
  if (patch.edits.every(changesOnlyLayout)) {
    return { outcome: 'inconclusive', reason: 'The patch changes only layout, so no further tests were written.' };
  }
  const hasReport = proof.runs.some((run) => run.counts);
  // A base that does not build has started no test.
  const isTelling = !hasReport || sampleRun.tests.some(({ status }) => status !== 'unloadable');
  const run = isTelling ? sampleRun : await executor.check({ phase: 'challenge, survey', side: 'patched', tree });
  const targets = proof.tests.filter(({ target }) => target).map(({ name }) => name);
  const files = new Set(run.tests.flatMap(({ file }) => file ?? []));
  const [sample = await testScriptOf(repository, tree), otherSample] = await rankTestFiles(patch, { files, targets });
  if (sample === undefined) {
    return { outcome: 'inconclusive', reason: 'The project has no test file for a second model to follow.' };
  }
  const placement = placeBeside(sample, hasReport);
  if (placement.mode === 'replacing')
    placement.expectedOutput = expectedOutputOf(sample, await repository.listFiles(tree));

  const beside = run.tests.filter(({ file }) => file === sample);
  const neighbour = beside[0] ?? run.tests.find(({ name }) => targets.includes(name)) ?? run.tests[0];
  const askForTests = async (): Promise<Reply> => {
    const checkMs = proof.runs.find(({ phase }) => phase === 'after')?.durationMs ?? run.durationMs;
    const only = run.tests.filter(({ name }) => targets.includes(name));
    // A run at the base does not know the patch's new tests, so their file is run whole.
    const steps = only.length < targets.length ? stepsForFile(sample, neighbour) : undefined;
    const survivors = await survivingMutants(executor, patch, { only: steps ? [] : only, checkMs, steps });
    const command = neighbour?.origin
      ? [...neighbour.origin.invocation.program, ...neighbour.origin.invocation.args].join(' ')
      : run.command;
    return request.ask(await brief({ patch, problem, placement, otherSample, command, survivors }), [WRITE_TESTS]);
  };
  const code = codeIn(earlierReply ?? (await askForTests()));
  if (code === undefined)
    return { outcome: 'inconclusive', reason: 'A second model was asked for further tests, and wrote no tests.' };
  return runWrittenTests(executor, patch, { placement, code, neighbour, hasReport });
}

/** Has a model with a fresh context write further tests, and runs them. They never enter the patch. */
export async function challenge(request: ChallengeRequest): Promise<Challenge> {
  const { environment, tree, timeoutMs } = request;
  const { repository, commit: base, plan } = environment;
  const edits = await readEdits(repository, { base, tree, plan }, await repository.changes(base, tree));
  const executor = createExecutor(environment, { timeoutMs });
  try {
    return { ...(await challengePatch(request, { repository, base, tree, edits }, executor)), runs: executor.log };
  } finally {
    await executor.close();
  }
}
