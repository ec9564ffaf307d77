import type { InstallScripts } from '../../sandbox.ts';
import type { Site } from './site.ts';

/** Where toolchains' makers publish the script that a job pipes into a shell. The first group is a version. */
const ADDRESSES: readonly { tool: keyof InstallScripts; host: string; path: RegExp }[] = [
  { tool: 'uv', host: 'astral.sh', path: /^\/uv\/(?:(\d[\d.]{0,20})\/)?install\.sh$/ },
  { tool: 'poetry', host: 'install.python-poetry.org', path: /^\/$/ },
  { tool: 'rustup', host: 'sh.rustup.rs', path: /^\/$/ },
  { tool: 'bun', host: 'bun.sh', path: /^\/install$/ },
  { tool: 'bun', host: 'bun.com', path: /^\/install$/ },
  { tool: 'deno', host: 'deno.land', path: /^(?:\/x\/install)?\/install\.sh$/ },
];

export const INSTALLER_HOSTS = ADDRESSES.map(({ host }) => host);

/** Serves our own script in place of each of those, and nothing else of their hosts. */
export function installerSite(scripts: InstallScripts): Site {
  return {
    hosts: INSTALLER_HOSTS,
    async answer({ hostname, pathname }, { method }, response) {
      const address = ADDRESSES.find(({ host, path }) => host === hostname && path.test(pathname));
      if (!address || method !== 'GET') return { why: 'of which it serves only an install script' };
      const version = address.path.exec(pathname)?.[1] ?? 'latest';
      response.writeHead(200, { 'content-type': 'text/plain' }).end(scripts[address.tool](version));
      return null;
    },
  };
}
