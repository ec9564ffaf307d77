import { z } from 'zod';
import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import type { Message, Reply } from '../../../src/domain/message.ts';
import type { Proof, ProofRun } from '../../../src/domain/proof.ts';
import { clip } from '../../../src/domain/text.ts';
import { defines, definitionsIn } from '../../code/syntax/tests.ts';
import { parseSource } from '../../languages/sources.ts';
import { describeFailure, failedToBuild, needsOutsideWorld } from '../../proof/failure-text.ts';
import { namesOf } from '../../proof/findings.ts';
import { Lab } from '../../proof/lab.ts';
import { passed, statesIn } from '../../proof/trial.ts';
import type { Environment } from '../../replay/environment/workspace.ts';
import type { ToolDefinition } from '../models/model.ts';
import { renderPrompt } from '../prompts/render.ts';
import { brief } from './briefing.ts';
import { expectedOutputOf, type Placement, placeBeside, rankTestFiles } from './placement.ts';

export interface ChallengeRequest {
  environment: Environment;
  /** The patched tree, and its proof. */
  tree: string;
  proof: Proof;
  /** The text, or the failure's output. */
  problem: string;
  timeoutMs: number;
  /** Opens the package registries, for a check that installs while it runs. */
  registries?: boolean;
  /** Called once at most. */
  ask(messages: Message[], tools: ToolDefinition[]): Promise<Reply>;
}

/** Only an objection bears on the verdict, and it can only lower it. `reason` is one sentence for the report. */
export type Challenge = { reason: string; runs: ProofRun[] } & (
  | { outcome: 'passed' | 'inconclusive' }
  | { outcome: 'objection'; path: string; tests: string; output: string; feedback: string }
);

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

/** The test is at fault, or would fail whatever the code did. */
const MISWRITTEN =
  /\b(ReferenceError|NameError|ImportError|ModuleNotFoundError|SyntaxError)\b|is not a (function|constructor)|Cannot find module|fixture '\w+' not found|module '[\w.]+' has no attribute/;
const OUTPUT_CHARACTERS = 3000;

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

async function withTests(
  { repository }: Environment,
  tree: string,
  { path, mode, expectedOutput }: Placement,
  code: string,
): Promise<string> {
  const host = mode === 'appended' ? `${(await repository.readFile(tree, path)) ?? ''}\n` : '';
  return repository.withFiles(tree, { [path]: `${host}${code}\n`, ...(expectedOutput && { [expectedOutput]: '' }) });
}

function ownTests(run: CheckRun, { path, mode }: Placement, code: string): TestResult[] {
  const source = parseSource(path, code);
  const definitions = source ? definitionsIn(source) : [];
  return run.tests.filter((test) => {
    const isDefined = definitions.some((definition) => defines(definition, test));
    if (mode === 'appended') return isDefined && test.name.includes('challenge');
    // CTest knows a whole program as one test, by a name of its own.
    return (
      test.file === path ||
      (isDefined && test.file === undefined) ||
      (mode === 'replacing' && path.includes(`${test.name}.`))
    );
  });
}

async function runTests(request: ChallengeRequest, lab: Lab, placement: Placement, code: string): Promise<Challenge> {
  const { environment, proof } = request;
  const ending = (outcome: 'passed' | 'inconclusive', reason: string): Challenge => ({
    outcome,
    reason,
    runs: lab.log,
  });
  const tree = await withTests(environment, request.tree, placement, code);
  const after = await lab.run({ phase: 'challenge, after', side: 'patched', tree });
  const own = ownTests(after, placement, code);
  const isBlind = !proof.runs.some((run) => run.counts);
  if (
    after.timedOut ||
    failedToBuild(after) ||
    own.some((test) => test.status === 'unloadable') ||
    (own.length === 0 && !isBlind)
  ) {
    return ending('inconclusive', "The challenger's tests did not load or did not finish.");
  }
  if (isBlind ? passed(after) : own.every((test) => test.status !== 'failed')) {
    return ending('passed', 'Further tests, written from the report by a second model call, pass with the patch.');
  }

  const suspects = own.filter(
    (test) => test.status === 'failed' && !MISWRITTEN.test(test.message ?? '') && !needsOutsideWorld(test),
  );
  if (isBlind ? MISWRITTEN.test(after.output) : suspects.length === 0)
    return ending('inconclusive', "The challenger's tests are faulty.");
  const again = await lab.run({ phase: 'challenge, again', side: 'patched', tree, only: suspects });
  const failing = failuresOf(again).filter((test) => suspects.some(({ id }) => id === test.id));
  if (isBlind ? passed(again) : failing.length === 0)
    return ending('inconclusive', "The challenger's tests are flaky.");

  const base = await withTests(environment, environment.commit, placement, code);
  const before = await lab.run({ phase: 'challenge, before', side: 'base', tree: base, only: failing });
  const broken = failing.filter((test) => statesIn(before)(test) === 'passed');
  const what = isBlind ? describeFailure(after) : namesOf(broken.length > 0 ? broken : failing);
  const reason =
    broken.length > 0 || (isBlind && passed(before))
      ? `A model-written test passes without the patch and fails with it, so the patch may break something: ${what}.`
      : `A model-written test fails with the patch as it does without, so the fix may be incomplete: ${what}.`;
  const output = clip(
    isBlind ? after.output : failing.map((test) => `${test.name}\n${test.message ?? ''}`).join('\n\n'),
    OUTPUT_CHARACTERS,
  );
  const evidence = { path: placement.path, tests: code, output };
  return {
    outcome: 'objection',
    reason,
    runs: lab.log,
    ...evidence,
    feedback: renderPrompt('challenge-objection', { reason, ...evidence }),
  };
}

/** Has a model with a fresh context write further tests, and runs them. They never enter the patch. */
export async function challenge(request: ChallengeRequest): Promise<Challenge> {
  const { environment, tree, proof, problem } = request;
  const { repository, commit: base } = environment;
  const changed = (await repository.changes(base, tree)).map(({ path }) => path);
  const clues = [...proof.tests.filter((test) => test.target).map((test) => test.name), problem].join('\n');
  const [sample, otherSample] = await rankTestFiles(repository, tree, changed, clues);
  if (sample === undefined)
    return { outcome: 'inconclusive', reason: 'The project has no test file for the challenger to follow.', runs: [] };

  const placement = placeBeside(
    sample,
    proof.runs.some((run) => run.counts),
  );
  if (placement.mode === 'replacing')
    placement.expectedOutput = expectedOutputOf(sample, await repository.listFiles(tree));
  const code = codeIn(
    await request.ask(await brief({ repository, base, tree, problem, changed, placement, otherSample }), [WRITE_TESTS]),
  );
  if (code === undefined) return { outcome: 'inconclusive', reason: 'The challenger wrote no tests.', runs: [] };

  const lab = new Lab(environment, request.timeoutMs);
  lab.registries = request.registries ?? false;
  try {
    return await runTests(request, lab, placement, code);
  } finally {
    await lab.close();
  }
}
