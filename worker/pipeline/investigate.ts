import { setTimeout as sleep } from 'node:timers/promises';
import type { Recipe } from '../../src/domain/recipe.ts';
import { crashFrames } from '../languages/stack-frames.ts';
import { type ControlOptions, openControl } from '../replay/control/control.ts';
import { recipeFor, setUpJob } from '../replay/control/set-up.ts';
import { type Origin, withOrigin } from '../replay/reproduce/origin.ts';

import { reproduce } from '../replay/reproduce/reproduce.ts';
import { type Investigation, type Run, replayOptionsOf } from './run.ts';

/** How long bisection may hold up the model's first turn, and a proven fix. */
const PATIENCE_MS = { beforeModel: 5000, afterFix: 20_000 };

export interface OpenInvestigation extends Investigation {
  /** Puts what bisection has found into the trace. With a fix in hand, it does not wait long for that. */
  conclude(isFixed: boolean): Promise<void>;
  /** Stops what is still running, and removes what was made for this run alone. */
  close(): Promise<void>;
}

function within<Value>(milliseconds: number, work: Promise<Value>): Promise<Value | undefined> {
  return Promise.race([work, sleep(milliseconds, undefined, { ref: false })]);
}

/** Sets the job up and reproduces its failure. Bisection goes on beside whatever comes next. */
export async function investigate(run: Run, given?: Recipe): Promise<OpenInvestigation> {
  const { trace, task } = run;
  const scope = new AbortController();
  const base = { ...replayOptionsOf(run), signal: AbortSignal.any([run.signal, scope.signal]) };
  const recipe = given ?? (await recipeFor(base));
  const options: ControlOptions = { ...base, recipe };
  await trace.append({ type: 'stage.started', stage: 'setup' });
  const environment = await setUpJob(options);
  let bisection: Promise<unknown> = Promise.resolve();

  async function close(): Promise<void> {
    scope.abort(new Error('The investigation is over'));
    await bisection;
    await environment.dispose();
  }

  try {
    await trace.append({ type: 'setup.finished', plan: environment.plan, cached: environment.cached });
    let fullEvidence = '';
    const control = await openControl(options, environment);
    const found = await reproduce({
      environment,
      task,
      control,
      timeoutMs: options.timeoutMs,
      evidence: run.config.agent.evidence,
      keepFull: (text) => {
        fullEvidence = text;
      },
      onStage: async (stage) => void (await trace.append({ type: 'stage.started', stage })),
    });
    // The origin is a help and no precondition, so a fault in finding it costs nothing else.
    const origin = found.origin.catch((): Origin => ({ culprit: null }));
    bisection = origin;
    const known = { ...found.reproduction, ...(recipe && { recipe }) };
    // Where the code has not changed, the release to blame is all that the model has to go on.
    const early = await (task.goodCommit === task.commit ? origin : within(PATIENCE_MS.beforeModel, origin));
    const reproduction = early ? withOrigin(known, early) : known;
    await trace.append({ type: 'reproduction.finished', reproduction });
    const frames = crashFrames(task.issue ?? reproduction.evidence, await run.repository.listFiles(task.commit));

    async function conclude(isFixed: boolean): Promise<void> {
      const late = early ? undefined : await (isFixed ? within(PATIENCE_MS.afterFix, origin) : origin);
      if (!late?.culprit && !late?.drift) return;
      await trace.append({ type: 'reproduction.finished', reproduction: withOrigin(known, late) });
    }

    const baseline = found.run;
    return { ...run, recipe, control, environment, reproduction, baseline, frames, fullEvidence, conclude, close };
  } catch (error) {
    await close();
    throw error;
  }
}
