import type { Gatherer } from './gatherer.ts';
import { coverage } from './gatherers/coverage.ts';
import { failureOutput } from './gatherers/failure-output.ts';
import { hang } from './gatherers/hang.ts';
import { intermittent } from './gatherers/intermittent.ts';
import { raceDetector } from './gatherers/race-detector.ts';
import { sanitizer } from './gatherers/sanitizer.ts';
import { suspectSource } from './gatherers/suspect-source.ts';
import { testNames } from './gatherers/test-names.ts';
import { testSource } from './gatherers/test-source.ts';
import { values } from './gatherers/values.ts';

/** In the order in which they run and are shown. Each sees the leads of those before it. */
export const GATHERERS: readonly Gatherer[] = [
  failureOutput,
  testSource,
  intermittent,
  hang,
  raceDetector,
  coverage,
  values,
  sanitizer,
  testNames,
  suspectSource,
];
