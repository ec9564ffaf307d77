import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import picomatch from 'picomatch';
import { z } from 'zod';
import { basicAuthorization, type Remote } from './fetch.ts';
import type { Repository } from './repository.ts';
import { listTree } from './trees.ts';

export interface LfsFile {
  path: string;
  oid: string;
  size: number;
}

const POINTER = /^version \S+git-lfs\S+\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*$/;
const MEDIA_TYPE = 'application/vnd.git-lfs+json';
const BATCH_SIZE = 100;
const MAX_FILE_BYTES = 500 * 2 ** 20;

const downloadSchema = z.object({
  href: z.url({ protocol: /^https?$/ }),
  header: z.record(z.string(), z.string()).optional(),
});
const batchSchema = z.object({
  objects: z.array(
    z.object({ oid: z.string(), actions: z.object({ download: downloadSchema.optional() }).optional() }),
  ),
});

/** Where git-lfs keeps an object, and so where we do. */
export function lfsObjectFile(gitDir: string, oid: string): string {
  return path.join(gitDir, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid);
}

export async function listLfsFiles(
  repository: Repository,
  commit: string,
  globs: readonly string[],
): Promise<LfsFile[]> {
  if (globs.length === 0) return [];
  const isWanted = picomatch([...globs], { dot: true });
  const files: LfsFile[] = [];
  for (const entry of (await listTree(repository, commit)).filter((candidate) => isWanted(candidate.path))) {
    const [, oid, size] = POINTER.exec((await repository.readFile(commit, entry.path)) ?? '') ?? [];
    if (oid) files.push({ path: entry.path, oid, size: Number(size) });
  }
  return files;
}

async function missingFiles(repository: Repository, commit: string, globs: readonly string[]): Promise<LfsFile[]> {
  const files = await listLfsFiles(repository, commit, globs);
  return files.filter(({ oid, size }) => size <= MAX_FILE_BYTES && !existsSync(lfsObjectFile(repository.gitDir, oid)));
}

async function keep(repository: Repository, file: LfsFile, content: AsyncIterable<Uint8Array>): Promise<void> {
  const target = lfsObjectFile(repository.gitDir, file.oid);
  const draft = `${target}.${randomUUID()}`;
  async function* verified(): AsyncGenerator<Uint8Array> {
    const hash = createHash('sha256');
    let size = 0;
    for await (const chunk of content) {
      size += chunk.length;
      hash.update(chunk);
      if (size > file.size) break;
      yield chunk;
    }
    if (hash.digest('hex') !== file.oid) throw new Error(`The LFS object for ${file.path} does not match its pointer`);
  }
  await mkdir(path.dirname(target), { recursive: true });
  try {
    await pipeline(verified, createWriteStream(draft));
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Takes the objects that a local clone has pulled. Set-up reports the rest. */
export async function copyLfsFiles(
  repository: Repository,
  fromGitDir: string,
  commit: string,
  globs: readonly string[],
): Promise<void> {
  for (const file of await missingFiles(repository, commit, globs)) {
    const source = lfsObjectFile(fromGitDir, file.oid);
    if (existsSync(source)) await keep(repository, file, createReadStream(source));
  }
}

/** An outage is thrown, so that the job is tried again. Any other refusal means that the object cannot be had. */
async function request(url: string, init: RequestInit): Promise<Response | null> {
  const response = await fetch(url, init);
  if (response.ok) return response;
  await response.body?.cancel();
  if (response.status >= 500 || response.status === 429) throw new Error(`The LFS server answered ${response.status}`);
  return null;
}

/** Downloads from the remote's own LFS server, whatever `.lfsconfig` says. Set-up reports those that it lacks. */
export async function fetchLfsFiles(
  repository: Repository,
  { url, token, signal }: Remote,
  commit: string,
  globs: readonly string[],
): Promise<void> {
  const missing = await missingFiles(repository, commit, globs);
  for (let start = 0; start < missing.length; start += BATCH_SIZE) {
    const files = missing.slice(start, start + BATCH_SIZE);
    const reply = await request(`${url.replace(/(\.git)?\/?$/, '.git')}/info/lfs/objects/batch`, {
      method: 'POST',
      headers: {
        accept: MEDIA_TYPE,
        'content-type': MEDIA_TYPE,
        ...(token && { authorization: basicAuthorization(token) }),
      },
      body: JSON.stringify({ operation: 'download', objects: files.map(({ oid, size }) => ({ oid, size })) }),
      signal,
    });
    const objects = reply ? batchSchema.parse(await reply.json()).objects : [];
    for (const file of files) {
      const download = objects.find(({ oid }) => oid === file.oid)?.actions?.download;
      const content = download && (await request(download.href, { headers: download.header, signal }));
      if (content?.body) await keep(repository, file, content.body);
    }
  }
}
