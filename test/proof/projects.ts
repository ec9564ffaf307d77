import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { prove } from '../../worker/proof/prove.ts';
import { environmentOf } from '../support/environment.ts';
import { makeProject, patchOf } from '../support/folders.ts';

/** Sets a project up once. An edit is a file's new text, null to delete it, or a pair `[old, new]` to replace. */
export function projectOf(files, command, config = DEFAULT_CONFIG) {
  const project = makeProject(files);
  let environment;
  const open = () => {
    environment ??= environmentOf(project, { command, config });
    return environment;
  };
  function patch(edits) {
    const texts = Object.entries(edits).map(([path, edit]) => {
      if (Array.isArray(edit) && !files[path].includes(edit[0])) throw new Error(`${path} has no ${edit[0]}`);
      return [path, Array.isArray(edit) ? files[path].replace(edit[0], () => edit[1]) : edit];
    });
    return patchOf(project.folder, Object.fromEntries(texts));
  }
  return {
    open,
    prove: async (edits, options) =>
      prove({
        environment: await open(),
        patch: typeof edits === 'string' ? edits : patch(edits),
        timeoutMs: 120_000,
        protectedPaths: [],
        patchLines: 1000,
        ...options,
      }),
  };
}

export function nodeTests(...tests) {
  const head = `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst lib = require('../lib.js');\n`;
  return head + tests.map(([title, body]) => `\ntest('${title}', () => {\n  ${body};\n});\n`).join('');
}

export const LIB = `function clamp(value, low, high) {
  if (value < low) return low;
  if (value > high) return low;
  return value;
}

function double(value) {
  return value * 2;
}

module.exports = { clamp, double };
`;
export const FIX = ['high) return low', 'high) return high'];
export const RAISES = ['raises', 'assert.strictEqual(lib.clamp(1, 2, 5), 2)'];
export const LOWERS = ['lowers', 'assert.strictEqual(lib.clamp(9, 2, 5), 5)'];
export const DOUBLES = ['doubles', 'assert.strictEqual(lib.double(4), 8)'];
export const TESTS = 'test/lib.test.js';
export const NODE_TEST = `node ${TESTS}`;
