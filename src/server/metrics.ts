import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { countJobs, type Queues } from '../queue/queues.ts';

/** No label names a repository, a person or a run. */
export interface Metrics {
  registry: Registry;
  deliveries: Counter<'status'>;
  runs: Counter<'ending'>;
  runSeconds: Histogram;
  dollars: Counter;
  jobErrors: Counter<'queue'>;
}

export function createMetrics(queues: Queues): Metrics {
  const registry = new Registry();
  const describe = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
    name: `agent_fix_${name}`,
    help,
    registers: [registry],
  });
  collectDefaultMetrics({ register: registry });
  new Gauge({
    ...describe('jobs', 'Jobs in each queue, by state'),
    labelNames: ['queue', 'state'],
    async collect(): Promise<void> {
      for (const [name, queue] of Object.entries(queues)) {
        for (const [state, count] of Object.entries(await countJobs(queue))) this.set({ queue: name, state }, count);
      }
    },
  });
  return {
    registry,
    deliveries: new Counter({ ...describe('deliveries_total', 'Webhooks, by our answer'), labelNames: ['status'] }),
    runs: new Counter({ ...describe('runs_total', 'Finished runs, by ending'), labelNames: ['ending'] }),
    runSeconds: new Histogram({
      ...describe('run_seconds', 'From admission to the final comment'),
      buckets: [10, 30, 60, 120, 300, 600, 1200, 3600],
    }),
    dollars: new Counter(describe('model_dollars_total', 'Model spending of finished runs')),
    jobErrors: new Counter({ ...describe('job_errors_total', 'Attempts that threw'), labelNames: ['queue'] }),
  };
}
