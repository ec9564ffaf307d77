// Stands in for one of the project's programs: gdb talks to the worker, and the program gets our standard streams.
import { spawn, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { waitForWorker } from '../../../parts/guest/serve.mjs';

const [program, ...args] = process.argv.slice(2);
const quote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
// rust-gdb adds the printers for Vec, String and the like.
const isRust = readFileSync(program).includes('/rustc/') && spawnSync('rust-gdb', ['--version']).status === 0;
const settings = [
  'set exec-wrapper env AGENT_FIX_DEBUG_RESTARTED=1',
  `set args ${args.map(quote).join(' ')} <&3 >&4 2>&5 3<&- 4>&- 5>&-`,
];

const worker = await waitForWorker([program, ...args.slice(0, 10)]);
const gdb = spawn(
  isRust ? 'rust-gdb' : 'gdb',
  [
    '--interpreter=mi3',
    '--quiet',
    '--nx',
    '--return-child-result',
    program,
    ...settings.flatMap((line) => ['-ex', line]),
  ],
  { stdio: ['pipe', 'pipe', 'ignore', 0, 1, 2], env: { ...process.env, SHELL: '/bin/sh' } },
);
gdb.stdout
  .pipe(worker)
  .pipe(gdb.stdin)
  .on('error', () => {});
gdb.on('exit', (code) => process.exit(code ?? 1));
