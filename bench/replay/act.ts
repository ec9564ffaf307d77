import { Command } from 'commander';
import { addJobOptions, type CheckOptions, openLocalTask } from '../../cli/check-options.ts';
import { progress } from '../../cli/output.ts';
import { openPublicRepositories } from '../../cli/settings/git.ts';
import { openDriver } from '../../cli/settings/sandbox.ts';
import type { Step } from '../../src/domain/plan.ts';
import { oneLine, shellQuote } from '../../src/domain/text.ts';
import { Project } from '../../worker/languages/parts/project.ts';
import { Session } from '../../worker/replay/environment/session.ts';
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

/** An action that the clones lack is no fault of the peer's, which stops even at one that the leg never runs. */
const EMPTY_ACTION = JSON.stringify({ runs: { using: 'composite', steps: [{ run: ':', shell: 'bash' }] } });
const OWN_SERVERS = '--cache-server-addr 127.0.0.1 --artifact-server-addr 127.0.0.1 --artifact-server-path ~/artifacts';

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
    const fetch = `git fetch -q --depth=1 https://github.com/${name} ${shellQuote(ref)} && git checkout -q FETCH_HEAD`;
    const leaveEmpty = `echo ${shellQuote(EMPTY_ACTION)} >action.yml; echo Left empty: ${shellQuote(remote)} >>~/empty.log`;
    return `(git init -q ~/actions/${index} && cd ~/actions/${index} && { ${fetch} || { ${leaveEmpty}; }; })`;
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
    `act ${event} ${OWN_SERVERS} --container-daemon-socket - ${[...options.map(shellQuote), ...local].join(' ')} 2>&1 | tee ~/act.log`,
    'touch ~/empty.log; cat ~/empty.log',
    "grep -q 'Job succeeded' ~/act.log && ! grep -q 'Job failed' ~/act.log",
  ].join('\n');
}

async function runAct(options: CheckOptions): Promise<void> {
  const { task, repository, config, limits } = await openLocalTask(options);
  if (task.check.kind !== 'workflow') throw new Error('Give --workflow and --job.');
  const repositories = openPublicRepositories();
  const planned = await planJob(repository, task.commit, task.check, { repositories });
  const toolchains = Object.fromEntries(Object.entries(planned.plan.toolchains).filter(([tool]) => tool in CACHED));
  const run = scriptFor(planned, task.check.path, task.check.event);
  const step: Step = { phase: 'check', run, cwd: '.', env: {} };
  const plan = { ...planned.plan, toolchains: { ...toolchains, act: 'latest' }, steps: [] };
  const job = { preinstalled: plan.toolchains, payload: planned.payload, download: () => async () => [] };
  const project = new Project(repository, task.commit, await repository.listFiles(task.commit));
  const spec = { revision: task.commit, project, blueprint: { plan, jobSteps: [step], derived: [], job } };
  const given = { driver: await openDriver(), repository, repositories, config, task, onProgress: progress };
  const { exitCode, output } = await Session.open(given, spec, async (session) => {
    await session.provide();
    const result = await session.runner.run(step, { timeoutMs: limits.commandSeconds * 1000 }, {});
    await session.sandbox.close();
    return result;
  });
  progress(output);
  const reason = oneLine(/^.*Failure - .*$/m.exec(output)?.[0] ?? output.slice(-300), 300);
  const differences = output.match(/^Left empty: .*$/gm) ?? [];
  console.log(JSON.stringify({ jobs: [{ outcome: exitCode === 0 ? 'green' : 'red', reason, differences }] }));
}

await addJobOptions(new Command()).option('--json').action(runAct).parseAsync();
