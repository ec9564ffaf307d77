import { expect, test } from 'vitest';
import { obstacleOf } from '../../worker/replay/reproduce/obstacle.ts';

function runOf({ output = '', messages = [], refused = [] }) {
  return {
    output,
    tests: messages.map((message) => ({ status: 'failed', message })),
    network: { reached: [], refused },
  };
}

test.each([
  [
    { output: 'curl: (56) CONNECT tunnel failed, response 403', refused: ['api.example.com:443'] },
    'api.example.com:443',
  ],
  [{ messages: ['Error: getaddrinfo EAI_AGAIN api.example.com'] }, 'api.example.com'],
  [{ output: '', refused: ['quiet.example.com:443'] }, 'quiet.example.com:443'],
  [{ output: 'make: protoc: No such file or directory' }, 'protoc'],
  [{ output: '/usr/bin/python3: No module named pytest' }, 'pytest'],
])('names what the sandbox lacks in %j', (run, name) => {
  expect(obstacleOf(runOf(run))).toContain(`needs ${name},`);
});

test('lets a real failure stand beside a refused host', () => {
  const refused = ['api.example.com:443'];
  expect(obstacleOf(runOf({ messages: ['1 == 2', 'api.example.com said 403'], refused }))).toBeNull();
});

test('takes a program that CI lacked too for the failure itself', () => {
  const output = 'sh: 1: biome: not found';
  expect(obstacleOf(runOf({ output }), output)).toBeNull();
});
