import { expect, test } from 'vitest';
import { nodeRange } from '../../worker/languages/javascript/toolchains.ts';
import { chooseVersion } from '../../worker/languages/parts/versions.ts';
import { versionOf } from '../../worker/replay/environment/services/service.ts';

const PYTHONS = ['3.9.18', '3.9.1', '3.11.7', '3.12.1', '3.12.10', '3.13.0rc1'];

test.each([
  ['3.12', '3.12.10', true],
  ['v3.12.1', '3.12.1', true],
  ['3.x', '3.12.10', true],
  ['latest', '3.12.10', true],
  ['>=3.9,<3.12,!=3.11.*', '3.9.18', true],
  ['~=3.9.0', '3.9.18', true],
  ['^3.9 <3.12', '3.11.7', true],
  ['3.13', '3.13.0rc1', true],
  ['3.14', '3.12.10', false],
  ['3.10', '3.11.7', false],
  ['3.9.2', '3.9.1', false],
  ['nonsense', '3.12.10', false],
])('%s gets %s', (wanted, version, fits) => {
  expect(chooseVersion(PYTHONS, wanted)).toEqual({ version, fits });
});

test.each([
  ['lts/*', '2024-06-01', '20'],
  ['lts/*', '2024-11-15', '22'],
  ['lts/-1', '2025-12-01', '22'],
  ['lts/Hydrogen', '2025-12-01', '18'],
  ['18.x', '2025-12-01', '18.x'],
])('Node.js %s on %s is %s', (wanted, date, range) => {
  expect(nodeRange(wanted, new Date(date))).toBe(range);
});

test.each([
  ['postgres:16.2-alpine', '16.2'],
  ['pgvector/pgvector:0.8.0-pg17', '17'],
  ['postgis/postgis:15-3.4', '15'],
  ['localhost:5000/redis', 'latest'],
  ['redis:alpine', 'latest'],
  ['mongo:7@sha256:12ab', '7'],
])('the image %s is version %s', (image, version) => {
  expect(versionOf(image)).toBe(version);
});
