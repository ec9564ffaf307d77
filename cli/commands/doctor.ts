import { execFile } from 'node:child_process';
import { access, constants, mkdir } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { Redis } from 'ioredis';
import semver from 'semver';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import { createGitHubApp } from '../../src/github/app.ts';
import { tlsOptions } from '../../src/queue/connection.ts';
import { describeFullDisk, describeRefusedWrites } from '../../src/queue/redis-faults.ts';
import { checkDeliveries, checkInstallations, checkRegistration } from '../../src/setup/app-health.ts';
import { tryOutModel } from '../../worker/agent/models/try-out.ts';
import { finish, type OutputOptions } from '../output.ts';
import { readApiUrl, readRedisUrl } from '../settings/app.ts';
import { findCredentials } from '../settings/credentials.ts';
import { openModels } from '../settings/models.ts';
import { dataFolder } from '../settings/read.ts';
import { openDriver } from '../settings/sandbox.ts';

interface Finding {
  name: string;
  /** A warning limits what agent-fix can do. A failure stops it. */
  status: 'ok' | 'warning' | 'failed';
  /** What was found, or what is wrong and the remedy. */
  detail: string;
}

export function define(command: Command): void {
  command.option('--json', 'print the findings as JSON').action(async (options: OutputOptions) => {
    const checks = [
      await check('Node.js', 'failed', checkNode),
      await check('git', 'failed', checkGit),
      await check('Data folder', 'failed', checkDataFolder),
      await check('Redis', 'failed', checkRedis),
      ...(await checkSandbox()),
      await check('Model', 'warning', checkModel),
      ...(await checkGitHub()),
    ];
    const ok = checks.every(({ status }) => status !== 'failed');
    finish(options, { json: { ok, checks }, text: checks.map(describe).join('\n'), ok });
  });
}

function describe({ name, status, detail }: Finding): string {
  return `${status.padEnd(8)}${name.padEnd(13)}${detail.replaceAll('\n', `\n${' '.repeat(21)}`)}`;
}

async function check(
  name: string,
  otherwise: Finding['status'],
  probe: () => Promise<string> | string,
): Promise<Finding> {
  try {
    return { name, status: 'ok', detail: await probe() };
  } catch (error) {
    return { name, status: otherwise, detail: messageOf(error) };
  }
}

function checkNode(): string {
  if (semver.gte(process.version, '20.20.0')) return process.version;
  throw new UsageError(`${process.version} is too old.`, 'Install Node.js 20.20 or later.');
}

async function checkGit(): Promise<string> {
  const version = await versionOf('git');
  if (semver.satisfies(semver.coerce(version) ?? '', '>=2.39')) return version;
  throw new UsageError(`${version} is too old to merge without a work tree.`, 'Install git 2.39 or later.');
}

async function versionOf(program: string): Promise<string> {
  const { stdout } = await promisify(execFile)(program, ['--version']).catch(() => {
    throw new UsageError(`${program} is not installed.`, `Run: sudo apt-get install ${program}`);
  });
  return /\d+\.[\d.]+/.exec(stdout)?.[0] ?? 'installed';
}

async function checkDataFolder(): Promise<string> {
  const folder = dataFolder();
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new UsageError(messageOf(error), 'Set AGENT_FIX_DATA_DIR to a folder that this user may write.');
  }
  const full = await describeFullDisk(folder);
  if (full) throw new UsageError(full, 'Free some space.');
  return folder;
}

async function checkRedis(): Promise<string> {
  const url = readRedisUrl();
  if (!url) return `${await versionOf('redis-server')}, started privately when needed`;
  const redis = new Redis(url, { ...tlsOptions(url), retryStrategy: () => null, commandTimeout: 5000 }).on(
    'error',
    () => {},
  );
  try {
    await redis.ping().catch((error: unknown) => {
      throw new UsageError(
        `No answer at REDIS_URL: ${messageOf(error)}`,
        'Start it, or unset REDIS_URL for a private one.',
      );
    });
    const fault = describeRefusedWrites(await redis.info().catch(() => ''));
    if (fault) throw new Error(fault);
    return 'answers at REDIS_URL';
  } finally {
    redis.disconnect();
  }
}

async function checkToolchains(sandbox: Sandbox): Promise<string> {
  const { length } = await sandbox.packageVersions('python');
  if (length > 0) return `fetched on first use from conda-forge, which lists ${length} versions of Python`;
  throw new UsageError('The conda channel has no Python.', 'Name a mirror of conda-forge in AGENT_FIX_CONDA_CHANNEL.');
}

async function checkSandbox(): Promise<Finding[]> {
  const tools: Finding[] = [];
  const isolation = await check('Sandbox', 'failed', async () => {
    const driver = await openDriver();
    const sandbox = await driver.start().catch((error: unknown) => {
      if (error instanceof UsageError) throw error;
      throw new UsageError(messageOf(error), 'docs/sandbox.md says what the machine and an image need.');
    });
    try {
      tools.push(await check('Toolchains', 'warning', () => checkToolchains(sandbox)));
      return driver.name;
    } finally {
      await sandbox.close();
    }
  });
  return [isolation, ...tools];
}

async function checkModel(): Promise<string> {
  const models = openModels();
  if (models) return (await Promise.all([...new Set([models.main, models.research])].map(tryOutModel))).join('\n');
  throw new UsageError('None is configured.', 'Set OPENAI_API_KEY, or OPENAI_BASE_URL and AGENT_FIX_MODEL.');
}

async function checkGitHub(): Promise<Finding[]> {
  const name = 'GitHub App';
  try {
    const credentials = await findCredentials();
    if (!credentials) {
      return [
        { name, status: 'warning', detail: 'No credentials are set. Local commands need none.\nRun: agent-fix setup' },
      ];
    }
    const app = createGitHubApp({ ...credentials, apiUrl: readApiUrl() });
    return [
      { name, status: 'ok', detail: await checkRegistration(app) },
      await check('Installed', 'warning', () => checkInstallations(app)),
      await check('Webhooks', 'warning', () => checkDeliveries(app)),
    ];
  } catch (error) {
    return [{ name, status: 'failed', detail: messageOf(error) }];
  }
}
