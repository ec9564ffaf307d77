import type { Message } from '../../../src/domain/message.ts';
import type { Recipe } from '../../../src/domain/recipe.ts';
import { clip } from '../../../src/domain/text.ts';
import type { ControlOptions } from '../../replay/control/control.ts';
import { isGreen } from '../../replay/control/same-failure.ts';
import { SetupFailure } from '../../replay/environment/workspace.ts';
import { callTool } from '../call-tool.ts';
import { type Account, ask, exhaustedLimit, parametersOf } from '../models/ask.ts';
import type { Model } from '../models/model.ts';
import { renderPrompt } from '../prompts/render.ts';
import type { Tool } from '../tools/tool.ts';
import { createScratchShell, createTryRecipeTool, MOST_TRIALS } from './tools.ts';
import { type Bench, observe, optionsAt, showFailure } from './trial.ts';

/** The agent's own budget, which also counts against the run's. */
const MOST_CALLS = 12;
const SHARE_OF_RUN = 0.25;
const LONGEST_RESULT = 8000;

export interface BrokenEnvironment {
  options: ControlOptions;
  goodCommit: string;
  /** Why the job does not replay. */
  problem: string;
  /** A stored recipe that no longer works. */
  earlier: Recipe | null;
}

function briefing({ options, baseline }: Bench, { problem, earlier }: BrokenEnvironment): Message[] {
  const steps = baseline?.run.steps.map(
    ({ outcome, run, obstacle }) => `[${outcome}] ${clip(run, 600)} ${obstacle ?? ''}`,
  );
  const { check } = options.task;
  const text = renderPrompt('setup', {
    job: check.kind === 'workflow' ? `the job "${check.job}" of ${check.path}` : 'the check',
    problem,
    steps: clip(steps?.join('\n') ?? '', 6000),
    failure: baseline ? showFailure(baseline.run) : '',
    differences: clip(baseline?.run.differences.join('\n') ?? '', 2000),
    earlier: earlier ? JSON.stringify(earlier) : '',
  });
  return [
    { role: 'system', text: renderPrompt('setup-system', { calls: MOST_CALLS, trials: MOST_TRIALS }) },
    { role: 'user', text },
  ];
}

/** A reply with no call is how the model gives up. */
async function converse(account: Required<Account>, model: Model, messages: Message[], tools: Tool[]): Promise<void> {
  const definitions = tools.map(({ name, description, input }) => ({
    name,
    description,
    parameters: parametersOf(input),
  }));
  const { steps, tokens, dollars } = account.limits;
  const share = { steps: Math.min(steps, MOST_CALLS), tokens: tokens * SHARE_OF_RUN, dollars: dollars * SHARE_OF_RUN };
  // Only this agent has called a model so far, in this process or one that it took over from.
  while (exhaustedLimit({ ...account, limits: { ...account.limits, ...share } }) === null) {
    const reply = await ask(account, { model, purpose: 'setup', messages: [...messages], tools: definitions });
    if (reply.calls.length === 0) return;
    messages.push({ role: 'assistant', ...reply });
    for (const call of reply.calls) {
      const { output, stop } = await callTool(call, tools, account.signal);
      if (stop) return;
      messages.push({ role: 'tool', callId: call.id, text: clip(output, LONGEST_RESULT) });
    }
  }
}

/** Lets the model add what the job lacks here. Resolves to a recipe that has passed its trial, or to null. */
export async function repairEnvironment(
  account: Required<Account>,
  model: Model,
  broken: BrokenEnvironment,
): Promise<Recipe | null> {
  const { options, goodCommit } = broken;
  await account.trace.append({ type: 'stage.started', stage: 'setup-agent' });
  const baseline = await observe(optionsAt(options, goodCommit, null), true).catch((error: unknown) => {
    if (error instanceof SetupFailure) return null;
    throw error;
  });
  // Only a red control gives the recipe something to be measured against.
  if (baseline && isGreen(baseline.run) && !broken.earlier) return null;

  const bench = { options, goodCommit, baseline };
  let accepted: Recipe | null = null;
  const tools: Tool[] = [
    createScratchShell(bench),
    createTryRecipeTool(bench, (recipe) => {
      accepted = recipe;
    }),
  ];
  try {
    await converse(account, model, briefing(bench, broken), tools);
    return accepted;
  } finally {
    await Promise.allSettled(tools.map((tool) => tool.close?.()));
  }
}
