import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Command, Option } from 'commander';
import { progress } from '../../cli/output.ts';
import { openServices } from '../../cli/services.ts';
import { parseConfig } from '../../src/config/parse-config.ts';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import { readCases } from './cases.ts';
import type { Bench } from './prepared-case.ts';
import { predictions, type Row, rowOnce, summarise } from './results.ts';
import { runCase, runIncident } from './run-case.ts';

interface Options {
  repos: string;
  out: string;
  mode: Bench['mode'];
  solver: Bench['solver'];
  only?: string[];
  config?: string;
}

async function casesIn(file: string, bench: Bench): Promise<{ id: string; run(): Promise<Row> }[]> {
  if (!file.endsWith('.tar.gz'))
    return (await readCases(file)).map((given) => ({ id: given.id, run: () => runCase(given, bench) }));
  if (bench.solver !== 'agent-fix') throw new UsageError(`Only our proof can grade ${file}.`, 'Leave out --solver.');
  const id = path.basename(file, '.tar.gz');
  return [{ id, run: () => runIncident(id, file, bench) }];
}

async function measure(files: string[], options: Options): Promise<void> {
  const { models, ...services } = await openServices();
  if (!models) throw new UsageError('No model is configured.', 'Set OPENAI_API_KEY or OPENAI_BASE_URL.');
  const config = options.config ? parseConfig(await readFile(options.config), options.config) : DEFAULT_CONFIG;
  const bench: Bench = {
    services: { ...services, models },
    solver: options.solver,
    config,
    mode: options.mode,
    reposFolder: options.repos,
    outFolder: path.resolve(options.out, options.solver, options.mode),
  };
  const cases = (await Promise.all(files.map((file) => casesIn(file, bench)))).flat();
  const chosen = cases.filter(({ id }) => options.only?.includes(id) ?? true);
  if (chosen.length === 0) throw new UsageError('No case was chosen.', 'Give --only ids that the case files have.');
  const rows: Row[] = [];
  for (const { id, run } of chosen) {
    progress(`== ${id}`);
    rows.push(await rowOnce(bench.outFolder, id, run));
    await writeFile(
      path.join(bench.outFolder, 'predictions.jsonl'),
      predictions(rows, `${bench.solver}/${models.main.name}`),
    );
  }
  console.table(
    rows.map(({ id, solved, outcome, verdict, usage, seconds }) => ({
      id,
      solved,
      outcome,
      verdict,
      calls: usage.modelCalls,
      input: usage.inputTokens,
      seconds,
    })),
  );
  console.log(JSON.stringify(summarise(rows)));
}

await new Command('npm run bench:repair --')
  .description(
    'Repairs bugs and red runs with the configured model, and grades each patch by the upstream tests or the job',
  )
  .argument('<cases...>', 'case files and incident bundles')
  .requiredOption('--repos <dir>', 'the folder that holds a clone of each repository')
  .requiredOption('--out <dir>', 'where results go; the same folder again resumes')
  .addOption(new Option('--mode <mode>', 'what the agent is shown').choices(['issue', 'ci']).default('issue'))
  .addOption(
    new Option('--solver <name>', 'what repairs').choices(['agent-fix', 'mini-swe-agent']).default('agent-fix'),
  )
  .option('--only <ids...>', 'run just these cases')
  .option('--config <file>', 'an agent-fix.yml for every case')
  .action(measure)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  });
