import type { Ecosystem } from './ecosystem.ts';

/** Where a folder holds several projects, the earlier ecosystem gives the test command. */
export const ECOSYSTEMS: readonly Ecosystem[] = [];
