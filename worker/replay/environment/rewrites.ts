import { z } from 'zod';
import type { Plan } from '../../../src/domain/plan.ts';

/** An edit that set-up made to the plan: a whole word, unless it pins a dependency, and what replaces it. */
export const rewriteSchema = z.object({ word: z.string().min(1), replacement: z.string() });
export type Rewrite = z.infer<typeof rewriteSchema>;

function rewrite(text: string, { word, replacement }: Rewrite): string {
  const literal = word.replace(/[^\w\s]/g, '\\$&');
  return text.replace(new RegExp(`(?<![=<>~]=|[\\w.])${literal}(?![\\w.])`, 'g'), () => replacement);
}

export function applyRewrites(plan: Plan, rewrites: readonly Rewrite[]): Plan {
  const edit = (text: string): string => rewrites.reduce(rewrite, text);
  const steps = plan.steps.map((step) => ({
    ...step,
    run: edit(step.run),
    env: Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, edit(value)])),
  }));
  return { ...plan, steps };
}
