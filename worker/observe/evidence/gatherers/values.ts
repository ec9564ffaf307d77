import type { TestResult } from '../../../../src/domain/check-run.ts';
import type { Step } from '../../../../src/domain/plan.ts';
import { isTestFile } from '../../../languages/file-roles.ts';
import { isPresent } from '../../../languages/parts/lacking.ts';
import { Timeline } from '../../processes/timeline.ts';
import { commandOf } from '../commands.ts';
import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { preparePreloads, probesFor, siteOf } from '../languages.ts';
import { type Probed, type ProbeRecord, runProbed, type Snapshot, snapshotsIn } from '../probe.ts';
import { holds, type Span } from '../project.ts';
import { describeReturn, describeStack, placeOf, stackLeads } from '../snapshots.ts';
import { suspectsOf } from '../suspects.ts';

const MOST_WATCHED = 6;
const CALLS_SHOWN = 3;
const CALLS_LIMIT = 1100;
const MOST_OTHER_EXCEPTIONS = 2;
const TRIES_WHEN_INTERMITTENT = 5;
const TIMELINE_LINES = 30;

async function recordFailure(inquiry: Inquiry, step: Step, watch: readonly Span[], tries: number): Promise<Probed> {
  const probed = await runProbed(inquiry, step, { mode: 'values', watch });
  return probed.result.exitCode !== 0 || tries <= 1 ? probed : recordFailure(inquiry, step, watch, tries - 1);
}

async function record(inquiry: Inquiry, watch: readonly Span[]): Promise<Probed> {
  const tries = inquiry.symptom === 'intermittent' ? TRIES_WHEN_INTERMITTENT : 1;
  const probes = probesFor(inquiry);
  const own = probes.map(({ values }) => values).find((values) => typeof values === 'function');
  if (own) return recordFailure(inquiry, own(siteOf(inquiry)), watch, tries);
  await preparePreloads(inquiry);
  const asBuilt = await recordFailure(inquiry, inquiry.step, watch, tries);
  const rebuild = probes.find(({ withDebugInfo }) => withDebugInfo)?.withDebugInfo;
  if (!rebuild || snapshotsIn(asBuilt.records).length > 0) return asBuilt;
  return recordFailure(inquiry, await rebuild(siteOf(inquiry), true), watch, tries);
}

/** The last exception at a place that the failure's own report names. */
function reportedAmong(exceptions: readonly Snapshot[], { leads }: Inquiry): Snapshot | undefined {
  const reported = leads.filter(({ source }) => source === 'stack').map(placeOf);
  const lastAt = (place: string): Snapshot | undefined =>
    exceptions.findLast(({ frames }) => placeOf(frames[0]) === place);
  return reported.map(lastAt).find(Boolean);
}

/** Some runners can select a file or a parent test at best. */
function runsOtherTests({ run, failures: [failure] }: Inquiry): boolean {
  const { origin, file } = failure ?? {};
  const isAlike = (test: TestResult): boolean => test.origin?.selector === origin?.selector && test.file === file;
  return failure !== undefined && run.tests.some((test) => test.status === 'passed' && isAlike(test));
}

/** The last exception from each place in the code under test, whether or not something caught it. */
function othersAmong(exceptions: readonly Snapshot[], fatal: Snapshot | undefined): Snapshot[] {
  const others = exceptions.filter(({ title, frames }) => title !== fatal?.title && !isTestFile(frames[0].file));
  const byPlace = new Map(others.map((snapshot) => [placeOf(snapshot.frames[0]), snapshot]));
  return [...byPlace.values()].slice(-MOST_OTHER_EXCEPTIONS);
}

/** The last distinct calls of a function. Its callbacks count only if it has no name itself. */
function lastCalls(returns: readonly Snapshot[], span: Span): string[] {
  const within = returns.filter(({ frames: [{ file, line }] }) => file === span.file && holds(span, line));
  const named = within.filter(({ frames }) => frames[0].name !== '');
  const telling = (named.length > 0 ? named : within).filter(
    ({ title, frames }) => frames[0].locals.length > 0 || !/^(None|undefined|)$/.test(title),
  );
  return [...new Set(telling.map(describeReturn).reverse())].slice(0, CALLS_SHOWN);
}

