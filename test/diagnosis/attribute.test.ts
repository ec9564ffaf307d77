import { expect, test } from 'vitest';
import { attribute } from '../../worker/agent/diagnosis/attribute.ts';

const steps = Array.from({ length: 24 }, (_, index) => ({
  id: `s${index}`,
  decision: `decision ${index}.`,
  result: `result ${index}.`,
}));
const transcript = { goal: 'Do it', failure: 'It failed', hints: '', steps };

/** The whole reading suspects `read`; the probe and the cross-examination know that `truth` is to blame. */
function judge({ read, truth, evidence }) {
  const prompts = [];
  async function ask([{ text }]) {
    prompts.push(text);
    const answer = {
      step: prompts.length === 1 ? read : truth,
      mistake_shown: text.includes(`id="${truth}"`),
      explanation: 'Wrong turn.',
      correction: 'Turn right.',
      evidence,
    };
    return { text: `Here: ${JSON.stringify(answer)}`, calls: [] };
  }
  return { ask, prompts };
}

test('the probe halves the decisions, and the cross-examination settles a disagreement', async () => {
  const evidence = [
    { step: 's8', quote: 'decision   8.' },
    { step: 's9', quote: 'decision 8.' },
  ];
  const { ask, prompts } = judge({ read: 's20', truth: 's8', evidence });
  expect(await attribute(transcript, ask)).toMatchObject({
    eventId: 's8',
    evidence: [{ eventId: 's8' }],
    correction: 'Turn right.',
  });
  expect(prompts).toHaveLength(6);
  expect(prompts[1]).not.toContain('result 0.');
  expect(prompts[3]).toContain('s6, s7, s8, s9, s10, s11?');
  expect(prompts[4]).toContain('s8, s20?');
});

test.each([[null], ['s99']])('a first answer of %s blames nothing, at the cost of one call', async (read) => {
  const { ask, prompts } = judge({ read, truth: 's8', evidence: [] });
  expect(await attribute(transcript, ask)).toBeNull();
  expect(prompts).toHaveLength(1);
});
