import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';

const { O_RDONLY, O_WRONLY, O_CREAT, O_TRUNC, O_NONBLOCK } = fs.constants;

/** Without O_NONBLOCK, a named pipe in the file's place would hang the supervisor. */
function openRegular(file, flags) {
  const fd = fs.openSync(file, flags | O_NONBLOCK);
  if (fs.fstatSync(fd).isFile()) return fd;
  fs.closeSync(fd);
  throw new Error(`${file} is not a regular file.`);
}

export function createFile(file) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  return openRegular(file, O_WRONLY | O_CREAT | O_TRUNC);
}

export async function read(stream, { file }) {
  await pipeline(fs.createReadStream(file, { fd: openRegular(file, O_RDONLY) }), stream.resume());
}

export async function write(stream, { file }) {
  const target = fs.createWriteStream(file, { fd: createFile(file) });
  stream.on('close', () => target.destroy()).pipe(target);
  await new Promise((resolve, reject) => target.on('close', resolve).on('error', reject));
  stream.end();
}

/** Overwrites secrets where an install left them, with filler of the same length so that formats stay valid. */
export function erase(stream, { secrets, folders }) {
  if (secrets.length === 0) return stream.resume().end();
  const options = { input: secrets.join('\n'), maxBuffer: 2 ** 26, encoding: 'utf8' };
  const found = spawnSync('grep', ['-rlFZ', '-D', 'skip', '-f', '-', ...folders], options);
  if (found.status !== 0 && found.status !== 1) throw new Error(`Cannot search for credentials: ${found.stderr}`);
  for (const file of found.stdout.split('\0').filter(Boolean)) {
    const bytes = fs.readFileSync(file);
    for (const secret of secrets) {
      const length = Buffer.byteLength(secret);
      for (let at = bytes.indexOf(secret); at >= 0; at = bytes.indexOf(secret, at + length)) {
        bytes.fill('*', at, at + length);
      }
    }
    const { mode } = fs.statSync(file);
    fs.chmodSync(file, 0o600);
    fs.writeFileSync(file, bytes);
    fs.chmodSync(file, mode);
  }
  stream.resume().end();
}
