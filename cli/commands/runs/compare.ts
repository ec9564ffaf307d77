import type { Command } from 'commander';
import { lastEvent } from '../../../src/domain/events.ts';
import { plural } from '../../../src/domain/text.ts';
import { costOf } from '../../../src/domain/usage.ts';
import { usageOf } from '../../../src/runs/trace.ts';
import { type Divergence, divergenceOf } from '../../../worker/agent/diagnosis/compare.ts';
import { finish, type OutputOptions } from '../../output.ts';
import { openRunStore } from '../../settings/store.ts';
import { findRun } from './find.ts';

export function describeDivergence({ a, b }: Divergence, names: readonly [string, string]): string {
  return [a, b]
    .map(({ eventId, observed }, index) => `  ${names[index]} at ${eventId ?? 'its end'}: ${observed}`)
    .join('\n');
}

export function defineCompare(runs: Command): void {
  runs
    .command('compare <a> <b>')
    .description('show where two runs part, and their patches, verdicts and costs')
    .option('--json', 'print one JSON document')
    .action(async (first: string, second: string, options: OutputOptions) => {
      const store = openRunStore();
      const pair = [await findRun(store, first), await findRun(store, second)] as const;
      const divergence = divergenceOf(...pair);
      const sides = pair.map(({ runId, events }) => {
        const { outcome = null, verdict = null, patch = '' } = lastEvent(events, 'run.finished')?.result ?? {};
        return { runId, outcome, verdict, patch, usage: usageOf(events) };
      });
      const [a, b] = sides;
      const described = sides.map(({ runId, outcome, verdict, patch, usage }, index) => {
        const cost = `${plural(usage.modelCalls, 'model call')}, ${costOf(usage)}`;
        return `${'AB'[index]}: ${runId}\n${outcome ?? 'unfinished'}, verdict ${verdict ?? 'none'}, ${cost}\n${patch || 'No patch.\n'}`;
      });
      const parting = divergence
        ? `They part here:\n${describeDivergence(divergence, ['A', 'B'])}`
        : 'They do not diverge.';
      finish(options, {
        json: { divergence, samePatch: a?.patch === b?.patch, a, b },
        text: [...described, parting].join('\n'),
        ok: true,
      });
    });
}
