import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { SandboxUnavailableError } from '../errors.ts';
import type { DebianMirrors } from '../system/recipe.ts';
import { readOrEmpty, withoutLogins } from './operator-settings.ts';

const CHANNEL = 'conda-forge';
const CondaSettings = z
  .object({
    channel_alias: z.string().nullish(),
    channels: z.array(z.string()).nullish(),
    custom_channels: z.record(z.string(), z.string()).nullish(),
  })
  .nullable();

/** The archives that this machine's own apt uses, if they are Debian's. */
export async function debianMirrorsOfHost(): Promise<DebianMirrors> {
  const [main, security] = await Promise.all(['Debian', 'Debian-Security'].map(archiveLabelled));
  return { main, security };
}

async function archiveLabelled(label: string): Promise<string | undefined> {
  const query = ['indextargets', '--format', '$(REPO_URI)', `Label: ${label}`];
  const { stdout } = await promisify(execFile)('apt-get', query).catch(() => ({ stdout: '' }));
  return /^https?:\S+/m.exec(withoutLogins(stdout))?.[0];
}

/** conda-forge as the operator's conda finds it. Left as a bare name, it is found by the solver's own default. */
export function condaChannel(env: NodeJS.ProcessEnv, home: string): string {
  const files = ['/etc/conda/.condarc', `${home}/.condarc`, `${home}/.mambarc`, env.CONDARC];
  const settings: NonNullable<z.infer<typeof CondaSettings>> = Object.assign({}, ...files.map(readCondaSettings));
  const listed = settings.channels?.find((channel) => channel.replace(/\/$/, '').endsWith(`/${CHANNEL}`));
  const server = settings.custom_channels?.[CHANNEL] || env.CONDA_CHANNEL_ALIAS || settings.channel_alias;
  return withoutLogins(listed ?? (server ? `${server.replace(/\/$/, '')}/${CHANNEL}` : CHANNEL));
}

function readCondaSettings(file: string | undefined): z.infer<typeof CondaSettings> {
  try {
    return CondaSettings.parse(parseYaml(readOrEmpty(file), { uniqueKeys: false }));
  } catch {
    // The parser's message quotes the file, which may hold a token.
    throw new SandboxUnavailableError(`${file} is not a valid conda settings file.`, 'Correct it, or move it away.');
  }
}
