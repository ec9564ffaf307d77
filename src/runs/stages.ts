import type { Stage } from '../domain/events.ts';

export const STAGE_TITLES: Record<Stage, string> = {
  setup: 'Set up the project',
  reproduce: 'Reproduce the failure',
  control: 'Run the job at the last green commit',
  'setup-agent': 'Repair the environment',
  evidence: 'Gather evidence',
  bisect: 'Find the commit that broke it',
  fixers: "Try the project's own fixers",
  agent: 'Write a patch',
  proof: 'Prove the patch',
  diagnose: 'Diagnose the attempt',
};
