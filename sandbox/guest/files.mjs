// @ts-check
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { visitChanges } from './changes.mjs';
import { killMarked } from './processes.mjs';

/** @import { Stream } from './channel.mjs' */

const { O_RDONLY, O_WRONLY, O_CREAT, O_TRUNC, O_NONBLOCK } = fs.constants;
const CHUNK_BYTES = 2 ** 20;

/**
 * Without O_NONBLOCK, a named pipe in the file's place would hang the supervisor.
 * @param {fs.PathLike} file
 * @param {number} flags
 */
function openRegular(file, flags) {
  const fd = fs.openSync(file, flags | O_NONBLOCK);
  if (fs.fstatSync(fd).isFile()) return fd;
  fs.closeSync(fd);
  throw new Error(`${file} is not a regular file.`);
}

/** @param {string} file */
export function createFile(file) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  return openRegular(file, O_WRONLY | O_CREAT | O_TRUNC);
}

/**
 * @param {Stream} stream
 * @param {{ file: string }} request
 */
export async function read(stream, { file }) {
  await pipeline(fs.createReadStream(file, { fd: openRegular(file, O_RDONLY) }), stream.resume());
}

/**
 * @param {Stream} stream
 * @param {{ file: string }} request
 */
export async function write(stream, { file }) {
  const target = fs.createWriteStream(file, { fd: createFile(file) });
  stream.on('close', () => target.destroy()).pipe(target);
  await new Promise((resolve, reject) => target.on('close', () => resolve(null)).on('error', reject));
  stream.end();
}

/**
 * Overwrites secrets where an install left them, with filler of the same length so that formats stay valid.
 * @param {Stream} stream
 * @param {{ secrets: string[] }} request
 */
export async function erase(stream, { secrets }) {
  if (secrets.length > 0) {
    // What an install left running could write them again.
    killMarked(() => true);
    const needles = secrets.map((secret) => Buffer.from(secret));
    const buffer = Buffer.alloc(CHUNK_BYTES + Math.max(...needles.map(({ length }) => length)));
    await visitChanges((file, stats) => stats.isFile() && eraseIn(file, stats, needles, buffer));
  }
  stream.resume().end();
}

/**
 * @param {Buffer} file
 * @param {fs.Stats} stats
 * @param {Buffer[]} needles
 * @param {Buffer} buffer
 */
function eraseIn(file, { mode, size }, needles, buffer) {
  if (!(mode & 0o400)) fs.chmodSync(file, 0o600);
  const fd = openRegular(file, O_RDONLY);
  // Chunks overlap by the length of the longest secret.
  for (let position = 0; position < size; position += CHUNK_BYTES) {
    const chunk = buffer.subarray(0, fs.readSync(fd, buffer, 0, buffer.length, position));
    if (!needles.some((needle) => chunk.includes(needle))) continue;
    for (const needle of needles) {
      for (let at = chunk.indexOf(needle); at >= 0; at = chunk.indexOf(needle, at + needle.length)) {
        chunk.fill('*', at, at + needle.length);
      }
    }
    fs.chmodSync(file, 0o600);
    const writer = fs.openSync(file, O_WRONLY);
    fs.writeSync(writer, chunk, 0, chunk.length, position);
    fs.closeSync(writer);
  }
  if (fs.fstatSync(fd).mode !== mode) fs.chmodSync(file, mode);
  fs.closeSync(fd);
}
