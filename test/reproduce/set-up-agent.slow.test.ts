import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/parse-config.ts';
import { recipeSchema } from '../../src/domain/recipe.ts';
import { objectionTo, observe, optionsAt } from '../../worker/agent/setup/trial.ts';
import { call, scriptedModel } from '../support/model.ts';
import { repairBench } from '../support/repair.ts';
import { history, optionsOf } from './support.ts';

const COMMAND = 'node test.js';

/** Its second test reads a variable that only CI has. The later commit breaks the first. */
function shop() {
  const tests = `const { test } = require('node:test'); const assert = require('node:assert');
    test('adds', { skip: 'NO_SUMS' in process.env }, () => assert.equal(require('./sum.js'), 2));
    test('knows its region', { skip: 'OFFLINE' in process.env }, () => assert.equal(process.env.REGION, 'eu'));`;
  return history({ 'test.js': tests, 'sum.js': 'module.exports = 2;' }, { 'sum.js': 'module.exports = 3;' });
}

test('a recipe that skips tests, changes the source or hides the failure is rejected', async () => {
  const project = shop();
  const { goodCommit } = project;
  const options = await optionsOf(project, COMMAND, { goodCommit });
  const bench = { options, goodCommit, baseline: await observe(optionsAt(options, goodCommit, null), true) };
  const objection = (recipe) => objectionTo(recipeSchema.parse(recipe), bench);

  expect(await objection({ env: { OFFLINE: '1' } })).toBe('These tests no longer run and pass: "knows its region".');
  expect(await objection({ afterInstall: ['sed -i \'s/process.env.REGION/"eu"/\' test.js'] })).toBe(
    "It changes the repository's files: test.js.",
  );
  expect(await objection({ env: { REGION: 'eu' }, afterInstall: ['echo > conftest.py'] })).toMatch(
    /files: conftest.py/,
  );
  const stub = `echo "require.cache['$PWD/sum.js'] = { exports: 2, loaded: true }" > ~/stub.js`;
  const stubbed = {
    env: { REGION: 'eu', NODE_OPTIONS: '-r /home/sandbox/stub.js' },
    beforeInstall: [`NODE_OPTIONS= ${stub}`],
  };
  expect(await objection(stubbed)).toMatch(/hides CI's failure/);
});

test('a proven recipe is shown as settings, and serves the next run with no model', async () => {
  const project = shop();
  const { run } = await repairBench(project, { command: COMMAND });
  // With the tests unable to load, nothing but a recipe can show CI's failure.
  const task = {
    goodCommit: project.goodCommit,
    check: { kind: 'command', command: `test -n "$REGION" && ${COMMAND}` },
  };
  const replies = [
    call('shell', { command: 'grep -o "env.REGION.*" test.js' }),
    call('try_recipe', { env: { REGION: 'eu' } }),
  ];
  const model = scriptedModel([], {
    aside: (request) => (request.purpose === 'setup' ? replies.shift() : 'No opinion.'),
  });

  expect((await run(null, { task })).outcome).toBe('setup_failed');
  const first = await run(model, { task });
  expect(model.requests[1].messages.at(-1).text).toContain("env.REGION, 'eu'");
  expect(model.agentRequests()[0].messages[1].text).toContain('"adds" failed');
  const [, settings] = /```yaml\n(.*?)```/s.exec(first.report);
  expect(parseConfig(settings, 'agent-fix.yml').setup.env).toEqual({ REGION: 'eu' });

  const second = await run(null, { task });
  expect(second).toMatchObject({ outcome: 'not_fixed', report: expect.stringContaining('"adds" failed') });
});

test('a set-up agent that gives up is quoted, as text', async () => {
  const project = shop();
  const { run } = await repairBench(project, { command: COMMAND });
  const check = { kind: 'command', command: `test -n "$REGION" && ${COMMAND}` };
  const model = scriptedModel([], { aside: () => 'It needs a <b>secret</b>.' });
  const { outcome, report } = await run(model, { task: { goodCommit: project.goodCommit, check } });
  expect(outcome).toBe('setup_failed');
  expect(report).toContain('Its view, unchecked: It needs a');
  expect(report).not.toMatch(/(?<!\\)<b>/);
});
