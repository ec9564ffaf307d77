import { fromConda, withOnly } from './parts/conda.ts';
import type { Toolchain } from './parts/toolchain.ts';

const dotnet: Toolchain = {
  name: 'dotnet',
  title: '.NET',
  preinstalled: { version: '8', programs: ['dotnet'] },
  async provide(supplier, wanted) {
    const sdk = {
      name: 'dotnet-sdk',
      title: '.NET',
      specs: (version: string) => [`dotnet-sdk ==${version}`, 'icu', 'openssl'],
    };
    const provided = await fromConda(supplier, sdk, wanted.replace(/\.\dxx$/, ''));
    const root = `${provided.home}/lib/dotnet`;
    await supplier.run(`ln -sf ${root}/dotnet ${provided.home}/bin/dotnet`);
    return { ...provided, env: { DOTNET_ROOT: root, DOTNET_CLI_TELEMETRY_OPTOUT: '1' } };
  },
};

const php: Toolchain = {
  name: 'php',
  title: 'PHP',
  preinstalled: { version: '8', programs: ['php'] },
  provide: (supplier, wanted) => fromConda(supplier, { name: 'php', title: 'PHP' }, wanted),
};

function client(name: string, title: string, version: string, programs: readonly string[]): Toolchain {
  return {
    name,
    title,
    preinstalled: { version, programs },
    provide: async (supplier, wanted) =>
      withOnly(supplier, await fromConda(supplier, { name, title }, wanted), programs),
  };
}

const CLIENTS = [
  client('postgresql', "PostgreSQL's client", '16', [
    'psql',
    'pg_isready',
    'createdb',
    'createuser',
    'dropdb',
    'pg_dump',
    'pg_restore',
  ]),
  client('mysql-client', "MySQL's client", '8.0', ['mysql', 'mysqladmin', 'mysqldump']),
];

/** A tool that CI downloads from its release page, under the name that conda-forge has for it. */
export function condaTool(name: string): Toolchain {
  return { name, title: name, provide: (supplier, wanted) => fromConda(supplier, { name, title: name }, wanted) };
}

/** The databases' clients, and languages that have no folder here, whose jobs are judged by their exit status. */
export const OTHER_TOOLCHAINS: readonly Toolchain[] = [dotnet, php, ...CLIENTS];
