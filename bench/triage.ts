import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { triageLog } from '../worker/replay/log/triage.ts';

const CAUSE = "src/ledger.c:41:7: error: 'total' undeclared";
const THIS_FILE = fileURLToPath(import.meta.url);

interface Sample {
  milliseconds: number;
  peakMegabytes: number;
  foundCause: boolean;
}

export interface TriageBenchmark {
  /** Peak resident memory of a process that triages 100 MB. */
  peakMegabytes: number;
  /** The time for 100 MB over the time for 10 MB: about 10 when growth is linear. */
  timeRatio: number;
  foundCause: boolean;
}

async function* logWithCauseInTheMiddle(megabytes: number): AsyncGenerator<Uint8Array> {
  const lines = Array.from(
    { length: 1000 },
    (_, n) => `2025-01-01T00:00:00.0000000Z built target part_${n} in ${n} ms\n`,
  );
  const block = Buffer.from(lines.join(''));
  const blocks = Math.ceil((megabytes * 2 ** 20) / block.length);
  for (let index = 0; index < blocks; index++) {
    if (index === Math.floor(blocks / 2)) yield Buffer.from(`${CAUSE}\n`);
    yield block;
  }
  yield Buffer.from('##[error]Process completed with exit code 1.\n');
}

async function sample(megabytes: number): Promise<Sample> {
  const start = performance.now();
  const { excerpt } = await triageLog(logWithCauseInTheMiddle(megabytes));
  const peakMegabytes = process.resourceUsage().maxRSS / 1024;
  return { milliseconds: performance.now() - start, peakMegabytes, foundCause: excerpt.includes(CAUSE) };
}

/** A process of its own, so that the peak is triage's alone. */
async function sampleApart(megabytes: number): Promise<Sample> {
  const { stdout } = await promisify(execFile)(process.execPath, [...process.execArgv, THIS_FILE, String(megabytes)]);
  return JSON.parse(stdout);
}

export async function benchmarkTriage(): Promise<TriageBenchmark> {
  const small = await sampleApart(10);
  const { milliseconds, peakMegabytes, foundCause } = await sampleApart(100);
  return { peakMegabytes, timeRatio: milliseconds / small.milliseconds, foundCause };
}

if (process.argv[1] === THIS_FILE) {
  const megabytes = process.argv[2];
  console.log(JSON.stringify(await (megabytes ? sample(Number(megabytes)) : benchmarkTriage())));
}
