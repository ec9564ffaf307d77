import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { Cancellation, messageOf, UsageError } from '../src/domain/errors.ts';
import type { TraceEvent } from '../src/domain/events.ts';
import type { RepairResult } from '../src/domain/result.ts';
import { renderRunPage } from '../src/pages/run-page.ts';
import { newRunId } from '../src/runs/run-id.ts';
import { openTrace } from '../src/runs/trace.ts';
import { createHumanModel } from '../worker/agent/models/human.ts';
import { runGit } from '../worker/code/git/run-git.ts';
import { servicesFor } from '../worker/jobs/repository-cache.ts';
import { repair } from '../worker/pipeline/repair.ts';
import type { Services } from '../worker/pipeline/services.ts';
import type { LocalTask } from './check-options.ts';
import { describeEvent } from './describe-event.ts';
import { finish, type OutputOptions, progress } from './output.ts';
import { openServices } from './services.ts';
import { readGitEnv } from './settings/git.ts';
import { openModels } from './settings/models.ts';

export interface RunOptions extends OutputOptions {
  model?: string;
  apply?: boolean;
  html?: string;
}

export function addRunOptions(command: Command): Command {
  return command
    .option('--model <name>', 'the model to use; "human" reads tool calls from standard input')
    .option('--apply', 'write a proven patch to the folder')
    .option('--html <file>', "write the run's page as one HTML file")
    .option('--json', 'print one JSON document');
}

export function showProgress(event: TraceEvent): void {
  const line = describeEvent(event);
  if (line !== null) progress(line);
}

/** Runs the pipeline in this process. Ctrl-C cancels it, and leaves a whole trace and no sandbox. */
export async function runLocally(
  { task, repository, config, limits, ciLog }: Omit<LocalTask, 'folder'>,
  services: Services,
  onEvent: (event: TraceEvent) => void = showProgress,
): Promise<RepairResult> {
  const interruption = new AbortController();
  const cancel = (signal: string): void => interruption.abort(new Cancellation(`The run was stopped by ${signal}.`));
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  try {
    const trace = await openTrace(services.store, newRunId(), onEvent);
    // `limits` already holds the repository's, and --timeout may have raised one of them.
    const request = {
      task,
      repository,
      config: { ...config, limits: {} },
      trace,
      ciLog,
      signal: interruption.signal,
      lastTry: true,
    };
    return await repair(request, { ...servicesFor(services, task.repositoryId), limits });
  } finally {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
  }
}

async function runWithHuman(local: LocalTask): Promise<{ result: RepairResult; services: Services }> {
  const services = await openServices(null);
  const human = createHumanModel({
    input: process.stdin,
    terminal: process.stdin.isTTY ? process.stderr : undefined,
    print: progress,
  });
  // A person at a terminal has just typed the call, and need not be shown it.
  const onEvent = (event: TraceEvent): void => {
    if (event.type !== 'tool.called' || !process.stdin.isTTY) showProgress(event);
  };
  try {
    return {
      result: await runLocally(local, { ...services, models: { main: human, research: human } }, onEvent),
      services,
    };
  } finally {
    human.close();
  }
}

async function runWithModel(
  local: LocalTask,
  name: string | undefined,
): Promise<{ result: RepairResult; services: Services }> {
  const models = openModels(name);
  if (name !== undefined && !models) {
    throw new UsageError(
      `No provider is configured for the model ${name}.`,
      'Set OPENAI_API_KEY, or OPENAI_BASE_URL for another provider.',
    );
  }
  const services = await openServices(models);
  return { result: await runLocally(local, services), services };
}

/** `git apply` changes every file or none. */
async function applyPatch(folder: string, { runId, patch }: RepairResult): Promise<boolean> {
  try {
    await runGit(['apply', '--whitespace=nowarn', '-'], folder, { env: readGitEnv(), stdin: patch });
    progress(`Applied the patch to ${folder}.`);
    return true;
  } catch (error) {
    progress(`The patch does not apply to the files in ${folder}, which are unchanged: ${messageOf(error)}`);
    progress(`Commit or stash your changes, then: agent-fix runs show ${runId} --patch | git apply`);
    return false;
  }
}

/** Repairs a local task and prints the result. */
export async function repairAndReport(local: LocalTask, options: RunOptions): Promise<void> {
  const model = options.model ?? process.env.AGENT_FIX_MODEL;
  const { result, services } = await (model === 'human' ? runWithHuman(local) : runWithModel(local, options.model));
  const fixed = result.outcome === 'fixed';
  const ok = fixed && (!options.apply || (await applyPatch(local.folder, result)));
  const text = [fixed ? `# ${result.title}` : '', result.report, fixed ? result.patch : '', `Run ${result.runId}`];
  finish(options, { json: result, text: text.filter(Boolean).join('\n\n'), ok });
  if (options.html === undefined) return;
  await writeFile(options.html, await renderRunPage(services.store, result.runId)).catch((error: unknown) => {
    progress(`The page was not written: ${messageOf(error)}`);
  });
}
