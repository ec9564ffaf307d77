import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { UsageError } from '../../src/domain/errors.ts';
import { countAllJobs } from '../../src/queue/queues.ts';
import { openState } from '../../src/queue/state.ts';
import { createLog } from '../../src/server/log.ts';
import { EXIT, progress } from '../output.ts';

export interface AppUnderDemo {
  webhookUrl: string;
  /** Whether no job is queued or running. Rejects once the App has ended. */
  isIdle(): Promise<boolean>;
  stop(): Promise<void>;
}

const WARNING = 40;
const logLineSchema = z.object({
  level: z.number(),
  msg: z.string(),
  webhooks: z.string().optional(),
  err: z.object({ message: z.string() }).optional(),
});

function parseLogLine(line: string): z.infer<typeof logLineSchema> {
  try {
    return logLineSchema.parse(JSON.parse(line));
  } catch {
    return { level: WARNING, msg: line };
  }
}

/** Runs `agent-fix serve` as an operator would, and passes on its warnings. */
export async function startApp(env: NodeJS.ProcessEnv, redisUrl: string): Promise<AppUnderDemo> {
  const args = [...process.execArgv, ...process.argv.slice(1, 2), 'serve'];
  const app = spawn(process.execPath, args, {
    env: { ...env, REDIS_URL: redisUrl },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = once(app, 'close');

  function failure(): Error {
    if (app.exitCode !== EXIT.wrongCall) return new Error('The App ended before the demo did.');
    return new UsageError('The App could not start.', '`agent-fix doctor` checks what it needs.');
  }

  const webhookUrl = await new Promise<string>((resolve, reject) => {
    createInterface(app.stderr).on('line', (line) => {
      const { level, msg, webhooks, err } = parseLogLine(line);
      if (webhooks) resolve(webhooks);
      if (level >= WARNING) progress(err ? `${msg}: ${err.message}` : msg);
    });
    closed.then(() => reject(failure()), reject);
  });
  const state = openState(redisUrl, createLog('silent'));

  return {
    webhookUrl,
    async isIdle(): Promise<boolean> {
      if (app.exitCode !== null || app.signalCode !== null) throw failure();
      const { waiting, active, delayed } = await countAllJobs(state.queues);
      return waiting + active + delayed === 0;
    },
    async stop(): Promise<void> {
      state.close();
      if (!app.killed) app.kill('SIGTERM');
      await closed;
    },
  };
}
