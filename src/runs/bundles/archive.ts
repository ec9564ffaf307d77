import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import tar from 'tar-stream';

export type Files = Map<string, string>;

export async function pack(files: Files): Promise<Buffer> {
  const archive = tar.pack();
  for (const [name, content] of files) archive.entry({ name, mode: 0o644 }, content);
  archive.finalize();
  return promisify(gzip)(await buffer(archive));
}

/** Reads a .tar.gz into memory, so that no name or link in it ever reaches the file system. */
export async function unpack(bytes: Uint8Array, maxBytes: number): Promise<Files> {
  const archive = tar.extract();
  Readable.from([await promisify(gunzip)(bytes, { maxOutputLength: maxBytes })]).pipe(archive);
  const files: Files = new Map();
  for await (const entry of archive) {
    const { name, type } = entry.header;
    const content = await text(entry);
    if (type === 'file') files.set(name.replace(/^\.\//, ''), content);
    else if (type !== 'directory') throw new Error(`${name} is a ${type}, not a file`);
  }
  return files;
}
