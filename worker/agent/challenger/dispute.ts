import { z } from 'zod';
import { clip } from '../../../src/domain/text.ts';
import type { ToolDefinition } from '../models/model.ts';
import { renderPrompt } from '../prompts/render.ts';
import type { Ask } from './challenge.ts';

export interface Dispute {
  problem: string;
  patch: string;
  /** The challenger's file, and what its failing tests printed. */
  tests: string;
  output: string;
  /** What became of them without the patch. */
  finding: string;
  /** Why the patch's author holds them to be wrong. */
  answer: string;
}

const rulingSchema = z.object({
  reason: z.string().describe('One sentence, from the problem or the documented behaviour'),
  tests_are: z.enum(['right', 'wrong']).describe('"wrong" only if every failing test is'),
});

const RULE: ToolDefinition = {
  name: 'rule',
  description: 'Says whether the failing tests expect the right thing.',
  parameters: z.toJSONSchema(rulingSchema),
};

/** Asks a fresh context whether the challenger's failing tests are wrong. Resolves to why, or null if they stand. */
export async function whyTestsAreWrong(dispute: Dispute, ask: Ask): Promise<string | null> {
  const { problem, patch, tests, output, finding, answer } = dispute;
  const text = renderPrompt('challenge-dispute', {
    problem: clip(problem, 6000),
    patch: clip(patch, 6000),
    tests: clip(tests, 8000),
    output,
    finding,
    answer: clip(answer, 1500),
  });
  const { calls } = await ask([{ role: 'user', text }], [RULE]);
  try {
    const ruling = rulingSchema.parse(JSON.parse(calls.find(({ name }) => name === RULE.name)?.arguments ?? ''));
    return ruling.tests_are === 'wrong' ? ruling.reason : null;
  } catch {
    return null;
  }
}
