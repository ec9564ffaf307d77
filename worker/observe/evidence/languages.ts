import type { Step } from '../../../src/domain/plan.ts';
import type { Language } from '../../languages/parts/language.ts';
import type { Detector, ProbeSite, Probes } from '../../languages/parts/probes.ts';
import { LANGUAGES } from '../../languages/registry.ts';
import { languageOf } from '../../languages/sources.ts';
import { commandOf } from './commands.ts';
import type { Findings, Inquiry } from './gatherer.ts';
import { placesIn, tidy } from './reports.ts';
import { stackLeads } from './snapshots.ts';

function languagesAmong(files: readonly string[]): Language[] {
  const found = new Set(files.map(languageOf));
  return LANGUAGES.filter((language) => found.has(language));
}

/** The probes of the languages that the failure is in: by its runners and leads, or else by the project's files. */
export function probesFor({ leads, project, run }: Inquiry): Probes[] {
  const ofRunners = LANGUAGES.filter(({ runners }) => runners.some(({ name }) => run.runners.includes(name)));
  const known = new Set([...ofRunners, ...languagesAmong(leads.map(({ file }) => file))]);
  return (known.size > 0 ? [...known] : languagesAmong(project.files)).map(({ probes }) => probes);
}

export function siteOf({ workspace, step: failing, remainingMs }: Inquiry, step: Step = failing): ProbeSite {
  return {
    sandbox: workspace.sandbox,
    env: workspace.env,
    step,
    builds: workspace.environment.plan.steps.filter(({ phase }) => phase === 'build'),
    run: (given) => workspace.runStep(given, { timeoutMs: remainingMs() }),
  };
}

/** A test in one language may start a program in any other of the project's. */
export async function preparePreloads(inquiry: Inquiry): Promise<void> {
  const preparations = new Set(languagesAmong(inquiry.project.files).map(({ probes }) => probes.prepare));
  for (const prepare of preparations) await prepare?.(siteOf(inquiry));
}

/** Builds with a detector, and runs the failing step until it reports something. */
export async function detect(inquiry: Inquiry, detector: Detector, tries: number, limit: number): Promise<Findings> {
  const step = await detector.build(siteOf(inquiry));
  let report = '';
  for (let left = tries; left > 0 && !report; left--) {
    const { output, killedBy } = await inquiry.workspace.runStep(step, { timeoutMs: inquiry.remainingMs() });
    report = detector.reportIn(output);
    if (killedBy) break;
  }
  return {
    items: [{ heading: commandOf(inquiry.step, `built with ${detector.flag}`), text: tidy(report), limit }],
    leads: stackLeads(placesIn(report, inquiry.project), 'runtime'),
  };
}
