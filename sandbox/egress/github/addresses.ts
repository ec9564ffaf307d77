/** The hosts in whose place the worker answers. */
export const GITHUB_HOSTS = ['github.com', 'codeload.github.com', 'raw.githubusercontent.com'] as const;

/** A request that only reads a public repository. */
export type PublicRead =
  | { kind: 'advertisement' | 'pack'; repository: string }
  /** `file` is what follows the repository's name in the address that github.com itself has for it. */
  | { kind: 'file'; repository: string; file: string };

const IN_REPOSITORY = /^\/(\w[\w-]*\/(?!\.+(?:\.git)?\/)[\w.-]+?)(?:\.git)?\/+(.+)$/;

function fileAt(host: string, rest: string): string | null {
  if (host === 'raw.githubusercontent.com') return `raw/${rest}`;
  if (host === 'github.com') return /^(archive|tarball|zipball|raw|releases)\/./.test(rest) ? rest : null;
  const [, format, ref] = /^(tar\.gz|zip)\/(.+)$/.exec(rest) ?? [];
  return ref ? `archive/${ref}.${format}` : null;
}

export function publicReadOf(method: string, { hostname, pathname, search }: URL): PublicRead | null {
  const [, repository, rest = ''] = IN_REPOSITORY.exec(pathname) ?? [];
  if (!repository) return null;
  if (hostname === 'github.com') {
    if (rest + search === 'info/refs?service=git-upload-pack') return { kind: 'advertisement', repository };
    if (rest === 'git-upload-pack') return { kind: 'pack', repository };
  }
  const file = method === 'GET' || method === 'HEAD' ? fileAt(hostname, rest) : null;
  return file ? { kind: 'file', repository, file } : null;
}
