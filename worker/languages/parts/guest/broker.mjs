// @ts-check
// Usage: broker.mjs PORT
// Passes requests from the sandbox's commands to the worker, as JSON lines on standard output and input.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

/** @typedef {{ id: number, ok: boolean, text: string }} Answer */

const REFUSED = 422;
/** @type {Map<number, (answer: Answer) => void>} */
const waiting = new Map();
let count = 0;

/** @param {string[]} words @returns {Promise<Answer>} */
function ask(words) {
  const id = ++count;
  process.stdout.write(`${JSON.stringify({ id, words })}\n`);
  return new Promise((resolve) => waiting.set(id, resolve));
}

createInterface({ input: process.stdin })
  .on('line', (line) => {
    /** @type {Answer} */
    const answer = JSON.parse(line);
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  })
  .on('close', () => process.exit());

createServer(async (request, response) => {
  // Tools that download their own toolchains get the same as everyone, as an archive with one folder in it.
  const [, name, version] = /^\/archive\/([\w-]+)\/([\w.-]+)\.tar$/.exec(request.url ?? '') ?? [];
  const words = name && version ? ['toolchain', name, version] : (await text(request)).split('\0').slice(0, -1);
  const answer = await ask(words);
  if (!answer.ok || !name) return response.writeHead(answer.ok ? 200 : REFUSED).end(answer.text);
  const options = ['--hard-dereference', '--exclude=./conda-meta', '--exclude=./share', `--transform=s,^\\.,${name},S`];
  return spawn('tar', ['-c', ...options, '-C', answer.text, '.'], { stdio: ['ignore', 'pipe', 'ignore'] }).stdout.pipe(
    response,
  );
}).listen(Number(process.argv[2]), '127.0.0.1');
