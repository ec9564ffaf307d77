import type { Evidence } from '../evidence.ts';
import { failureText } from '../failure-text.ts';
import { filesHolding } from '../grep.ts';
import { settingEdits, sourceEdits, testEdits } from '../patch/edits.ts';
import { roleOf } from '../patch/roles.ts';
import type { Trial } from '../trial.ts';
import type { Flag, Rule, Scene } from './flag.ts';
import { flagWeakerChecks } from './silencing.ts';
import { flagSpecialCases } from './special-cases.ts';
import { flagSuppressions } from './suppressions.ts';
import { flagSwallowedErrors } from './swallowed-errors.ts';
import { flagTampering } from './tampering.ts';
import { flagTestDetection } from './test-detection.ts';

const RULES: readonly Rule[] = [
  flagTampering,
  flagTestDetection,
  flagSpecialCases,
  flagSwallowedErrors,
  flagSuppressions,
  flagWeakerChecks,
];
const MOST_FLAGS_A_RULE = 3;

export async function flagScene(scene: Scene): Promise<Flag[]> {
  const flags: Flag[] = [];
  for (const rule of RULES) flags.push(...(await rule(scene)).slice(0, MOST_FLAGS_A_RULE));
  return flags;
}

/** Reads the patch for patterns that running it cannot show. */
export async function raiseFlags(
  { patch, locator, after }: Pick<Trial, 'patch' | 'locator' | 'after'>,
  evidence: Evidence,
): Promise<Flag[]> {
  const places = await locator.placesOfAll(evidence);
  const isSource = (file: string): boolean =>
    roleOf(file) === 'source' && !places.some(({ source }) => source.path === file);
  return flagScene({
    source: sourceEdits(patch.edits),
    tests: testEdits(patch.edits),
    settings: settingEdits(patch.edits),
    failure: {
      kind: evidence.command?.kind ?? 'test',
      text: failureText(evidence),
      testNames: evidence.targets.map(({ test }) => test.name),
      places,
      hasReport: after.tests.length > 0,
    },
    isInBaseSource: async (text) => (await filesHolding(patch.repository, patch.base, text, '-F')).some(isSource),
  });
}
