import type { Command } from 'commander';
import { ChannelUnavailableError } from '../../sandbox/errors.ts';
import type { Reproduction } from '../../src/domain/reproduction.ts';
import { openControl } from '../../worker/replay/control/control.ts';
import { recipeFor, setUpJob } from '../../worker/replay/control/set-up.ts';
import { SetupFailure } from '../../worker/replay/environment/workspace.ts';
import { withOrigin } from '../../worker/replay/reproduce/origin.ts';
import { reproduce, setupFailed } from '../../worker/replay/reproduce/reproduce.ts';
import { addCheckOptions, type CheckOptions, openLocalTask } from '../check-options.ts';
import { finish, type OutputOptions, progress } from '../output.ts';
import { localReplayOptions } from '../replay-options.ts';

type Options = CheckOptions & OutputOptions;

const STAGES = {
  reproduce: 'Running the check',
  control: 'Comparing with an earlier commit',
  evidence: 'Gathering evidence',
  bisect: 'Bisecting',
};

async function reproduceLocally(given: Options): Promise<Reproduction> {
  const local = await openLocalTask(given);
  const options = await localReplayOptions(local);
  const environment = await setUpJob(options);
  try {
    const { reproduction, origin } = await reproduce({
      environment,
      task: local.task,
      control: await openControl(options, environment),
      timeoutMs: options.timeoutMs,
      evidence: local.config.agent.evidence,
      onStage: (stage) => progress(STAGES[stage]),
    });
    return { ...withOrigin(reproduction, await origin), recipe: (await recipeFor(options)) ?? undefined };
  } finally {
    await environment.dispose();
  }
}

function describe(
  { outcome, summary, culprit, drift, evidence, differences = [] }: Reproduction,
  bisected: boolean,
): string {
  const verdict = `${outcome}: ${summary}`;
  const history = bisected && outcome === 'reproduced' && !drift ? `\nFirst bad commit: ${culprit ?? 'not found'}` : '';
  const differing = differences.length > 0 ? ['Differences from CI:', ...differences].join('\n  ') : '';
  return [evidence.replace(summary, '').trim(), differing, verdict + history].filter(Boolean).join('\n\n');
}

export function define(command: Command): void {
  addCheckOptions(command)
    .option('--json', 'print one JSON document')
    .action(async (options: Options) => {
      const reproduction = await reproduceLocally(options).catch((error: unknown) => {
        if (error instanceof SetupFailure) return setupFailed(error);
        if (error instanceof ChannelUnavailableError) return setupFailed(new SetupFailure(error.message, '', ''));
        throw error;
      });
      const text = describe(reproduction, options.good !== undefined);
      finish(options, { json: reproduction, text, ok: reproduction.outcome === 'reproduced' });
    });
}
