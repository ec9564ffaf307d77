import { c } from './c.ts';
import type { Ecosystem } from './ecosystem.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { node } from './node/node.ts';
import { python } from './python/python.ts';
import { rust } from './rust.ts';

/** Where a folder holds several projects, the earlier ecosystem gives the test command. */
export const ECOSYSTEMS: readonly Ecosystem[] = [go, java, node, python, rust, c];
