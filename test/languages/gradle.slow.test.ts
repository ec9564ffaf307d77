import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { open, timeoutMs } from '../runners/support.ts';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { testDriver } from '../support/sandbox.ts';
import { machineOf } from './support.ts';

allowPackageInstalls();

test('gradlew runs its own version when its download is refused', async () => {
  // Sandboxes reach any address but 127.0.0.1 through the proxy, which does not allow this one.
  const server = createServer((_, response) => response.writeHead(404).end());
  await once(server.listen(0, '127.0.0.2'), 'listening');
  onTestFinished(() => server.close());
  const url = `http\\://127.0.0.2\\:${server.address().port}/gradle-8.10.2-bin.zip`;

  const driver = await testDriver();
  const { sh, use, sandbox } = await machineOf(driver);
  await use('gradle', '8.10.2');
  await sh('touch settings.gradle; gradle wrapper --offline --no-validate-url --quiet');
  const files = { 'settings.gradle': '', 'gradle/wrapper/gradle-wrapper.properties': `distributionUrl=${url}\n` };
  for (const name of ['gradlew', 'gradle/wrapper/gradle-wrapper.jar'])
    files[name] = await sandbox.readFile(`/workspace/${name}`);

  const config = { ...DEFAULT_CONFIG, setup: { ...DEFAULT_CONFIG.setup, install: [] } };
  const environment = await environmentOf(files, { driver, config, command: 'sh gradlew --version' });
  expect((await runCheck(await open(environment), { timeoutMs })).output).toContain('Gradle 8.10.2');
  expect(environment.plan.differences).toEqual([]);
});
