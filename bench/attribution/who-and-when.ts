import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Transcript } from '../../worker/agent/diagnosis/attribute.ts';

const caseSchema = z.object({
  question: z.string(),
  ground_truth: z.coerce.string(),
  history: z.array(z.object({ content: z.string().nullish(), name: z.string().nullish(), role: z.string().nullish() })),
  mistake_agent: z.string(),
  mistake_step: z.coerce.number().int(),
});

export interface LabelledRun {
  name: string;
  transcript: Transcript;
  speakers: string[];
  mistake: { step: number; agent: string };
}

/** A speaker may be written with what it is doing, as in `Orchestrator (thought)`. */
function agentName(speaker: string): string {
  return speaker
    .replace(/\(.*/, '')
    .replace(/[^a-z\d]/gi, '')
    .toLowerCase();
}

export async function readLabelledRun(folder: string, name: string): Promise<LabelledRun> {
  const run = caseSchema.parse(JSON.parse(await readFile(path.join(folder, name), 'utf8')));
  const speakers = run.history.map((message) => message.name ?? message.role ?? '');
  const steps = run.history.map(({ content }, index) => ({
    id: String(index),
    decision: `${speakers[index]}: ${content ?? ''}`,
    result: '',
  }));
  const failure = `The agents' answer was wrong. The right one is: ${run.ground_truth}`;
  return {
    name,
    speakers,
    transcript: { goal: run.question, failure, hints: '', steps },
    mistake: { step: run.mistake_step, agent: run.mistake_agent },
  };
}

/** The same seed picks the same files. */
export async function sampleOf(folder: string, size: number, seed: string): Promise<string[]> {
  const rank = (name: string): string => createHash('sha256').update(`${seed}:${name}`).digest('hex');
  const names = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith('.json'));
  return names.sort((a, b) => rank(a).localeCompare(rank(b))).slice(0, size);
}

/** Strict: the step is the labelled one, and its speaker is the labelled agent. */
export function isRight({ speakers, mistake }: LabelledRun, step: number | null): boolean {
  return step === mistake.step && agentName(speakers[step] ?? '') === agentName(mistake.agent);
}
