import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { packageFile } from '../src/domain/package-file.ts';
import type { Files, HostedRepository } from './github/hosted-repository.ts';
import type { GitHub } from './github/index.ts';

/** Something that a maintainer or CI does, and that should end in a new or updated pull request. */
export interface Scenario {
  name: string;
  description: string;
  repository: HostedRepository;
  play(): Promise<unknown>;
}

function readSample(name: string): string {
  return readFileSync(packageFile(`demo/samples/${name}`), 'utf8');
}

/** Each folder of a sample holds the files of one commit. */
function filesOf(commit: string): Files {
  const folder = packageFile(`demo/samples/${commit}`);
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readSample(`${commit}/${name}`)]));
}

async function labelIssue(invoices: HostedRepository): Promise<void> {
  const issue = await invoices.openIssue({
    by: 'visitor',
    title: 'Three instalments of a 100.00 invoice add up to 99.99',
    body: 'A customer paid all three instalments, and the invoice still shows one cent as due.',
  });
  await invoices.label(issue.number, 'agent-fix');
}

async function breakTest(durations: HostedRepository): Promise<void> {
  await durations.runWorkflow({ jobs: [{ name: 'test', conclusion: 'success' }] });
  await durations.push({ files: filesOf('durations/2'), message: 'Accept days, and build the pattern from the table' });
  await durations.push({ files: filesOf('durations/3'), message: 'Add a README' });
  await durations.runWorkflow({
    jobs: [{ name: 'test', step: 'Run python3 -m unittest', log: readSample('durations/test-log.txt') }],
  });
}

async function askForChange(invoices: HostedRepository): Promise<void> {
  const guidance = 'No two payments should differ by more than one cent.';
  for (const pull of invoices.pullRequests) await invoices.comment(pull.number, `/agent-fix rerun ${guidance}`);
}

async function breakFormat(invoices: HostedRepository): Promise<void> {
  const branch = 'late-fee';
  await invoices.push({ branch, files: filesOf('invoices/late-fee'), message: 'Charge a fee for late payment' });
  const pull = await invoices.openPullRequest({ head: branch, title: 'Charge a fee for late payment' });
  const format = { name: 'format', step: 'Run npm run format:check', log: readSample('invoices/format-log.txt') };
  await invoices.runWorkflow({ pullRequest: pull.number, jobs: [{ name: 'test', conclusion: 'success' }, format] });
}

async function updateDependency(settings: HostedRepository): Promise<void> {
  const [branch, title, by] = [
    'dependabot/npm_and_yarn/js-yaml-4.1.0',
    'Bump js-yaml from 3.14.1 to 4.1.0',
    'dependabot[bot]',
  ];
  await settings.push({ branch, files: filesOf('settings/bump'), message: title, by });
  const pull = await settings.openPullRequest({ head: branch, title, by });
  const jobs = [{ name: 'test', step: 'Run npm test', log: readSample('settings/test-log.txt') }];
  await settings.runWorkflow({ pullRequest: pull.number, jobs, by });
}

/** Creates the sample repositories, and returns the scenarios in the order in which to play them. */
export async function stageScenarios(github: GitHub): Promise<Scenario[]> {
  const invoices = github.createRepository('acme/invoices', {
    files: filesOf('invoices/1'),
    message: 'Add up an invoice',
  });
  await invoices.push({ files: filesOf('invoices/2'), message: 'Let customers pay in instalments' });
  const durations = github.createRepository('acme/durations', {
    files: filesOf('durations/1'),
    message: 'Parse durations',
  });
  const settings = github.createRepository('acme/settings', {
    files: filesOf('settings/1'),
    message: 'Keep settings in YAML',
  });
  const scenario = (
    name: string,
    description: string,
    repository: HostedRepository,
    play: typeof labelIssue,
  ): Scenario => ({
    name,
    description,
    repository,
    play: () => play(repository),
  });
  return [
    scenario('dependency-update', 'Dependabot proposes a major version, and CI goes red', settings, updateDependency),
    scenario('labelled-issue', 'A maintainer labels a bug report in a Node project', invoices, labelIssue),
    scenario('red-run', 'A push turns CI red in a Python project', durations, breakTest),
    scenario('rerun', 'A reviewer comments `/agent-fix rerun` on the first pull request', invoices, askForChange),
    scenario('format-check', "A format check fails, which the project's own fixer can fix", invoices, breakFormat),
  ];
}
