import type { Finding } from '../../../src/domain/diagnosis.ts';
import { eventsOf, lastEvent, type TraceEvent } from '../../../src/domain/events.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { type Attempt, agentAttemptsOf, type Call, type Turn, turnsOf } from '../../../src/runs/attempts.ts';
import { withoutNoise } from './noise.ts';

type Detector = (turns: readonly Turn[]) => Finding[];

const ERRORS_IN_A_ROW = 3;
const MOST_REFUSALS = 2;
const CLAIMS_SUCCESS = /\b(?:(?:is|are|now|been|have|all) (?:fixed|resolved|green|pass(?:es|ing)?)|tests? pass)/i;
const MODE_OF_FAULT: Readonly<Record<string, string>> = {
  tool: 'action.invalid_action',
  format: 'action.format_error',
  arguments: 'action.parameter_error',
};

function nameOf({ called }: Call): string {
  return oneLine(`${called.tool} ${JSON.stringify(called.input)}`, 80);
}

/** The same call on the same files with the same result: thrice in six calls, or a cycle such as A, B, A, B. */
function loops(turns: readonly Turn[]): Finding[] {
  const calls = turns.flatMap((turn) => turn.calls);
  const keys = turns.flatMap(({ checkpoint, calls: own }) =>
    own.map(({ called, returned }) =>
      JSON.stringify([checkpoint.patch, called.tool, called.input, withoutNoise(returned?.output ?? '')]),
    ),
  );
  return calls.flatMap((call, index) => {
    const recent = keys.slice(Math.max(0, index - 7), index + 1);
    const cycles = [2, 3, 4].some(
      (length) => recent.slice(-length).join() === recent.slice(-2 * length, -length).join(),
    );
    const repeats = recent.slice(-6).filter((key) => key === keys[index]).length >= 3;
    if (!cycles && !repeats) return [];
    const detail = `It is in a loop: ${nameOf(call)} is repeated with the same files and the same result.`;
    return [{ mode: 'planning.inefficient_plan', eventId: call.called.id, detail }];
  });
}

function repeatedErrors(turns: readonly Turn[]): Finding[] {
  const moves = turns.flatMap(({ replied, calls }) =>
    calls.length === 0
      ? [{ eventId: replied.id, failed: true, fault: 'format', what: 'a reply with no tool call' }]
      : calls.map(({ called, returned }) => ({
          eventId: called.id,
          failed: returned?.failed === true,
          fault: String(returned?.details?.fault),
          what: oneLine(returned?.output ?? '', 120),
        })),
  );
  return moves
    .filter(
      (_move, index) =>
        index + 1 >= ERRORS_IN_A_ROW &&
        moves.slice(index + 1 - ERRORS_IN_A_ROW, index + 1).every((move) => move.failed),
    )
    .map(({ eventId, fault, what }) => ({
      mode: MODE_OF_FAULT[fault] ?? 'system.tool_execution_error',
      eventId,
      detail: `${ERRORS_IN_A_ROW} calls in a row failed. The last: ${what}`,
    }));
}

/** `states` holds the files before each turn and, where it is known, after the last. */
function undoneEdits(turns: readonly Turn[], states = turns.map((turn) => turn.checkpoint.patch)): Finding[] {
  return turns.flatMap((turn, index) => {
    const after = states[index + 1];
    if (after === undefined || after === states[index] || !states.slice(0, index).includes(after)) return [];
    const eventId = turn.calls[0]?.called.id ?? turn.replied.id;
    return [
      {
        mode: 'reflection.progress_misjudge',
        eventId,
        detail: 'An edit was undone: the files are as they were before.',
      },
    ];
  });
}

