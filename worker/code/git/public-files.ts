import querystring from 'node:querystring';
import type { PublicFile } from '../../../sandbox/sandbox.ts';
import type { Repository } from './repository.ts';
import { nullIfRefused } from './run-git.ts';

const MOST_REDIRECTS = 5;
const ARCHIVE = /^archive\/(?:refs\/(?:heads|tags)\/)?(.+)\.(tar\.gz|zip)$/;
const LEGACY_ARCHIVE = /^(tar|zip)ball\/(.+)$/;
const RAW = /^raw\/(?:refs\/(?:heads|tags)\/)?(.+)$/;
const MOST_SLASHES_IN_A_REF = 4;

export interface PublicCommit {
  repository: Repository;
  commit: string;
}

type FindCommit = (name: string, ref: string) => Promise<PublicCommit | null>;

function isOwnedBy(server: URL, { protocol, host }: URL): boolean {
  const isFileStore = host.endsWith(`.${server.host}`) || host.endsWith('.githubusercontent.com');
  return protocol === server.protocol && (host === server.host || isFileStore);
}

/** The server's own answer, so that a checksum in a lockfile holds. It is asked with no token, and left for no other. */
export async function downloadFromServer(
  serverUrl: string,
  { repository, file, wantsJson }: PublicFile,
  signal?: AbortSignal,
): Promise<Response | null> {
  const headers = { accept: wantsJson ? 'application/json' : '*/*' };
  let url = new URL(`${serverUrl}/${repository}/${file}`);
  for (let hops = 0; hops <= MOST_REDIRECTS && isOwnedBy(new URL(serverUrl), url); hops++) {
    const response = await fetch(url, { headers, redirect: 'manual', signal }).catch(() => null);
    const location = response?.headers.get('location');
    // Installers read the latest release's tag from where they are sent.
    if (!response || !location || location.includes('/releases/tag/')) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
  return null;
}

/** GitHub names the top folder after the ref, less the `v` of a version. */
function topFolder(name: string, ref: string): string {
  return `${name.split('/')[1]}-${ref.replace(/^v(?=\d)/, '').replaceAll('/', '-')}`;
}

function archive({ repository, commit }: PublicCommit, folder: string, format: string): Promise<Buffer> {
  return repository.git(['archive', `--format=${format}`, `--prefix=${folder}/`, commit]);
}

/** The address does not show where a branch's name ends and the path begins. */
async function rawFile(find: FindCommit, name: string, refAndPath: string): Promise<Buffer | null> {
  const parts = refAndPath.split('/');
  for (let end = 1; end < Math.min(parts.length, MOST_SLASHES_IN_A_REF + 2); end++) {
    const found = await find(name, parts.slice(0, end).join('/'));
    if (found) return found.repository.git(['cat-file', 'blob', `${found.commit}:${parts.slice(end).join('/')}`]);
  }
  return null;
}

async function contentOf(find: FindCommit, name: string, file: string): Promise<Buffer | null> {
  const [, ref, format = ''] = ARCHIVE.exec(file) ?? [];
  const found = ref && (await find(name, ref));
  if (found) return archive(found, topFolder(name, ref), format);
  const [, kind, legacyRef] = LEGACY_ARCHIVE.exec(file) ?? [];
  const legacy = legacyRef && (await find(name, legacyRef));
  if (legacy) {
    return archive(legacy, `${name.replace('/', '-')}-${legacy.commit.slice(0, 7)}`, kind === 'zip' ? 'zip' : 'tar.gz');
  }
  const [, refAndPath] = RAW.exec(file) ?? [];
  return refAndPath ? rawFile(find, name, refAndPath) : null;
}

/** Archives and single files are made from a clone. It has no releases. */
export async function downloadFromClone(find: FindCommit, { repository, file }: PublicFile): Promise<Response | null> {
  const content = await contentOf(find, repository, querystring.unescape(file)).catch(nullIfRefused);
  return content && new Response(content);
}