/** Every function's last call, then the calls before as far as there is room. */
function describeCalls(returns: readonly Snapshot[], watch: readonly Span[]): string {
  const calls = watch.map((span) => lastCalls(returns, span));
  const chosen = new Set<string>();
  let room = CALLS_LIMIT;
  for (let age = 0; age < CALLS_SHOWN; age++) {
    for (const call of calls.flatMap((each) => each[age] ?? []).filter((each) => !chosen.has(each))) {
      if (call.length >= room) continue;
      room -= call.length + 1;
      chosen.add(call);
    }
  }
  return [...new Set(calls.flatMap((each) => each.toReversed()))].filter((call) => chosen.has(call)).join('\n');
}

/** What the project's programs printed, where a test started some. */
function timelineOf(records: readonly ProbeRecord[], files: readonly string[]): string {
  const programs = new Set(files.filter((file) => !isTestFile(file)).map((file) => file.replace(/.*\//, '')));
  const scriptOf = (process: string): string => process.replace(/ .*/s, '');
  const writes = records
    .filter((each) => each.type === 'output')
    .filter(({ process }) => programs.has(scriptOf(process)))
    .sort((a, b) => a.time - b.time);
  if (new Set(writes.map(({ pid }) => pid)).size < 2) return '';
  const timeline = new Timeline();
  for (const { process, pid, text } of writes) timeline.write(`${scriptOf(process)}[${pid}]`, text);
  return timeline.render(TIMELINE_LINES);
}

async function gather(inquiry: Inquiry): Promise<Findings> {
  const { project, leads, step } = inquiry;
  if (!probesFor(inquiry).some(({ values }) => isPresent(values))) return {};
  const watch = (await suspectsOf(project, leads)).slice(0, MOST_WATCHED);
  const { result, records } = await record(inquiry, watch);
  // The values of a run that passed would mislead.
  if (result.exitCode === 0) return {};

  const snapshots = snapshotsIn(records);
  const exceptions = snapshots.filter(({ event }) => event === 'exception');
  const reported = reportedAmong(exceptions, inquiry);
  const timeline = {
    heading: commandOf(step, 'output of its processes'),
    text: timelineOf(records, project.files),
    limit: 1200,
  };
  // Nothing marks the moment of the failure, so the last values may be another test's.
  if (!reported && runsOtherTests(inquiry)) return { items: [timeline] };
  const fatal = reported ?? exceptions.at(-1);
  const before = snapshots.slice(0, fatal ? snapshots.indexOf(fatal) : undefined);
  const others = othersAmong(
    before.filter(({ event }) => event === 'exception'),
    fatal,
  );
  const stacks = [
    ...(fatal?.frames.some(({ locals }) => locals.length > 0) ? [describeStack(fatal.title, fatal.frames)] : []),
    ...others.map(({ title, frames }) => describeStack(`Raised earlier: ${title}`, frames.slice(0, 2))),
  ];
  const returns = describeCalls(
    before.filter(({ event }) => event === 'return'),
    watch,
  );
  return {
    items: [
      { heading: commandOf(step, 'locals at exceptions'), text: stacks.join('\n'), limit: 1400 },
      { heading: commandOf(step, 'last calls before the failure'), text: returns, limit: CALLS_LIMIT },
      timeline,
    ],
    leads: [
      ...stackLeads(fatal?.frames ?? [], 'stack'),
      ...others.flatMap(({ frames }) => stackLeads(frames, 'runtime', 0.5)),
    ],
  };
}

/** The project's frames with their locals at the failure, at exceptions before it, and as suspect functions return. */
export const values: Gatherer = {
  name: 'values',
  symptoms: ['failure', 'timeout', 'intermittent'],
  timeShare: 0.65,
  gather,
};
