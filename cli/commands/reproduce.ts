import type { Command } from 'commander';
import type { Reproduction } from '../../src/domain/reproduction.ts';
import { prepareEnvironment } from '../../worker/replay/environment/prepare.ts';
import { SetupFailure } from '../../worker/replay/environment/workspace.ts';
import { reproduce, setupFailed } from '../../worker/replay/reproduce/reproduce.ts';
import { addCheckOptions, type CheckOptions, openLocalTask } from '../check-options.ts';
import { finish, type OutputOptions, progress } from '../output.ts';
import { openDriver } from '../settings/sandbox.ts';

type Options = CheckOptions & OutputOptions;

const STAGES = { reproduce: 'Running the check', evidence: 'Gathering evidence', bisect: 'Bisecting' };

async function reproduceLocally(options: Options): Promise<Reproduction> {
  const { task, repository, config, limits } = await openLocalTask(options);
  const driver = await openDriver();
  const environment = await prepareEnvironment({ driver, repository, task, config, onProgress: progress });
  try {
    const { reproduction } = await reproduce({
      environment,
      task,
      timeoutMs: limits.commandSeconds * 1000,
      evidence: config.agent.evidence,
      onStage: (stage) => progress(STAGES[stage]),
    });
    return reproduction;
  } finally {
    await environment.dispose();
  }
}

function describe({ outcome, summary, culprit, evidence }: Reproduction, bisected: boolean): string {
  const verdict = `${outcome}: ${summary}`;
  const history = bisected && outcome === 'reproduced' ? `\nFirst bad commit: ${culprit ?? 'not found'}` : '';
  return `${evidence.replace(summary, '').trim()}\n\n${verdict}${history}`.trim();
}

export function define(command: Command): void {
  addCheckOptions(command)
    .option('--json', 'print one JSON document')
    .action(async (options: Options) => {
      const reproduction = await reproduceLocally(options).catch((error: unknown) => {
        if (error instanceof SetupFailure) return setupFailed(error);
        throw error;
      });
      const text = describe(reproduction, options.good !== undefined);
      finish(options, { json: reproduction, text, ok: reproduction.outcome === 'reproduced' });
    });
}
