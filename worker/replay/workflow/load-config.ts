import { CONFIG_PATHS, parseConfig } from '../../../src/config/parse-config.ts';
import { type Config, DEFAULT_CONFIG } from '../../../src/domain/config.ts';
import type { Repository } from '../../code/git/repository.ts';
import { readBytes } from './read-bytes.ts';

/** The repository's settings at `commit`, or the defaults when it has none. */
export async function loadConfig(repository: Repository, commit: string): Promise<Config> {
  for (const path of CONFIG_PATHS) {
    const bytes = await readBytes(repository, commit, path);
    if (bytes) return parseConfig(bytes, path);
  }
  return DEFAULT_CONFIG;
}
