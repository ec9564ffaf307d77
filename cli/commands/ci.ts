import path from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../src/domain/errors.ts';
import type { JobReadiness } from '../../src/domain/readiness.ts';
import type { ControlOptions } from '../../worker/replay/control/control.ts';
import { checkReadiness } from '../../worker/replay/readiness.ts';
import { listCheckJobs } from '../../worker/replay/workflow/main-job.ts';
import { planJob, type WorkflowJob } from '../../worker/replay/workflow/plan-workflow.ts';
import { addJobOptions, type CheckOptions, openLocalTask } from '../check-options.ts';
import { finish, type OutputOptions, progress } from '../output.ts';
import { localReplayOptions } from '../replay-options.ts';

type Options = CheckOptions & OutputOptions;

async function jobsToRun(
  replay: ControlOptions,
  folder: string,
  { workflow: given, job, event }: Options,
): Promise<WorkflowJob[]> {
  const { repository, task, repositories } = replay;
  const workflow = given && path.relative(folder, path.resolve(folder, given));
  if (workflow && (await repository.readFile(task.commit, workflow)) === null) {
    throw new UsageError(`The commit has no file ${workflow}.`, 'Give --workflow a file under .github/workflows.');
  }
  const listed = await listCheckJobs(repository, task.commit, { repositories, workflow });
  if (!workflow || job === undefined) return listed.map((one) => ({ ...one, event: event ?? one.event }));
  const named = { path: workflow, job, event: event ?? listed[0]?.event ?? 'push' };
  // A name that the workflow does not have is a wrong call, and no finding about the job.
  await planJob(repository, task.commit, named, { repositories });
  return [named];
}

function describe(jobs: readonly JobReadiness[]): string {
  if (jobs.length === 0) return 'No workflow has a Linux test or lint job that a push or a pull request starts.';
  const described = jobs.map(({ outcome, workflow, job, reason, differences }) =>
    [`${outcome}: ${job} (${workflow})`, reason, ...differences.map((line) => `Differs: ${line}`)].join('\n  '),
  );
  return described.join('\n\n');
}

export function define(command: Command): void {
  addJobOptions(command)
    .option('--json', 'print one JSON document')
    .action(async (options: Options) => {
      if (options.job !== undefined && options.workflow === undefined) {
        throw new UsageError('--job needs --workflow.', 'Give the file that holds the job too.');
      }
      const local = await openLocalTask({ ...options, workflow: undefined, job: undefined });
      const replay = await localReplayOptions(local);
      const jobs: JobReadiness[] = [];
      for (const job of await jobsToRun(replay, local.folder, options)) {
        progress(`Running ${job.job} (${job.path})`);
        jobs.push(await checkReadiness(replay, job));
      }
      const ok = jobs.length > 0 && jobs.every(({ outcome }) => outcome === 'green');
      finish(options, { json: { jobs }, text: describe(jobs), ok });
    });
}
