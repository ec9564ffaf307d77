import {
  BUNDLE,
  buildVariables,
  certificateBundle,
  certificateFiles,
  clientVariables,
} from './egress/client-settings.ts';
import { type RegistrySettings, withoutLogins } from './egress/operator-settings.ts';
import { allowListed } from './egress/policy.ts';
import { EgressProxy, type HostPolicy } from './egress/proxy.ts';
import { type Manager, Registries } from './egress/registries.ts';
import { secretsIn } from './egress/secrets.ts';
import { createIdentity, type Identity } from './egress/sites/identity.ts';
import { Sites } from './egress/sites/sites.ts';
import type { Upstream } from './egress/upstream.ts';
import { GUEST_FOLDER } from './guest-setup.ts';
import type { MachineSpec, Machines } from './machine.ts';
import { PackageStore } from './packages.ts';
import type { Command, CommandResult, NetworkAccess, Sandbox, SandboxDriver } from './sandbox.ts';
import { SupervisedSandbox } from './supervised-sandbox.ts';

export interface EgressOptions {
  /** Keeps the hosts that were learned. */
  folder: string;
  allowedHosts: readonly string[];
  registries: RegistrySettings;
  /** conda-forge's name, or the address of a mirror. */
  condaChannel: string;
  /** Variables for commands that ask `withCredentials`. */
  credentials: Readonly<Record<string, string>>;
  /** The worker's `PATH`. */
  searchPath: readonly string[];
  upstream?: Upstream;
}

const PROBE_TIMEOUT_MS = 90_000;
/** The status with which guest/learn-registry.sh asks for a manager's packages. */
const NOT_IN_STORE = 3;

/** Joins a driver's isolation with the network rules and the package store, which are the same for both drivers. */
export function createDriver(machines: Machines, egress: EgressOptions): SandboxDriver {
  const { env: registryEnv, files, certificates } = egress.registries;
  const privateIndexes = Object.values(egress.credentials)
    .filter((value) => value.includes('://'))
    .map(withoutLogins);
  const registries = new Registries(egress.folder, [machines.variant, registryEnv, files, privateIndexes], probe);
  const packages = new PackageStore(egress.condaChannel, runInBuilder);
  let ownIdentity: Promise<Identity> | undefined;

  async function start(spec: MachineSpec, policyFor: (access: NetworkAccess) => HostPolicy): Promise<Sandbox> {
    ownIdentity ??= createIdentity();
    const identity = await ownIdentity;
    const machine = await machines.start(spec);
    return SupervisedSandbox.attach(
      { ...machine, env: { ...machine.env, ...registryEnv } },
      packages,
      (access, env) => {
        const sites = new Sites(access, { ...egress, identity });
        const proxy = new EgressProxy(policyFor(access), egress.upstream, sites);
        const credentials = access.withCredentials ? egress.credentials : {};
        return {
          env: { ...clientVariables(env), ...credentials },
          files: { ...files, ...certificateFiles(`${certificates}\n${identity.authorityPem}`) },
          secrets: Object.values(credentials).flatMap(secretsIn),
          serve: (connection, lineage) => proxy.serve(connection, lineage),
          close: () => proxy.close(),
        };
      },
    );
  }

  async function runInBuilder(command: Command): Promise<CommandResult> {
    const builder = await start({ isBuilder: true }, () => async () => null);
    try {
      await builder.writeFile(BUNDLE, certificateBundle(certificates));
      return await builder.run({ ...command, env: { ...buildVariables(egress.upstream), ...command.env } });
    } finally {
      await builder.close();
    }
  }

  /** No repository's file is in this sandbox, so whatever it asks for follows from the operator's settings. */
  async function probe({ name, specs = [] }: Manager, onHost: (host: string) => void): Promise<boolean> {
    const sandbox = await start({}, () => async ({ host, port }) => {
      onHost(`${host}:${port}`);
      return 'exact';
    });
    const argv = ['bash', `${GUEST_FOLDER}/learn-registry.sh`, name];
    const learn = async (): Promise<number> =>
      (await sandbox.run({ argv, network: { withCredentials: true }, timeoutMs: PROBE_TIMEOUT_MS })).exitCode;
    try {
      const exitCode = await learn();
      if (exitCode !== NOT_IN_STORE) return exitCode === 0;
      await sandbox.provide({ specs });
      return (await learn()) === 0;
    } finally {
      await sandbox.close();
    }
  }

  return {
    name: machines.name,
    layers: machines.layers,
    removeOrphans: () => machines.removeOrphans(),
    start: (spec) =>
      start({ layer: spec?.layer }, ({ extraHosts = [] }) =>
        allowListed([...egress.allowedHosts, ...extraHosts], registries),
      ),
  };
}
