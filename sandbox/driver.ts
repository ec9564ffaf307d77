import { certificateFiles, clientVariables } from './egress/client-settings.ts';
import type { RegistrySettings } from './egress/operator-settings.ts';
import { allowListed } from './egress/policy.ts';
import { EgressProxy, type HostPolicy } from './egress/proxy.ts';
import { Registries } from './egress/registries.ts';
import { secretsIn } from './egress/secrets.ts';
import type { Upstream } from './egress/upstream.ts';
import { GUEST_FOLDER } from './guest-setup.ts';
import type { Machines } from './machine.ts';
import type { NetworkAccess, Sandbox, SandboxDriver } from './sandbox.ts';
import { SupervisedSandbox } from './supervised-sandbox.ts';

export interface EgressOptions {
  /** Keeps the hosts that were learned. */
  folder: string;
  allowedHosts: readonly string[];
  registries: RegistrySettings;
  /** Variables for commands that ask `withCredentials`. */
  credentials: Readonly<Record<string, string>>;
  upstream?: Upstream;
}

const PROBE_TIMEOUT_MS = 90_000;

/** Joins a driver's isolation with the network rules, which are the same for both drivers. */
export function createDriver(machines: Machines, egress: EgressOptions): SandboxDriver {
  const { env: registryEnv, files, certificates } = egress.registries;
  const registries = new Registries(egress.folder, [machines.name, registryEnv, files], probe);

  async function start(layer: string | undefined, policyFor: (access: NetworkAccess) => HostPolicy): Promise<Sandbox> {
    const machine = await machines.start(layer);
    return SupervisedSandbox.attach({ ...machine, env: { ...machine.env, ...registryEnv } }, (access, env) => {
      const proxy = new EgressProxy(policyFor(access), egress.upstream);
      const credentials = access.withCredentials ? egress.credentials : {};
      return {
        env: { ...clientVariables(env), ...credentials },
        files: { ...files, ...certificateFiles(certificates) },
        secrets: Object.values(credentials).flatMap(secretsIn),
        serve: (connection, lineage) => proxy.serve(connection, lineage),
        close: () => proxy.close(),
      };
    });
  }

  /** No repository's file is in this sandbox, so whatever it asks for follows from the operator's settings. */
  async function probe(manager: string, onHost: (host: string) => void): Promise<boolean> {
    const sandbox = await start(undefined, () => async ({ host, port }) => {
      onHost(`${host}:${port}`);
      return 'exact';
    });
    try {
      const argv = ['sh', `${GUEST_FOLDER}/learn-registry.sh`, manager];
      const { exitCode } = await sandbox.run({ argv, network: { withCredentials: true }, timeoutMs: PROBE_TIMEOUT_MS });
      return exitCode === 0;
    } finally {
      await sandbox.close();
    }
  }

  return {
    name: machines.name,
    layers: machines.layers,
    removeOrphans: () => machines.removeOrphans(),
    start: (spec) =>
      start(spec?.layer, ({ extraHosts = [] }) => allowListed([...egress.allowedHosts, ...extraHosts], registries)),
  };
}
