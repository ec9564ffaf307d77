import { beforeAll, expect, test } from 'vitest';
import { eventsOf, lastEvent } from '../../src/domain/events.ts';
import { agentAttemptsOf } from '../../src/runs/attempts.ts';
import { divergenceOf } from '../../worker/agent/diagnosis/compare.ts';
import { commitFiles } from '../support/folders.ts';
import { call, scriptedModel } from '../support/model.ts';
import { ADD_TEST, FIX, meanProject, repairBench, SUBMIT, WRONG_FIX } from '../support/repair.ts';

const GIVE_UP = call('give_up', { reason: 'It still fails.' });
const project = meanProject();
let bench;
beforeAll(async () => {
  bench = await repairBench(project);
});

/** Blames the step whose text holds `words`, and quotes `quote` from it. */
function blaming(words, quote = words) {
  return ({ messages: [{ text }] }) => {
    const step = [...text.matchAll(/<step id="(\w+)">([\s\S]*?)<\/step>/g)].find((match) =>
      match[2].includes(words),
    )?.[1];
    const explanation = { explanation: 'It changed the numerator.', correction: 'Look at the division.' };
    return call('answer', {
      step: step ?? null,
      mistake_shown: Boolean(step),
      evidence: [{ step, quote }],
      ...explanation,
    });
  };
}

test('a run that goes wrong early is blamed there, and verified from that checkpoint without repeating a call', async () => {
  const note = call('shell', { command: 'echo "# Averages." >> stats.py' });
  const doomed = [note, WRONG_FIX, call('eval'), call('listdir'), GIVE_UP];
  const model = scriptedModel([...doomed, [FIX, SUBMIT]], { aside: blaming('max(values)') });
  const result = await bench.run(model, { limits: { attempts: 2 } });

  expect(result.verdict).toBe('verified');
  expect(result.patch).toContain('# Averages.');
  expect(result.patch).not.toContain('max(values)');
  const [, wrongTurn] = eventsOf(result.events, 'model.replied');
  expect(lastEvent(result.events, 'diagnosis.finished').diagnosis.cause.eventId).toBe(wrongTurn.id);
  const requests = model.agentRequests();
  expect(requests).toHaveLength(doomed.length + 1);
  expect(requests.at(-1).messages.slice(0, -1)).toEqual(requests[1].messages);
  expect(requests.at(-1).messages.at(-1).text).toContain('Look at the division.');
  expect(agentAttemptsOf(result.events)[1].started.parentId).toBe(wrongTurn.parentId);
});

test('with only invented evidence no step is blamed, and a second attempt researches from a clean start', async () => {
  const main = scriptedModel([WRONG_FIX, GIVE_UP, [FIX, SUBMIT]], { aside: blaming('max(values)', 'never said') });
  const views = [call('view', { path: 'stats.py' }), call('view', { path: 'test_stats.py' })];
  const conclude = ({ messages }) =>
    call('remember', {
      hypotheses: ['The division floors.'],
      drop: [/^\[(e\d+)\]/.exec(messages.at(-1).text)[1]],
      done: true,
    });
  const research = scriptedModel([views, conclude], { name: 'cheap' });
  const result = await bench.run(main, { research, limits: { attempts: 2 } });

  expect(result.verdict).toBe('verified');
  expect(result.patch).not.toContain('max(values)');
  expect(lastEvent(result.events, 'diagnosis.finished').diagnosis.cause).toBeNull();
  expect(research.requests[0].tools.map(({ name }) => name)).not.toContain('edit');
  const { messages } = main.agentRequests().at(-1);
  expect(messages).toHaveLength(2);
  expect(messages[1].text).toMatch(/hypothesis: The division floors.[\s\S]*1\|def mean/);
  expect(messages[1].text).not.toContain('1|import unittest');
});

