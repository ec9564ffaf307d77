import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { Command, Option } from 'commander';
import { z } from 'zod';
import { progress } from '../../cli/output.ts';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import { oneLine } from '../../src/domain/text.ts';
import { readCases } from './cases.ts';
import { isReplayed, type Row, summarise } from './results.ts';
import { ACT, type Bench, OURS, runCase } from './run-case.ts';

interface Options {
  repos: string;
  out: string;
  runner: 'agent-fix' | 'act';
  limit: string;
  only?: string[];
  leaveOut?: string;
}

function describe(row: Row): string {
  const last = row.withFix ?? row.atCommit;
  const outcomes = [row.atCommit, row.withFix].flatMap((one) => (one ? [`${one.outcome} in ${one.seconds} s`] : []));
  const verdict = isReplayed(row) ? 'replayed' : 'NOT replayed';
  return `${row.id}, ${row.job}: ${verdict} (${outcomes.join(', then ')}). ${oneLine(isReplayed(row) ? row.atCommit.reason : last.reason, 300)}`;
}

async function measure(file: string, options: Options): Promise<void> {
  const limitSeconds = Number(options.limit);
  if (!(limitSeconds > 0)) throw new UsageError(`--limit ${options.limit} is no time.`, 'Give a number of seconds.');
  const bench: Bench = {
    reposFolder: path.resolve(options.repos),
    outFolder: path.resolve(options.out, options.runner),
    limitSeconds,
    program: options.runner === 'act' ? ACT : OURS,
  };
  const leftOut = z
    .record(z.string(), z.string())
    .parse(options.leaveOut ? JSON.parse(await readFile(options.leaveOut, 'utf8')) : {});
  const chosen = (await readCases(file)).filter(({ id }) => options.only?.includes(id) ?? true);
  if (chosen.length === 0) throw new UsageError('No case was chosen.', 'Give --only ids that the case file has.');
  const rows: Row[] = [];
  for (const item of chosen) {
    const row = await runCase(item, bench);
    progress(describe(row));
    rows.push(row);
  }
  console.log(JSON.stringify(summarise(rows, leftOut)));
}

await new Command('npm run bench:replay --')
  .description('Replays real CI jobs: a green one must pass, and a red one must fail and then pass with its fix')
  .argument('<cases>', 'a file with one case a line')
  .requiredOption('--repos <dir>', 'clones of the repositories and of their actions, as OWNER/NAME')
  .requiredOption('--out <dir>', 'where results go; the same folder again resumes')
  .addOption(new Option('--runner <name>', 'what runs the jobs').choices(['agent-fix', 'act']).default('agent-fix'))
  .option('--limit <seconds>', 'the time for one case', '1800')
  .option('--only <ids...>', 'run just these cases')
  .option('--leave-out <file>', 'JSON from case ids to the evidence that they cannot run on this machine')
  .action(measure)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  });
