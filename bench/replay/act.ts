import { Command } from 'commander';
import { addJobOptions, type CheckOptions, openLocalTask } from '../../cli/check-options.ts';
import { progress } from '../../cli/output.ts';
import { openPublicRepositories } from '../../cli/settings/git.ts';
import { openDriver } from '../../cli/settings/sandbox.ts';
import { configSchema } from '../../src/domain/config.ts';
import { oneLine, shellQuote } from '../../src/domain/text.ts';
import { prepareEnvironment } from '../../worker/replay/environment/prepare.ts';
import { textOf } from '../../worker/replay/workflow/expressions.ts';
import { callersOf, parseUses, runnerOf } from '../../worker/replay/workflow/legs.ts';
import { type PlannedJob, planJob } from '../../worker/replay/workflow/plan-workflow.ts';

/**
 * The peer: `act` in its host mode, inside our sandbox. Its own downloads cannot leave the sandbox, so it is handed
 * the job's actions as clones, and our toolchains in the tool cache, where set-up actions look first.
 */
const FILL_TOOL_CACHE = `
cached() {
  folder=~/.cache/act/tool_cache/$1/$3
  mkdir -p "$folder" && ln -sfn "$(dirname "$(dirname "$(command -v "$2")")")" "$folder/x64" && : >"$folder/x64.complete"
}`;
const CACHED: Record<string, string> = {
  node: 'cached node node "$(node -p process.versions.node)"',
  python: `cached Python python "$(python -c 'import platform; print(platform.python_version())')"`,
  go: 'cached go go "$(go env GOVERSION | cut -c3-)"',
  java: `for name in Temurin-Hotspot Zulu Adopt Corretto Liberica Microsoft; do
    cached "Java_\${name}_jdk" java "$(javac -version 2>&1 | sed -E 's/^javac (1\\.)?//; s/_/./; s/^([0-9]+)$/\\1.0.0/' | cut -d. -f1-3)-1"
  done`,
};

function scriptFor({ leg, plan }: PlannedJob, workflow: string, event: string): string {
  const called = [
    ...callersOf(leg).map(({ job }) => job.uses),
    ...leg.job.steps.map(({ uses }) => uses),
    ...plan.steps.map(({ action }) => action?.of),
  ];
  const remotes = [
    ...new Set(called.flatMap((uses) => parseUses(uses ?? '') ?? []).map(({ name, ref }) => `${name}@${ref}`)),
  ];
  const clones = remotes.map((remote, index) => {
    const [name, ref = ''] = remote.split('@');
    return `(git init -q ~/actions/${index} && cd ~/actions/${index} && git fetch -q --depth=1 https://github.com/${name} ${shellQuote(ref)} && git checkout -q FETCH_HEAD) || true`;
  });
  const options = [
    ...['-W', workflow, '-j', callersOf(leg).at(-1)?.id ?? leg.id, '-P', `${runnerOf(leg)}=-self-hosted`],
    ...Object.entries(leg.combination.values).flatMap(([key, value]) =>
      typeof value === 'object' ? [] : ['--matrix', `${key}:${textOf(value)}`],
    ),
  ];
  const local = remotes.map((remote, index) => `--local-repository ${shellQuote(remote)}="$HOME"/actions/${index}`);
  return [
    FILL_TOOL_CACHE,
    ...Object.keys(plan.toolchains).flatMap((tool) => CACHED[tool] ?? []),
    ...clones,
    `act ${event} --no-cache-server --container-daemon-socket - ${[...options.map(shellQuote), ...local].join(' ')} 2>&1 | tee ~/act.log`,
    "grep -q 'Job succeeded' ~/act.log && ! grep -q 'Job failed' ~/act.log",
  ].join('\n');
}

async function runAct(options: CheckOptions): Promise<void> {
  const { task, repository, limits } = await openLocalTask(options);
  if (task.check.kind !== 'workflow') throw new Error('Give --workflow and --job.');
  const repositories = openPublicRepositories();
  const planned = await planJob(repository, task.commit, task.check, { repositories });
  const toolchains = Object.fromEntries(Object.entries(planned.plan.toolchains).filter(([tool]) => tool in CACHED));
  const config = configSchema.parse({
    setup: { install: 'true', build: 'true', toolchains: { ...toolchains, act: 'latest' } },
  });
  const check = { kind: 'command', command: 'bash -c "$ACT_SCRIPT"' } as const;
  config.setup.env = { ACT_SCRIPT: scriptFor(planned, task.check.path, task.check.event) };
  const driver = await openDriver();
  const environment = await prepareEnvironment({
    driver,
    repository,
    repositories,
    config,
    task: { ...task, check },
    onProgress: progress,
  });
  const run = await environment
    .runJob(task.commit, { timeoutMs: limits.commandSeconds * 1000 })
    .finally(() => environment.dispose());
  progress(run.output);
  const reason = oneLine(/^.*Failure - .*$/m.exec(run.output)?.[0] ?? run.output.slice(-300), 300);
  console.log(JSON.stringify({ jobs: [{ outcome: run.exitCode === 0 ? 'green' : 'red', reason, differences: [] }] }));
}

await addJobOptions(new Command()).option('--json').action(runAct).parseAsync();
