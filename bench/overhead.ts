// agent-fix's own overhead, with no model. Each figure is a ratio of two things measured in the same run.
import { openDriver } from '../cli/settings/sandbox.ts';
import { benchLatency } from './app/latency.ts';
import { benchCheckpoint } from './checkpoint.ts';
import { benchJob } from './job.ts';
import { proofCostRatio } from './proof.ts';
import { benchSandbox } from './sandbox.ts';
import { benchStartUp } from './start-up.ts';
import { benchmarkTriage } from './triage.ts';

async function sandboxOf(driver: 'docker' | 'bubblewrap'): Promise<object> {
  const { DOCKER_HOST } = process.env;
  if (driver === 'docker' && !DOCKER_HOST) return { skipped: 'DOCKER_HOST names no engine' };
  return benchSandbox(
    await openDriver({ ...process.env, AGENT_FIX_SANDBOX: driver }),
    driver === 'docker' ? DOCKER_HOST : undefined,
  );
}

const BENCHMARKS: Record<string, { unit: string; measure(): Promise<object> }> = {
  bubblewrap: { unit: 'one command', measure: () => sandboxOf('bubblewrap') },
  docker: { unit: 'one command', measure: () => sandboxOf('docker') },
  'start-up': { unit: 'times a bare node start', measure: benchStartUp },
  checkpoint: { unit: 'times git status on 10,000 files', measure: benchCheckpoint },
  triage: { unit: '100 MB against 10 MB', measure: benchmarkTriage },
  job: { unit: 'times its bare run', measure: benchJob },
  proof: { unit: 'times two bare runs of a 20 s suite', measure: async () => ({ proof: await proofCostRatio() }) },
  latency: { unit: 'times two bare runs of a 20 s suite', measure: benchLatency },
};

const chosen = process.argv.slice(2);
for (const [name, { unit, measure }] of Object.entries(BENCHMARKS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const figures = Object.entries(await measure()).map(
    ([key, value]) => `${key} ${typeof value === 'number' ? value.toFixed(2) : value}`,
  );
  console.log(`${name} (${unit}): ${figures.join(', ')}`);
}
