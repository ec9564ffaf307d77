import { expect, onTestFinished } from 'vitest';
import { openImage } from '../../worker/replay/environment/image.ts';

/** An empty sandbox with the runner image. `sh` runs a script that must succeed, and `use` is a set-up step. */
export async function machineOf(driver, options = {}) {
  const sandbox = await driver.start({ layer: options.layer });
  onTestFinished(() => sandbox.close());
  const image = await openImage(sandbox, options);
  const env = { ...image.env };
  const run = (script, network) => sandbox.run({ argv: ['bash', '-ec', script], env, network, timeoutMs: 400_000 });
  return {
    sandbox,
    image,
    run,
    async sh(script, network) {
      const { exitCode, stdout, output } = await run(script, network);
      expect(exitCode, output).toBe(0);
      return stdout.trim();
    },
    async use(name, wanted) {
      const provided = await image.provide(name, wanted);
      Object.assign(env, provided.env, { PATH: [...provided.path, env.PATH].join(':') });
      return provided;
    },
  };
}
