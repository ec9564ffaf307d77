import type { z } from 'zod';
import type { AttemptEnding } from '../../../src/domain/events.ts';

/** Why a conversation is over. After `researched`, the attempt goes on to write the patch. */
export interface Stop {
  ending: AttemptEnding | 'researched';
  reason: string;
}

export interface ToolResult {
  /** What the model reads. The loop cuts what is too long. */
  output: string;
  /** The call was wrong or the tool broke. A command that exits non-zero is not a failure of the tool. */
  failed?: boolean;
  /** Goes to the trace only. */
  details?: Record<string, unknown>;
  stop?: Stop;
}

/** Something the agent can call. What `run` throws goes back to the model as a failed result. */
export interface Tool<Input = unknown> {
  readonly name: string;
  /** Sent with every model call, so each word has to earn its place. */
  readonly description: string;
  readonly input: z.ZodType<Input>;
  run(input: Input): Promise<ToolResult>;
  /** Turns the words after the tool's name into its input, for a person at `--model human`. */
  shortForm?(words: string): unknown;
  /** JSON that belongs in a checkpoint, such as breakpoints. */
  saveState?(): unknown;
  restoreState?(state: unknown): void;
  close?(): Promise<void>;
}
