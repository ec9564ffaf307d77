import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { decodeText } from '../../src/domain/encoding.ts';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import { addCheckOptions, type CheckOptions, openLocalTask } from '../check-options.ts';
import { addRunOptions, type RunOptions, repairAndReport } from '../local-run.ts';

const LARGEST_ISSUE_BYTES = 8 * 2 ** 20;

interface RepairOptions extends CheckOptions, RunOptions {
  issue?: string;
}

async function readIssue(file: string): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: LARGEST_ISSUE_BYTES })).catch((error: unknown) => {
    throw new UsageError(
      `The issue cannot be read: ${messageOf(error)}`,
      'Give --issue a text file with the bug report.',
    );
  });
  if (bytes.length > LARGEST_ISSUE_BYTES) {
    throw new UsageError(
      `${file} is larger than ${LARGEST_ISSUE_BYTES / 2 ** 20} MiB.`,
      'Shorten it; `agent-fix triage` finds the cause in a long log.',
    );
  }
  const text = decodeText(bytes).replaceAll('\r\n', '\n').trim();
  if (text === '') throw new UsageError(`${file} is empty.`, 'Describe the bug in it: what you did, expected and saw.');
  return text;
}

export function define(command: Command): void {
  addCheckOptions(command).option('--issue <file>', 'a bug report; without it, the check must fail');
  addRunOptions(command).action(async (options: RepairOptions) => {
    const issue = options.issue === undefined ? undefined : await readIssue(options.issue);
    const local = await openLocalTask(options);
    const task = { ...local.task, issue, localPath: local.folder };
    await repairAndReport({ ...local, task }, options);
  });
}
