import { eventsOf, type TraceEvent } from '../../src/domain/events.ts';
import type { Task } from '../../src/domain/task.ts';
import { plural } from '../../src/domain/text.ts';
import { attemptsOf, turnsOf } from '../../src/runs/attempts.ts';
import type { Workspace } from '../replay/environment/workspace.ts';
import { conversationAt } from './conversation.ts';
import { instructionsFor, openingTag, quoteInstructions, readInstructions } from './instructions.ts';
import type { AgentRun } from './run.ts';
import type { Tool, ToolResult } from './tools/tool.ts';

// What the run adds to a tool, which itself knows nothing of tasks or traces.

const CONFLICT_MARKER = /^(<{7}|>{7}) [0-9a-f]{40}/m;

/** An edit has failed when the check or the proof is still red after it. */
function failedEdits(events: readonly TraceEvent[]): number {
  const turns = turnsOf(events);
  const stillRed = turns.flatMap(({ checkpoint, calls }, index) => {
    const edited = calls.some(({ called }) => called.tool === 'edit');
    const files = turns[index + 1]?.checkpoint.patch ?? (edited ? 'the latest edit' : checkpoint.patch);
    return calls.some(({ returned }) => returned?.details?.passed === false) ? [files] : [];
  });
  return new Set(stillRed.filter((files) => files !== turns[0]?.checkpoint.patch)).size;
}

export function afterFailedEdits(tool: Tool, count: number, { trace }: Pick<AgentRun, 'trace'>): Tool {
  const condition = `only after ${plural(count, 'failed edit')}`;
  return {
    ...tool,
    description: `${tool.description} Works ${condition}.`,
    run: async (input) =>
      failedEdits(trace.events) >= count
        ? tool.run(input)
        : { output: `${tool.name} works ${condition}. Try a fix first.` },
  };
}

/** Shows the rules for a file the first time that the agent opens or edits one that they apply to. */
export function withInstructions(
  tool: Tool,
  { repository, task, trace }: Pick<AgentRun, 'repository' | 'task' | 'trace'>,
): Tool {
  return {
    ...tool,
    async run(input: unknown): Promise<ToolResult> {
      const result = await tool.run(input);
      const path = result.details?.path;
      if (typeof path !== 'string') return result;
      const conversation = conversationAt(trace.events);
      const unseen = (await readInstructions(repository, task)).filter(
        (each) => each.appliesTo && !conversation.some(({ text }) => text.includes(openingTag(each))),
      );
      const quoted = quoteInstructions(instructionsFor(unseen, [path]));
      return quoted ? { ...result, output: `${quoted}\n${result.output}` } : result;
    },
  };
}

/** Conflict markers in a file that no test reads would pass the proof. */
export function onceResolved(submit: Tool, { repository, task }: AgentRun, workspace: Workspace): Tool {
  return {
    ...submit,
    async run(input: unknown): Promise<ToolResult> {
      for (const file of task.revision?.conflicts ?? []) {
        const text = await repository.readFile(await workspace.snapshot(), file);
        if (CONFLICT_MARKER.test(text ?? '')) return { failed: true, output: `${file} still has conflict markers.` };
      }
      return submit.run(input);
    },
  };
}

export function isAsked({ revision, guidance, rerun, issue, background }: Task): boolean {
  return Boolean(revision?.request || guidance || rerun?.guidance || (issue && background?.pullRequest));
}

/** Stopping with words, without having tried anything, answers a revision's request. A second attempt would add nothing. */
export function answeringByStopping(giveUp: Tool, { task, trace, repository }: AgentRun, workspace: Workspace): Tool {
  async function isUntouched(): Promise<boolean> {
    const start = await repository.applyPatch(task.commit, task.rerun?.patch ?? '');
    const proofs = eventsOf(attemptsOf(trace.events).at(-1)?.events ?? [], 'proof.finished');
    return proofs.length === 0 && 'tree' in start && start.tree === (await workspace.snapshot());
  }

  return {
    ...giveUp,
    async run(input: unknown): Promise<ToolResult> {
      const result = await giveUp.run(input);
      const answers = result.stop && task.revision?.request && task.requested && (await isUntouched());
      return answers ? { ...result, stop: { ending: 'answered', reason: result.stop?.reason ?? '' } } : result;
    },
  };
}
