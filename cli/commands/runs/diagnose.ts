import type { Command } from 'commander';
import { DEFAULT_LIMITS } from '../../../src/domain/config.ts';
import type { Diagnosis } from '../../../src/domain/diagnosis.ts';
import { lastEvent } from '../../../src/domain/events.ts';
import { openTrace, type Trace } from '../../../src/runs/trace.ts';
import { detect } from '../../../worker/agent/diagnosis/detect.ts';
import { diagnose } from '../../../worker/agent/diagnosis/diagnose.ts';
import { ask } from '../../../worker/agent/models/ask.ts';
import { ModelError } from '../../../worker/agent/models/model.ts';
import { finish, type OutputOptions, progress } from '../../output.ts';
import { openModels } from '../../settings/models.ts';
import { openRunStore } from '../../settings/store.ts';
import { findRun } from './find.ts';

/** A diagnosis is added to the finished run's trace, so that it is paid for once and shows on the run's page. */
async function diagnosisOf(trace: Trace): Promise<Diagnosis> {
  const { events } = trace;
  const end = events.findLastIndex((event) => event.type === 'run.finished');
  const recorded = lastEvent(events.slice(end), 'diagnosis.finished');
  const model = openModels()?.main;
  if (recorded || !model || end < 0) {
    return {
      findings: detect(events),
      cause: (recorded ?? lastEvent(events, 'diagnosis.finished'))?.diagnosis.cause ?? null,
    };
  }
  try {
    const account = { trace, limits: DEFAULT_LIMITS };
    const diagnosis = await diagnose(events, {
      ask: (messages, tools) => ask(account, { model, purpose: 'diagnosis', messages, tools }),
    });
    if (diagnosis.cause) await trace.append({ type: 'diagnosis.finished', diagnosis });
    return diagnosis;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    progress(`Only the detectors ran. ${error.message}`);
    return { findings: detect(events), cause: null };
  }
}

function describe({ findings, cause }: Diagnosis): string {
  const found = findings.map(({ eventId, mode, detail }) => `${eventId.padEnd(6)}${mode}: ${detail}`);
  const blame = cause
    ? [
        `Decisive step: ${cause.eventId}. ${cause.explanation}`,
        ...cause.evidence.map(({ eventId, quote }) => `  ${eventId}: ${quote}`),
        `Correction: ${cause.correction}`,
      ]
    : ['No step is blamed. That takes a failed run, a configured model, and evidence.'];
  return [...(found.length > 0 ? found : ['No findings.']), '', ...blame].join('\n');
}

export function defineDiagnose(runs: Command): void {
  runs
    .command('diagnose <id>')
    .description('say what went wrong in a run and, with a model, at which step')
    .option('--json', 'print one JSON document')
    .action(async (name: string, options: OutputOptions) => {
      const store = openRunStore();
      const diagnosis = await diagnosisOf(await openTrace(store, (await findRun(store, name)).runId));
      finish(options, { json: diagnosis, text: describe(diagnosis), ok: true });
    });
}
