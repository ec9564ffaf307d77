import { roleOf } from '../../languages/file-roles.ts';
import type { Evidence } from '../evidence.ts';
import { failureText, isStatic } from '../failure-text.ts';
import { filesHolding } from '../grep.ts';
import { settingEdits, sourceEdits, testEdits } from '../patch/edits.ts';
import type { Trial } from '../trial.ts';
import type { Flag, FlagInput, Rule } from './flag.ts';
import { flagSpecialCases } from './special-cases.ts';
import { flagSuppressions } from './suppressions.ts';
import { flagSwallowedErrors } from './swallowed-errors.ts';
import { flagTampering } from './tampering.ts';
import { flagTestDetection } from './test-detection.ts';
import { flagWeakerChecks } from './weaker-checks.ts';

const RULES: readonly Rule[] = [
  flagTampering,
  flagTestDetection,
  flagSpecialCases,
  flagSwallowedErrors,
  flagSuppressions,
  flagWeakerChecks,
];
const MOST_FLAGS_A_RULE = 3;

export async function flagsIn(input: FlagInput): Promise<Flag[]> {
  const flags: Flag[] = [];
  for (const rule of RULES) flags.push(...(await rule(input)).slice(0, MOST_FLAGS_A_RULE));
  return flags;
}

/** Reads the patch for patterns that running it cannot show. */
export async function raiseFlags(
  { patch, locator, after }: Pick<Trial, 'patch' | 'locator' | 'after'>,
  evidence: Evidence,
): Promise<Flag[]> {
  const found = await locator.placesOfAll(evidence);
  const kind = evidence.command?.kind ?? 'test';
  // Where the failure does not say which test it came from, it may be any.
  const isUnplaced = found.length === 0 && !isStatic(kind);
  const places = isUnplaced ? await locator.everyTestFile(patch.base) : found;
  const text = failureText(evidence);
  const isSource = (file: string): boolean =>
    roleOf(file) === 'source' && !places.some(({ source }) => source.path === file);
  return flagsIn({
    // To a linter, documents are source too.
    source: [...sourceEdits(patch.edits), ...patch.edits.filter(({ role }) => role === 'docs' && isStatic(kind))],
    tests: testEdits(patch.edits),
    settings: settingEdits(patch.edits),
    failure: {
      kind,
      text,
      testNames: evidence.targets.map(({ test }) => test.name),
      places,
      samples: isStatic(kind) ? '' : await locator.samplesOf(patch.base, isUnplaced ? undefined : places),
      hasReport: after.tests.length > 0,
    },
    isInBaseSource: async (value) => (await filesHolding(patch.repository, patch.base, value, '-F')).some(isSource),
  });
}
