import type { Stage, TraceEvent } from '../src/domain/events.ts';
import { oneLine } from '../src/domain/text.ts';

const STAGES: Record<Stage, string> = {
  setup: 'Setting up the project',
  reproduce: 'Running the check',
  control: 'Running the job at the last green commit',
  'setup-agent': 'Repairing the environment',
  evidence: 'Gathering evidence',
  bisect: 'Bisecting',
  fixers: "Trying the project's own fixer",
  agent: 'Starting the agent',
  proof: 'Proving the patch',
  diagnose: 'Diagnosing the earlier attempt',
};

/** One line of progress, or null for an event that a person need not see. */
export function describeEvent(event: TraceEvent): string | null {
  switch (event.type) {
    case 'stage.started':
      return `${STAGES[event.stage]}…`;
    case 'reproduction.finished':
      return event.reproduction.summary;
    case 'attempt.started':
      return event.branchedFrom ? `Branching from ${event.branchedFrom.eventId}` : null;
    case 'tool.called':
      return `  > ${oneLine(`${event.tool} ${JSON.stringify(event.input)}`, 110)}`;
    case 'finding.detected':
      return `The agent was ${event.action}. ${event.finding.detail}`;
    case 'proof.finished':
      if (event.proof.challenged) return `After the challenger's tests: ${event.proof.verdict}.`;
      return `Verdict: ${event.proof.verdict}. ${oneLine(event.proof.reasons[0] ?? '', 300)}`;
    case 'attempt.finished':
      return event.ending === 'proven' ? null : `The attempt ended (${event.ending}): ${oneLine(event.reason, 300)}`;
    case 'diagnosis.finished': {
      const { cause } = event.diagnosis;
      return cause ? `Step ${cause.eventId} was decisive: ${oneLine(cause.explanation, 300)}` : 'No step was to blame.';
    }
    case 'run.finished':
      return `Outcome: ${event.result.outcome}`;
    case 'stage.progressed':
      return `  ${event.text}`;
    case 'run.interrupted':
      return `Met a fault, and went back to the queue: ${oneLine(event.reason, 300)}`;
    case 'run.published':
      return `Published: ${event.url}`;
    case 'run.closed':
      return `Closed: ${event.headline}`;
    case 'pull.changed':
      return `The pull request is ${event.fate}`;
    default:
      return null;
  }
}
