import { expect, test } from 'vitest';
import { detect } from '../../worker/agent/diagnosis/detect.ts';

/** A one-attempt trace. Each turn is `[files before it, tool, result]`. */
function traceOf(turns, ending = 'gave_up') {
  const bodies = [
    { type: 'attempt.started', mode: 'plain' },
    ...turns.flatMap(([patch, tool, result = {}]) => [
      { type: 'checkpoint.saved', patch },
      { type: 'model.replied', purpose: 'agent', reply: { text: '', calls: [{}] } },
      { type: 'tool.called', tool, input: {} },
      { type: 'tool.returned', tool, output: '', failed: false, ...result },
    ]),
    { type: 'attempt.finished', ending, reason: '' },
  ];
  return bodies.map((body, index) => ({ id: `e${index + 1}`, parentId: index ? `e${index}` : null, ...body }));
}

const failed = (output) => ({ output, failed: true, details: { fault: 'arguments' } });

test.each([
  [
    'the same call thrice, timings aside',
    [1, 2, 3].map((n) => ['a', 'eval', { output: `failed in 0.${n}s` }]),
    'planning.inefficient_plan',
    'e12',
  ],
  ['A, B, A, B', ['view', 'grep', 'view', 'grep'].map((tool) => ['a', tool]), 'planning.inefficient_plan', 'e16'],
  [
    'three errors in a row',
    ['x', 'y', 'z'].map((name) => ['a', 'view', failed(name)]),
    'action.parameter_error',
    'e12',
  ],
  [
    'an edit undone',
    [
      ['a', 'edit'],
      ['b', 'shell'],
      ['a', 'give_up'],
    ],
    'reflection.progress_misjudge',
    'e8',
  ],
  [
    'a full disk',
    [
      ['a', 'shell', { output: 'No space left on device' }],
      ['a', 'give_up'],
    ],
    'system.environment_error',
    'e4',
  ],
])('finds %s', (_name, turns, mode, eventId) => {
  expect(detect(traceOf(turns))).toMatchObject([{ mode, eventId }]);
});

test.each([
  [
    'testing again after each edit',
    ['a', 'b', 'c', 'd'].flatMap((files) => [
      [files, 'eval'],
      [files, 'edit'],
    ]),
  ],
  ['stepping through a debugger', [1, 2, 3, 4].map((line) => ['a', 'debug', { output: `line ${line}` }])],
  [
    'a debugging print that is taken out again',
    [
      ['a', 'edit'],
      ['b', 'shell'],
      ['a', 'edit'],
      ['c', 'submit'],
    ],
  ],
])('finds nothing in %s', (_name, turns) => {
  expect(detect(traceOf(turns, 'proven'))).toEqual([]);
});

test('finds a run whose time ran out in the middle of an attempt', () => {
  const events = traceOf([['a', 'shell']]);
  const finished = { ...events.pop(), type: 'run.finished', result: { outcome: 'not_fixed' } };
  expect(detect([...events, finished])).toMatchObject([{ mode: 'system.llm_limit', eventId: finished.id }]);
});
