import { beforeAll, expect, test } from 'vitest';
import { call, scriptedModel } from '../support/model.ts';
import { FIX, meanProject, repairBench, SUBMIT } from '../support/repair.ts';

let bench;
beforeAll(async () => {
  bench = await repairBench(meanProject());
});

test('no new file is dropped: the agent is asked once about those that may be scratch work', async () => {
  const files = ['changelog.d/1.bugfix.md', 'docs/notes.md', 'migrations/0001.sql', 'repro.py'];
  const write = call('shell', { command: `mkdir changelog.d docs migrations; echo 1 | tee ${files.join(' ')}` });
  const { outputs, patch, verdict } = await bench.run(scriptedModel([[write, FIX, SUBMIT], SUBMIT]));
  expect(outputs[2]).toMatch(/scratch work:\n\nrepro.py\n\nSubmit again/);
  expect(verdict).toBe('verified');
  expect(files.filter((file) => !patch.includes(`+++ b/${file}`))).toEqual([]);
});

test("the agent can answer the challenger's wrong test, and only a fresh context can agree", async () => {
  const code =
    'import unittest\nfrom stats import mean\nclass More(unittest.TestCase):\n  def test_more(self):\n    self.assertEqual(mean([1, 4]), 3)\n';
  const rulings = ['right', 'wrong'];
  let question;
  const aside = ({ tools, messages }) => {
    if (tools[0].name !== 'rule') return call('write_tests', { code });
    question = messages[0].text;
    return call('rule', { tests_are: rulings.shift(), reason: 'The mean of 1 and 4 is 2.5.' });
  };
  const repairWith = () =>
    bench.run(
      scriptedModel([[FIX, call('submit', { title: 'Divide exactly' })], call('submit', { dispute: 'It is 2.5.' })], {
        aside,
      }),
      {
        agent: { challenger: true },
      },
    );
  const upheld = await repairWith();
  expect(upheld.outputs[1]).toMatch(/review.*test_more.*2.5 != 3.*`dispute`/s);
  expect(upheld.verdict).toBe('review');
  expect(question).toMatch(/<patch>.*stats\.py.*does not pass without it either.*2\.5 != 3/s);
  expect(await repairWith()).toMatchObject({
    verdict: 'verified',
    title: 'Divide exactly',
    report: expect.stringMatching(/set aside: The mean of 1 and 4/),
  });
});
