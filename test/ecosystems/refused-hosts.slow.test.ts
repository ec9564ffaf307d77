import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { reproduce } from '../../worker/replay/reproduce/reproduce.ts';
import { environmentOf } from '../support/environment.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { testDriver } from '../support/sandbox.ts';
import { check, open, sh } from '../workspace/support.ts';

const servers = [];
let driver;
let refused;

/** Sandboxes reach 127.0.0.1 directly, and any other address through the proxy. */
async function emptyServer() {
  const server = createServer((_, response) => response.writeHead(404).end());
  servers.push(server);
  await once(server.listen(0, '127.0.0.2'), 'listening');
  return `127.0.0.2:${server.address().port}`;
}

beforeAll(async () => {
  const registry = `http://${await emptyServer()}/`;
  refused = await emptyServer();
  driver = await testDriver({ npm_config_registry: registry, PIP_INDEX_URL: registry });
});
afterAll(() => {
  for (const server of servers) server.close();
});

async function expectSetupBlamed(environment) {
  const { reproduction } = await reproduce({ environment, task: {}, timeoutMs: 60_000, evidence: false });
  expect(reproduction).toMatchObject({ outcome: 'setup_failed', summary: expect.stringContaining(refused) });
}

function projectWith(kind) {
  const folder = temporaryFolder();
  const tool = { name: 'tool', version: '1.0.0', dependencies: { remote: `http://${refused}/remote.tgz` } };
  writeFiles(folder, { 'package/package.json': JSON.stringify(tool) });
  return {
    'tool.tgz': execFileSync('tar', ['-cz', 'package'], { cwd: folder }),
    'package.json': JSON.stringify({ scripts: { test: 'true' }, [kind]: { tool: 'file:tool.tgz' } }),
  };
}

it("does without a development dependency's own dependency on a refused host", async () => {
  const environment = await environmentOf(projectWith('devDependencies'), { driver });
  expect(environment.plan.differences[0]).toMatch(new RegExp(`remote could not be fetched.*${refused}`));
  const workspace = await open(environment);
  expect((await check(workspace)).exitCode).toBe(0);
  expect(await sh(workspace, 'git status --short')).toBe('');
  await expect(sh(workspace, 'node -r remote -e 0')).rejects.toThrow('AGENT_FIX_ALLOWED_HOSTS');
});

it('blames set-up when the tests need the package that was left out', async () => {
  const files = { ...projectWith('devDependencies'), 'a.test.js': "require('remote')" };
  await expectSetupBlamed(await environmentOf(files, { driver, command: 'node --test' }));
});

it('names the host and the setting when the product itself needs the package', async () => {
  const message = expect.stringMatching(new RegExp(`${refused}.*AGENT_FIX_ALLOWED_HOSTS`));
  await expect(environmentOf(projectWith('dependencies'), { driver })).rejects.toMatchObject({
    name: 'SetupFailure',
    message,
  });
});

it('does without a Python development requirement on a refused host', async () => {
  const files = { 'requirements-dev.txt': `pip\nremote @ http://${refused}/remote-1.0.tar.gz\n` };
  const environment = await environmentOf(files, { driver, command: 'python -c "import remote"' });
  expect(environment.plan.differences).toEqual([expect.stringMatching(/remote @.*could not be fetched/)]);
  await expectSetupBlamed(environment);
});

it('blames set-up when an allowed host does not answer, but not when it answers with an error', async () => {
  const [answering, silent] = [await emptyServer(), await emptyServer()];
  await new Promise((resolve) => servers.pop().close(resolve));
  const allowing = await testDriver({ AGENT_FIX_ALLOWED_HOSTS: `${answering},${silent}` });
  const files = { 'a.js': "require('node:test')('wrong', () => { throw new Error('no'); });" };
  const reproductionOf = async (host, then = '') => {
    const environment = await environmentOf(files, { driver: allowing, command: `curl -sf http://${host}/ ${then}` });
    return (await reproduce({ environment, task: {}, timeoutMs: 60_000, evidence: false })).reproduction;
  };
  expect(await reproductionOf(silent)).toMatchObject({
    outcome: 'setup_failed',
    summary: expect.stringContaining(`${silent}, to which the worker could not connect`),
  });
  expect((await reproductionOf(silent, '|| node a.js')).failingTests).toEqual(['wrong']);
  expect((await reproductionOf(answering)).outcome).toBe('reproduced');
});
