import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Command } from 'commander';
import { openLocalTask } from '../cli/check-options.ts';
import { readGitEnv } from '../cli/settings/git.ts';
import { openDriver } from '../cli/settings/sandbox.ts';
import { configSchema } from '../src/domain/config.ts';
import { openSymbolIndex } from '../worker/agent/research/symbol-index.ts';
import { createSearchCommitsTool } from '../worker/agent/tools/search-commits.ts';
import { createSearchDefinitionTool } from '../worker/agent/tools/search-definition.ts';
import { runGit } from '../worker/code/git/run-git.ts';
import { prepareEnvironment } from '../worker/replay/environment/prepare.ts';
import { medianMs, timeMs } from './timing.ts';

interface Options {
  symbols: string[];
  pattern: string;
  files: string[];
}

async function measure(repo: string, { symbols, pattern, files }: Options): Promise<void> {
  const { task, repository, folder } = await openLocalTask({ repo, command: 'true' });
  const config = configSchema.parse({ setup: { install: [], build: [] } });
  const environment = await prepareEnvironment({ driver: await openDriver(), repository, task, config });
  const cacheFolder = await mkdtemp(path.join(tmpdir(), 'agent-fix-bench-'));
  const git = (...args: string[]): Promise<Buffer> => runGit(args, folder, { env: readGitEnv() });
  const openIndex = () => openSymbolIndex({ environment, cacheFolder, repositoryName: task.repository, trusted: true });
  const msPerSymbol = async (work: (symbol: string) => unknown): Promise<number> =>
    (await medianMs(async () => {
      for (const symbol of symbols) await work(symbol);
    })) / symbols.length;
  try {
    const indexMs = await timeMs(openIndex);
    const indexMegabytes =
      (await stat(path.join(cacheFolder, 'symbols', (await readdir(path.join(cacheFolder, 'symbols')))[0] ?? '')))
        .size /
      2 ** 20;
    const definitions = createSearchDefinitionTool({ history: environment, openIndex, focus: () => files, frames: [] });
    const index = await openIndex();
    const lookUpMs = await msPerSymbol((symbol) => index.find(symbol));
    const showMs = await msPerSymbol((symbol) => definitions.run({ symbol }));
    const grepMs = await msPerSymbol((symbol) => git('grep', '-nw', '-e', symbol));
    const searchMs = await timeMs(() => createSearchCommitsTool(environment, () => files).run({ pattern }));
    const firstLogMs = await timeMs(() => git('log', '--oneline', '-6', `-G${pattern}`));
    const wholeLogMs = await timeMs(() => git('log', '--oneline', `-G${pattern}`));
    console.table({
      commits: Number(await git('rev-list', '--count', 'HEAD')),
      'index: seconds': indexMs / 1000,
      'index: MiB, on disk and in memory': indexMegabytes,
      "worker's peak MiB": process.resourceUsage().maxRSS / 1024,
      'look-up: ms': lookUpMs,
      'git grep ÷ look-up': grepMs / lookUpMs,
      'git grep ÷ look-up with the source shown': grepMs / showMs,
      'history search: ms': searchMs,
      'git log -G to six hits ÷ history search': firstLogMs / searchMs,
      'git log -G to the end ÷ history search': wholeLogMs / searchMs,
    });
  } finally {
    await rm(cacheFolder, { recursive: true, force: true });
    await environment.dispose();
  }
}

await new Command('npm run bench:research --')
  .description('Times the symbol index and the history search against plain git')
  .argument('<repo>', 'a clone of a large repository')
  .requiredOption('--symbols <names...>', 'definitions to look up')
  .requiredOption('--pattern <regex>', 'what to search the history for')
  .requiredOption('--files <paths...>', 'the files of a crash, where the search starts')
  .action(measure)
  .parseAsync();
