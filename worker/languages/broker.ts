import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { messageOf } from '../../src/domain/errors.ts';
import { guestFile } from './parts/guest.ts';
import { BROKER_PORT } from './parts/toolchain.ts';

const MAX_RECEIVED_BYTES = 64 * 2 ** 20;

/** The sandbox's commands write these, so they are as untrusted as the repository. */
const requestSchema = z.object({ id: z.int(), words: z.array(z.string().max(2 ** 20)).max(2000) });

/** Resolves to what the command is to print. A rejection's message is shown to it, and makes it fail. */
export type RequestHandler = (...words: string[]) => Promise<string>;

function parseRequest(line: string): z.infer<typeof requestSchema> | undefined {
  try {
    return requestSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Answers what commands ask with `guest/ask.sh`, for as long as the sandbox lasts. It must have its guest files. */
export async function startBroker(sandbox: Sandbox, handlers: ReadonlyMap<string, RequestHandler>): Promise<void> {
  const argv = [sandbox.nodePath, guestFile('parts', 'broker.mjs'), String(BROKER_PORT)];
  const broker = await sandbox.spawn({ argv, cwd: '/' });
  broker.stderr.resume();
  let received = 0;
  broker.stdout.on('data', (chunk) => {
    received += chunk.length;
    if (received > MAX_RECEIVED_BYTES) broker.kill();
  });
  // The sandbox may close while an answer is under way.
  broker.stdin.on('error', () => {});
  broker.exited.catch(() => {});

  async function answer([name = '', ...words]: string[]): Promise<{ ok: boolean; text: string }> {
    try {
      const handler = handlers.get(name);
      return handler ? { ok: true, text: await handler(...words) } : { ok: false, text: `Unknown request: ${name}` };
    } catch (error) {
      return { ok: false, text: messageOf(error) };
    }
  }

  createInterface({ input: broker.stdout })
    .on('error', () => {})
    .on('line', async (line) => {
      const request = parseRequest(line);
      if (request) broker.stdin.write(`${JSON.stringify({ id: request.id, ...(await answer(request.words)) })}\n`);
    });
}