test('by setting, all attempts finish, the smallest patch wins, and one tree is proven once', async () => {
  const wordy = call('edit', {
    path: 'stats.py',
    old: 'return sum(values) //',
    new: 'total = sum(values)\n    return total /',
  });
  const model = scriptedModel([
    [wordy, SUBMIT],
    [FIX, SUBMIT],
    [wordy, SUBMIT],
  ]);
  const result = await bench.run(model, { agent: { choose: 'smallest' }, limits: { attempts: 3 } });
  expect(result.patch).not.toContain('total');
  expect(agentAttemptsOf(result.events)).toHaveLength(3);
  expect(eventsOf(result.events, 'proof.finished')).toHaveLength(2);
});

test("a reviewer's rerun builds on the pull request and answers the three questions", async () => {
  const first = await bench.run(scriptedModel([[FIX, SUBMIT]]));
  const document = call('edit', {
    path: 'stats.py',
    old: 'values):\n',
    new: 'values):\n    """The arithmetic mean."""\n',
  });
  const model = scriptedModel([[call('shell', { command: 'git diff' }), document, SUBMIT]]);
  const rerun = { runId: first.runId, guidance: 'Add a docstring.', patch: first.patch };
  const second = await bench.run(model, { task: { rerun } });

  expect(second.outputs[0]).toContain('+    return sum(values) / len(values)');
  expect(second.patch).toMatch(/arithmetic mean[\s\S]*sum\(values\) \/ len/);
  expect(model.requests[0].messages[0].text).toContain('Add a docstring.');
  expect(model.agentRequests()[0].messages.map(({ role }) => role)).toEqual([
    'system',
    'user',
    'assistant',
    'tool',
    'tool',
    'user',
  ]);
  expect(second.summary).toMatch(
    /What failed.*docstring.*\n.*Where it started.*\n.*What changed.*`stats.py` \(\+1 −0\)/,
  );
  expect(divergenceOf(first, second).b.observed).toContain('git diff');
});

test('a like incident in the same repository is offered as a hint, and not in another', async () => {
  await bench.run(scriptedModel([[FIX, call('submit', { title: 'Stop flooring the mean' })]]), {
    task: { repository: 'example/hinted' },
  });
  const [same, other] = [scriptedModel([]), scriptedModel([])];
  await bench.run(same, { task: { repository: 'example/hinted' } });
  await bench.run(other, { task: { repository: 'example/other' } });
  expect(same.requests[0].messages[1].text).toContain('Stop flooring the mean');
  expect(other.requests[0].messages[1].text).not.toContain('Stop flooring the mean');
});

test("for a report, the first eval in which the agent's own test fails gives the evidence on it", async () => {
  const green = await repairBench(meanProject({ red: false }));
  const model = scriptedModel([call('eval'), [ADD_TEST, call('eval')], call('eval'), [FIX, SUBMIT]]);
  const { outputs, verdict } = await green.run(model, { task: { issue: 'mean floors' }, agent: { evidence: true } });
  const withEvidence = outputs.filter((output) => output.includes('<evidence'));
  expect(withEvidence).toEqual([outputs[2]]);
  expect(outputs[2]).toMatch(/def test_fraction.*values ?= ?\[1, 2\]/s);
  expect(verdict).toBe('verified');
});

test('an agent that says why the work it undoes was a mistake is not sent back, and gets a draft', async () => {
  const broken = meanProject({ files: { 'stats.py': 'def mean(values):\n    return sum(values) / len(values)\n' } });
  const commit = commitFiles(broken.folder, {
    'stats.py': 'def mean(values):\n    return sum(values) // len(values)\n',
  });
  const undone = await repairBench({ ...broken, commit });
  const model = scriptedModel([[FIX, call('submit', { undoes: 'It was a slip of the finger.' })]]);
  const result = await undone.run(model, { task: { changeBase: broken.commit } });
  expect(result).toMatchObject({ verdict: 'review', usage: { modelCalls: 1 } });
  expect(result.report).toMatch(/undoes the work.*slip of the finger/s);
});
