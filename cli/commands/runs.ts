import type { Command } from 'commander';
import { defineBundleCommands } from './runs/bundles.ts';
import { defineCompare } from './runs/compare.ts';
import { defineDiagnose } from './runs/diagnose.ts';
import { defineListCommands } from './runs/list.ts';
import { defineReplay } from './runs/replay.ts';
import { defineRerun } from './runs/rerun.ts';
import { defineShow } from './runs/show.ts';

export function define(runs: Command): void {
  const definers = [
    defineListCommands,
    defineShow,
    defineDiagnose,
    defineRerun,
    defineCompare,
    defineReplay,
    defineBundleCommands,
  ];
  for (const defineCommands of definers) defineCommands(runs);
}
