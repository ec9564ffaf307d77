import { stringify } from 'yaml';
import { lastEvent, type TraceEvent } from '../../src/domain/events.ts';
import { codeBlock } from '../../src/domain/markdown.ts';
import type { Recipe } from '../../src/domain/recipe.ts';
import { describeDrift } from '../replay/drift/find-drift.ts';
import { bullets, folded, paragraphs, prose, section } from './parts.ts';

/** The lines of `.github/agent-fix.yml` that have the recipe's effect. */
export function settingsFor(recipe: Recipe): string {
  const used = Object.entries(recipe).filter(([, value]) => Object.keys(value).length > 0);
  return stringify({ setup: Object.fromEntries(used) }, { lineWidth: 0 });
}

export function renderRecipe(recipe: Recipe): string {
  return paragraphs(
    'The job does not run here as it is written, so a model added the following. With it, the job passed at the last green commit. It is reused on this worker; to keep it, add it to `.github/agent-fix.yml`:',
    codeBlock(settingsFor(recipe), 'yaml'),
  );
}

/** What the reader should know about the place where the failure was reproduced. */
export function renderEnvironment(events: readonly TraceEvent[], withDrift: boolean): string {
  const { recipe, drift, setAside = [] } = lastEvent(events, 'reproduction.finished')?.reproduction ?? {};
  return paragraphs(
    withDrift && drift && section('Dependency drift', prose(describeDrift(drift))),
    recipe && section('Set-up', renderRecipe(recipe)),
    folded("Tests that fail here and are no part of CI's failure", bullets(setAside)),
  );
}