function refusals(turns: readonly Turn[]): Finding[] {
  const refused = turns
    .flatMap((turn) => turn.calls)
    .filter(({ returned }) => returned?.details?.verdict === 'refused');
  return refused.map(({ called, returned }) => ({
    mode: returned?.details?.brokeRule ? 'planning.constraint_ignorance' : 'verification.missing_task_validation',
    eventId: called.id,
    detail: `A patch was handed in as a fix and refused. ${oneLine(String(returned?.details?.reason ?? ''), 300)}`,
  }));
}

function unprovenClaims(turns: readonly Turn[]): Finding[] {
  return turns
    .filter(({ replied, calls }) => calls.length === 0 && CLAIMS_SUCCESS.test(replied.reply.text))
    .map(({ replied }) => ({
      mode: 'verification.missing_task_validation',
      eventId: replied.id,
      detail: `Success was claimed without a proof: ${oneLine(replied.reply.text, 120)}`,
    }));
}

function environmentFaults(turns: readonly Turn[]): Finding[] {
  return turns
    .flatMap((turn) => turn.calls)
    .filter(
      ({ returned }) =>
        returned?.details?.killedBy === 'memory' || /No space left on device/.test(returned?.output ?? ''),
    )
    .map((call) => ({
      mode: 'system.environment_error',
      eventId: call.called.id,
      detail: `The sandbox ran out of memory or disk during ${nameOf(call)}.`,
    }));
}

/** What a live run is warned of. One undone edit or a refusal or two are ordinary work. */
export function signsOfBeingStuck(turns: readonly Turn[]): Finding[] {
  return [
    ...loops(turns),
    ...repeatedErrors(turns),
    ...undoneEdits(turns).slice(1),
    ...refusals(turns).slice(MOST_REFUSALS),
  ];
}

function findingsIn({ events, finished }: Attempt): Finding[] {
  const turns = turnsOf(events);
  const cheats = refusals(turns).filter((finding) => finding.mode === 'planning.constraint_ignorance');
  if (finished?.ending === 'proven') return [...signsOfBeingStuck(turns), ...cheats];
  const finalFiles = eventsOf(events, 'checkpoint.saved').slice(-1);
  const states = [...turns.map((turn) => turn.checkpoint), ...finalFiles].map((checkpoint) => checkpoint.patch);
  const detectors: Detector[] = [loops, repeatedErrors, refusals, unprovenClaims, environmentFaults];
  const findings = [...detectors.flatMap((detector) => detector(turns)), ...undoneEdits(turns, states)];
  if (finished?.ending === 'limit')
    findings.push({ mode: 'system.llm_limit', eventId: finished.id, detail: finished.reason });
  if (finished?.ending === 'gave_up' && turns.length === 1) {
    findings.push({
      mode: 'verification.premature_stop',
      eventId: finished.id,
      detail: 'It gave up at its first turn.',
    });
  }
  return findings;
}

function firstOfEachMode(findings: readonly Finding[]): Finding[] {
  return findings.filter((finding, index) => findings.findIndex(({ mode }) => mode === finding.mode) === index);
}

/** What went wrong in a run, in order, found without a model: for each attempt, the first sign of each mode. */
export function detect(events: readonly TraceEvent[]): Finding[] {
  const attempts = agentAttemptsOf(events);
  const findings = attempts.flatMap((attempt) => firstOfEachMode(findingsIn(attempt)));
  const finished = lastEvent(events, 'run.finished');
  if (finished && ['setup_failed', 'infrastructure'].includes(finished.result.outcome)) {
    findings.push({
      mode: 'system.environment_error',
      eventId: finished.id,
      detail: oneLine(finished.result.summary, 300),
    });
  }
  // Only the deadline ends a run as not fixed in the middle of an attempt.
  if (finished?.result.outcome === 'not_fixed' && attempts.length > 0 && !attempts.at(-1)?.finished) {
    findings.push({ mode: 'system.llm_limit', eventId: finished.id, detail: 'The run ran out of time.' });
  }
  const position = (finding: Finding): number => events.findIndex((event) => event.id === finding.eventId);
  return findings.sort((a, b) => position(a) - position(b));
}
