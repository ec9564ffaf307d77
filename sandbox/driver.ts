import type { Machines } from './machine.ts';
import type { SandboxDriver } from './sandbox.ts';
import { SupervisedSandbox } from './supervised-sandbox.ts';

export function createDriver(machines: Machines): SandboxDriver {
  return {
    name: machines.name,
    layers: machines.layers,
    removeOrphans: () => machines.removeOrphans(),
    start: async (spec) =>
      SupervisedSandbox.attach(await machines.start(spec?.layer), () => ({
        env: {},
        files: {},
        secrets: [],
        serve: (connection) => void connection.destroy(),
        close: () => ({ reached: [], refused: [] }),
      })),
  };
}
