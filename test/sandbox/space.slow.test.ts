import { describe, expect, test } from 'vitest';
import { DOCKER_SETTINGS, testDriver } from '../support/sandbox.ts';

const LIMITS = { AGENT_FIX_SANDBOX_MEMORY_MB: '200', AGENT_FIX_SANDBOX_DISK_MB: '50' };
const sh = (sandbox, script) => sandbox.run({ argv: ['bash', '-c', script], timeoutMs: 200_000 });

for (const [name, settings] of Object.entries({ bubblewrap: {}, docker: DOCKER_SETTINGS })) {
  describe.skipIf(!settings)(`the ${name} driver`, () => {
    test.each([
      ['memory', '/dev/shm', 250],
      ['disk', '/opt', 90],
      ['disk', '/tmp', 90],
    ])('counts files towards the limit on %s, in %s', async (killedBy, folder, megabytes) => {
      const own = await (await testDriver({ ...settings, ...LIMITS })).start();
      // Other tests free space meanwhile, so this writes on until it is stopped.
      const script = `mkdir ${folder}/d; for i in $(seq 8); do head -c ${megabytes}M /dev/zero >${folder}/d/$i; sleep 5; done; sleep 60`;
      const result = await sh(own, script);
      const cleaned = await sh(own, `sleep 0.3; rm -r ${folder}/d`);
      await own.close();
      expect([result.killedBy, cleaned.exitCode]).toEqual([killedBy, 0]);
    });
  });
}
