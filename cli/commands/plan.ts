import path from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../src/domain/errors.ts';
import type { Plan, Step } from '../../src/domain/plan.ts';
import { Project } from '../../worker/languages/parts/project.ts';
import { blueprintOfWorkflow } from '../../worker/replay/environment/blueprint.ts';
import { triggerOf } from '../../worker/replay/environment/refs.ts';
import { loadConfig } from '../../worker/replay/workflow/load-config.ts';
import { findMainTestJob } from '../../worker/replay/workflow/main-job.ts';
import { planJob, type WorkflowJob } from '../../worker/replay/workflow/plan-workflow.ts';
import { previewOf } from '../../worker/replay/workflow/preview.ts';
import { actionOf } from '../../worker/replay/workflow/step-state.ts';
import { type LocalRepository, openLocalRepository } from '../local-repository.ts';
import { finish, type OutputOptions } from '../output.ts';
import { openPublicRepositories } from '../settings/git.ts';

interface PlanOptions extends OutputOptions {
  repo: string;
  workflow?: string;
  job?: string;
  event?: string;
}

export function define(command: Command): void {
  command
    .option('--repo <dir>', 'the git repository, at its HEAD', '.')
    .option('--workflow <path>', "the workflow file (default: the main test job's)")
    .option('--job <name>', "the job's name as GitHub shows it, or its id")
    .option('--event <event>', 'the event that started the workflow (default: push)')
    .option('--json', 'print the plan as JSON')
    .action(showPlan);
}

async function showPlan(options: PlanOptions): Promise<void> {
  const local = await openLocalRepository(options.repo);
  const source = await chooseJob(local, options);
  const { repository, commit } = local;
  const config = await loadConfig(repository, commit);
  const project = new Project(repository, commit, await repository.listFiles(commit));
  const trigger = await triggerOf(repository, { repository: local.name, commit }, source.event);
  const planned = await planJob(repository, commit, source, { repositories: openPublicRepositories(), trigger });
  const blueprint = await blueprintOfWorkflow(project, planned, config, () => async () => []);
  const preview = await previewOf({ ...blueprint.plan, steps: blueprint.jobSteps }, (file) =>
    repository.readFile(commit, file),
  );
  // `toolchains` says all that a set-up action does.
  const steps = preview.steps.filter((step) => actionOf(step)?.kind !== 'toolchain');
  const plan = { ...preview, steps, toolchains: blueprint.plan.toolchains };
  finish(options, { json: { ...source, ...plan }, text: render(source, plan), ok: plan.steps.length > 0 });
}

async function chooseJob({ repository, commit, folder }: LocalRepository, options: PlanOptions): Promise<WorkflowJob> {
  const { workflow, job, event } = options;
  if (workflow && job) {
    return { path: path.relative(folder, path.resolve(folder, workflow)), job, event: event ?? 'push' };
  }
  if ((workflow ?? job) !== undefined) {
    throw new UsageError('--workflow and --job go together.', "Give the workflow's file and the job's name.");
  }
  const main = await findMainTestJob(repository, commit, openPublicRepositories());
  if (!main) throw new UsageError('No workflow has a Linux job that runs tests.', 'Give --workflow and --job.');
  return { ...main, event: event ?? main.event };
}

function render(source: WorkflowJob, plan: Plan): string {
  const sections = {
    Toolchains: Object.entries(plan.toolchains).map((pair) => pair.join(' ')),
    Services: plan.services.map(({ name, image }) => `${name}: ${image}`),
    Steps: plan.steps.flatMap(renderStep),
    Skipped: plan.skipped.map(({ step, reason }) => `${step}: ${reason}`),
    'Differences from CI': plan.differences,
  };
  const blocks = Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => [title, ...lines.map((line) => `  ${line}`)].join('\n'));
  return [`${source.job} in ${source.path}, on ${source.event}`, ...blocks].join('\n\n');
}

function renderStep(step: Step): string[] {
  const notes = [step.cwd !== '.' && `in ${step.cwd}`, step.if && `if ${step.if}`].filter(Boolean);
  const title = [`[${step.phase}] ${step.name ?? ''}`.trim(), ...notes].join(', ');
  const lines = step.run.trimEnd().split('\n');
  return [title, ...lines.map((line) => `    ${line}`)];
}
