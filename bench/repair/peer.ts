import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { configSchema } from '../../src/domain/config.ts';
import type { Message } from '../../src/domain/message.ts';
import { packageFile } from '../../src/domain/package-file.ts';
import { addUsage, NO_USAGE, type Usage } from '../../src/domain/usage.ts';
import type { Model } from '../../worker/agent/models/model.ts';
import { openRepository } from '../../worker/code/git/open.ts';
import type { Services } from '../../worker/pipeline/services.ts';
import { prepareEnvironment } from '../../worker/replay/environment/prepare.ts';
import type { Workspace } from '../../worker/replay/environment/workspace.ts';
import { commitOnto } from './checkout.ts';
import type { PreparedCase } from './prepared-case.ts';

const SETUP = { install: ['pip install mini-swe-agent==2.4.6'], toolchains: { python: '3.12' } };
/** What our own shell tool allows. The peer's default of 30 s would cut off some projects' tests. */
const COMMAND_MS = 120_000;
const LOG_FILE = '/tmp/ci.log';
const PASTED_LINES = 100;

const callSchema = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const messageSchema = z
  .object({
    role: z.enum(['system', 'user', 'assistant', 'tool']),
    content: z.string().nullish(),
    tool_calls: z.array(callSchema).nullish(),
    tool_call_id: z.string().default(''),
  })
  .transform(({ role, content, tool_calls, tool_call_id }): Message => {
    const text = content ?? '';
    if (role === 'assistant')
      return { role, text, calls: (tool_calls ?? []).map((c) => ({ id: c.id, ...c.function })) };
    return role === 'tool' ? { role, text, callId: tool_call_id } : { role, text };
  });
const toolSchema = z.object({ name: z.string(), description: z.string(), parameters: z.looseObject({}) });
const commandSchema = z.object({ command: z.string(), env: z.record(z.string(), z.string()) });
const requestSchema = z.union([commandSchema, z.object({ messages: z.array(messageSchema), tool: toolSchema })]);

export interface PeerRun {
  patch: string;
  usage: Usage;
  conversation: Message[];
}

/** The peer is installed in a sandbox apart, so that it shares no package with the project. */
async function openPeer(services: Services): Promise<Workspace> {
  const repository = await openRepository(path.join(services.cacheFolder, 'peer.git'));
  const commit = await commitOnto(repository, null, {
    'mini.py': await readFile(packageFile('bench/repair/guest/mini.py')),
  });
  const check = { kind: 'command', command: 'true' } as const;
  const task = { repository: 'mini-swe-agent', commit, check, trusted: true, requested: true };
  return (
    await prepareEnvironment({ ...services, repository, task, config: configSchema.parse({ setup: SETUP }) })
  ).open();
}

/** What a user would type: the report or the end of the log, and what we too are told of the check. */
function problemOf({ task: { issue, check }, log = '' }: PreparedCase): string {
  const command = check.kind === 'command' ? `The tests are run by \`${check.command}\`.` : '';
  if (issue !== undefined) return `${issue}\n\n${command}`;
  const job = check.kind === 'workflow' ? `The job is "${check.job}" in ${check.path}.` : command;
  const end = log.trimEnd().split('\n').slice(-PASTED_LINES).join('\n');
  return `CI fails. Fix the cause. ${job} The whole log is in ${LOG_FILE}, and ends:\n\n${end}`;
}

async function execute(
  workspace: Workspace,
  { command, env }: z.infer<typeof commandSchema>,
  registries: boolean,
): Promise<object> {
  const ofCheck = workspace.environment.plan.steps.findLast(({ phase }) => phase === 'check')?.env;
  const step = { phase: 'check', run: command, cwd: '.', env: { ...ofCheck, ...env }, shell: 'bash {0}' } as const;
  const { output, exitCode, killedBy } = await workspace.runStep(step, { timeoutMs: COMMAND_MS, registries });
  return { output, returncode: exitCode, exception_info: killedBy ? `Killed at the limit on ${killedBy}.` : '' };
}

/** Lets mini-swe-agent work on a case, with our model and in the workspace that our agent would get. */
export async function runPeer(prepared: PreparedCase, services: Services, model: Model): Promise<PeerRun> {
  const { repository, task, log } = prepared;
  const environment = await prepareEnvironment({ ...services, ...prepared });
  const [peer, workspace] = [await openPeer(services), await environment.open()];
  try {
    if (log) await workspace.sandbox.writeFile(LOG_FILE, log);
    const argv = ['python', 'mini.py', problemOf(prepared), String(services.limits.steps)];
    const agent = await peer.sandbox.spawn({ argv, env: peer.env });
    const errors = text(agent.stderr);
    let usage = NO_USAGE;
    let conversation: Message[] = [];
    for await (const line of createInterface({ input: agent.stdout })) {
      const request = requestSchema.parse(JSON.parse(line));
      if ('command' in request) {
        // A job's steps may download their tools. For a bug, a registry would hand over the release that fixes it.
        const result = await execute(workspace, request, task.check.kind === 'workflow');
        agent.stdin.write(`${JSON.stringify(result)}\n`);
        continue;
      }
      const { reply, usage: spent } = await model.complete({ messages: request.messages, tools: [request.tool] });
      usage = addUsage(usage, spent);
      conversation = [...request.messages, { role: 'assistant', ...reply }];
      const calls = reply.calls.map(({ id, ...call }) => ({ id, type: 'function', function: call }));
      agent.stdin.write(`${JSON.stringify({ role: 'assistant', content: reply.text, tool_calls: calls })}\n`);
    }
    if ((await agent.exited) !== 0) throw new Error(`mini-swe-agent failed: ${await errors}`);
    return { patch: await repository.diff(task.commit, await workspace.snapshot()), usage, conversation };
  } finally {
    await Promise.all([peer.close(), workspace.close()]);
    await environment.dispose();
  }
}
