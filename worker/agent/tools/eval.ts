import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { type CheckRun, failuresOf, neededRegistries } from '../../../src/domain/check-run.ts';
import { clip, listSome } from '../../../src/domain/text.ts';
import { runCheck } from '../../observe/runners/run-check.ts';
import type { Workspace } from '../../replay/environment/workspace.ts';
import { triageText } from '../../replay/log/triage.ts';
import type { Tool, ToolResult } from './tool.ts';

const DETAILED_FAILURES = 4;
const MOST_CHARACTERS = 6000;

const input = z.object({});

function describe(run: CheckRun, baseline: CheckRun): string {
  const failures = failuresOf(run);
  const passed = run.tests.filter((test) => test.status === 'passed').length;
  const counts = run.tests.length > 0 ? `: ${passed} passed, ${failures.length} failed` : '';
  const heading = `$ ${run.command}\n${run.timedOut ? 'timed out' : `exit ${run.exitCode}`}${counts}`;
  if (run.exitCode === 0 && failures.length === 0) return heading;
  if (failures.every((test) => !test.message)) {
    const output = triageText(run.output).excerpt || stripVTControlCharacters(run.output);
    return `${heading}\n${clip(output, MOST_CHARACTERS)}`;
  }
  const failedBefore = new Set(failuresOf(baseline).map((test) => test.id));
  const newFirst = failures.toSorted((a, b) => Number(failedBefore.has(a.id)) - Number(failedBefore.has(b.id)));
  const detailed = newFirst.slice(0, DETAILED_FAILURES).map((test, _index, shown) => {
    const message = clip(stripVTControlCharacters(test.message ?? ''), MOST_CHARACTERS / shown.length);
    return `FAILED ${test.name}${failedBefore.has(test.id) ? ' (also before your changes)' : ''}\n${message}`;
  });
  const others = newFirst.slice(DETAILED_FAILURES).map((test) => test.name);
  return [heading, ...detailed, ...(others.length > 0 ? [`Also failed: ${listSome(others, 15)}`] : [])].join('\n\n');
}

/** Formatters and hooks rewrite files as they check them. */
async function describeRewrites(workspace: Workspace, before: string): Promise<string> {
  const changes = await workspace.environment.repository.changes(before, await workspace.snapshot());
  const paths = changes.map(({ path }) => path);
  return paths.length > 0 ? `\n\nThe check changed these files, which stay changed: ${listSome(paths)}` : '';
}

export function createEvalTool(
  workspace: Workspace,
  baseline: CheckRun,
  timeoutMs: number,
  evidenceFor?: (run: CheckRun) => Promise<string>,
): Tool<unknown> {
  return {
    name: 'eval',
    description: "Build, run the project's whole check, and show what fails.",
    input,

    async run(): Promise<ToolResult> {
      const before = await workspace.snapshot();
      const run = await runCheck(workspace, { timeoutMs, registries: neededRegistries(baseline) });
      const evidence = await evidenceFor?.(run).catch(() => '');
      const shown = evidence ? `\n\n<evidence note="on your new test; it may mislead">\n${evidence}\n</evidence>` : '';
      return {
        output: describe(run, baseline) + (await describeRewrites(workspace, before)) + shown,
        details: { passed: run.exitCode === 0 && failuresOf(run).length === 0 },
      };
    },
  };
}
