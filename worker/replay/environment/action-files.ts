import { SCRATCH } from '../../../sandbox/sandbox.ts';
import { archiveOf } from '../../code/git/archive.ts';
import { actionFolder } from '../workflow/contexts.ts';
import type { JobMachine } from './stand-ins.ts';

const UNPACK_TIMEOUT_MS = 5 * 60_000;
const UNPACK = 'rm -rf "$1" && mkdir -p "$1" && tar -xf "$0" -C "$1" && rm "$0" && : >"$1.done"';

/** Brings other repositories' actions into one sandbox, where a saved layer does not have them already. */
export class ActionFiles {
  readonly #machine: JobMachine;
  readonly #installed = new Set<string>();

  constructor(machine: JobMachine) {
    this.#machine = machine;
  }

  async install(source: { name: string; commit: string }): Promise<void> {
    const { sandbox, repositories, signal } = this.#machine;
    const folder = actionFolder(source);
    if (this.#installed.has(folder) || (await sandbox.readFile(`${folder}.done`))) return;
    const found = await repositories?.commit(source.name, source.commit, signal);
    if (!found) throw new Error(`${source.name}@${source.commit} could no longer be fetched`);
    const archive = `${SCRATCH}/action.tar`;
    await sandbox.writeFile(archive, await archiveOf(found.repository, found.commit));
    const unpacked = await sandbox.run({
      argv: ['sh', '-c', UNPACK, archive, folder],
      timeoutMs: UNPACK_TIMEOUT_MS,
      signal,
    });
    if (unpacked.exitCode !== 0)
      throw new Error(`${source.name} could not be unpacked: ${unpacked.output.slice(-500)}`);
    this.#installed.add(folder);
  }
}
