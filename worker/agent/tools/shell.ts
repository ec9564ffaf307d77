import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { type CommandResult, SCRATCH } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { clip } from '../../../src/domain/text.ts';
import type { Workspace } from '../../replay/environment/workspace.ts';
import { triageText } from '../../replay/log/triage.ts';
import type { Tool, ToolResult } from './tool.ts';

const DEFAULT_SECONDS = 120;
const MOST_CHARACTERS = 8000;
/** A command that worked was mostly run to be read, so it gets the room that `view` has. */
const MOST_CHARACTERS_ON_SUCCESS = 14_000;

/** With no network, `npx` for a tool that is not installed would otherwise try for over a minute. */
const NO_RETRIES = { npm_config_fetch_retries: '0', PIP_RETRIES: '0', CARGO_NET_RETRY: '0' };

const input = z.object({ command: z.string(), timeout: z.number().positive().optional().describe('seconds') });
type Input = z.infer<typeof input>;

function statusOf({ exitCode, killedBy, durationMs }: CommandResult): string {
  if (killedBy === 'time') return `[timed out and killed after ${Math.round(durationMs / 1000)} s]`;
  if (killedBy !== null) return `[killed at the sandbox's limit on ${killedBy}]`;
  return `[exit ${exitCode}]`;
}

/** A failed command's cause may be anywhere in its output, so the lines that tell it are kept beside both ends. */
function shortenFailure(text: string): string {
  const { excerpt } = triageText(text);
  const ends = clip(text, MOST_CHARACTERS - excerpt.length);
  const isShown = excerpt.split('\n').every((line) => line === '…' || ends.includes(line));
  return isShown ? clip(text, MOST_CHARACTERS) : `${ends}\n[the lines that tell of the failure:]\n${excerpt}`;
}

export function createShellTool(
  workspace: Workspace,
  longestMs: number,
  likeCheck?: (step: Step) => Promise<Step>,
): Tool<Input> {
  const env = { ...workspace.environment.plan.steps.findLast((step) => step.phase === 'check')?.env, ...NO_RETRIES };
  return {
    name: 'shell',
    description: `Run a bash command in the checkout. No state or process outlasts the call. Shows ${MOST_CHARACTERS_ON_SUCCESS} characters at most.`,
    input,
    shortForm: (words: string): Input => ({ command: words }),

    async run({ command, timeout = DEFAULT_SECONDS }: Input): Promise<ToolResult> {
      const step: Step = { phase: 'check', run: command, cwd: '.', env, shell: 'bash {0}' };
      const outputFile = `${SCRATCH}/output-${randomUUID().slice(0, 8)}.txt`;
      const result = await workspace.runStep((await likeCheck?.(step)) ?? step, {
        timeoutMs: Math.min(timeout * 1000, longestMs),
        outputFile,
      });
      const text = stripVTControlCharacters(result.output).trimEnd();
      const isLongFailure = result.exitCode !== 0 && text.length > MOST_CHARACTERS;
      const shown = isLongFailure ? shortenFailure(text) : clip(text, MOST_CHARACTERS_ON_SUCCESS);
      const rest = shown === text ? '' : `[the whole output is in ${outputFile}]`;
      return {
        output: [shown, rest, statusOf(result)].filter(Boolean).join('\n'),
        details: { exitCode: result.exitCode, killedBy: result.killedBy },
      };
    },
  };
}
