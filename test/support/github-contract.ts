import { subscribe } from 'node:diagnostics_channel';
import { afterAll, expect } from 'vitest';

// Whatever a test file exchanges with the GitHub stand-in is checked against GitHub's OpenAPI description at its end.
const exchanges = [];
subscribe('agent-fix:github-stand-in', (exchange) => exchanges.push(exchange));

afterAll(async () => {
  if (exchanges.length === 0) return;
  const { faultsOf } = await import('./github-openapi.ts');
  expect([...new Set(exchanges.splice(0).flatMap(faultsOf))], "Differences from GitHub's OpenAPI description").toEqual(
    [],
  );
});
