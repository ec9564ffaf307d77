import path from 'node:path/posix';
import picomatch from 'picomatch';
import { CHECKOUT, type Sandbox } from '../../../sandbox/sandbox.ts';
import { decodeText } from '../../../src/domain/encoding.ts';
import type { Step, StepAction } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type { PublicRepositories } from '../../code/git/public-repositories.ts';
import { NoSuchToolchain } from '../../languages/parts/toolchain.ts';
import { standInFor } from '../workflow/actions/registry.ts';
import { MAX_FILE_BYTES } from '../workflow/read-bytes.ts';
import type { Handover } from '../workflow/step-state.ts';
import { ARCHIVE, ARCHIVE_TIMEOUT_MS, type JobArtifacts, MAX_ARTIFACT_BYTES } from './artifacts.ts';
import { isCache, restoreCache } from './caches.ts';
import { absoluteIn, findFiles } from './find-files.ts';
import type { Image } from './image.ts';

/** What a job's steps run on. */
export interface JobMachine {
  sandbox: Sandbox;
  image: Image;
  repositories?: PublicRepositories;
  asOf?: string;
  artifacts?: JobArtifacts;
  signal?: AbortSignal;
}

/** With an `obstacle`, the step has failed. */
interface Done {
  handover?: Handover;
  output?: string;
  obstacle?: string;
}

type Inputs = Record<string, string>;

const UNPACK = { zip: 'mkdir -p "$1" && unzip -qo "$0" -d "$1"', tar: 'mkdir -p "$1" && tar -xf "$0" -C "$1"' };

async function setUpToolchains(
  uses: string,
  inputs: Inputs,
  versions: Inputs,
  folder: string,
  { sandbox, image }: JobMachine,
): Promise<Done> {
  async function readFile(file: string): Promise<string | null> {
    const bytes = await sandbox.readFile(absoluteIn(folder, file), MAX_FILE_BYTES).catch(() => null);
    return bytes && decodeText(bytes).replaceAll('\r\n', '\n');
  }
  const { toolchains = {}, extras, env } = await standInFor(uses, inputs, readFile);
  const handover: Required<Handover> = { env: { ...env }, path: [], outputs: {} };
  const lines: string[] = [];
  for (const [tool, listed = ''] of Object.entries(toolchains)) {
    const asked = listed.trim().split(/\s*\n\s*/);
    for (const wanted of asked.with(-1, versions[tool] ?? asked.at(-1) ?? '').filter(Boolean)) {
      const provided = await image.provide(tool, wanted, extras);
      const { version, home } = provided;
      handover.path.push(...provided.path.toReversed());
      Object.assign(handover.env, provided.env);
      Object.assign(handover.outputs, {
        [`${tool}-version`]: version,
        [`${tool}-path`]: `${home}/bin/${tool}`,
        version,
        name: wanted,
        path: home,
      });
      lines.push(`${tool} ${version}`);
    }
  }
  return { handover, output: lines.join('\n') };
}

async function upload(inputs: Inputs, folder: string, { sandbox, artifacts, signal }: JobMachine): Promise<Done> {
  const patterns = (inputs.path ?? '').split('\n').filter((line) => line.trim());
  const files = await findFiles(sandbox, folder, patterns, signal);
  const bases = patterns
    .filter((line) => !line.trim().startsWith('!'))
    .map((line) => picomatch.scan(absoluteIn(folder, line)).base);
  // The archive starts at the deepest folder that holds every path searched.
  let root = bases[0] ?? folder;
  while (root !== '/' && (files.includes(root) || !bases.every((base) => `${base}/`.startsWith(`${root}/`))))
    root = path.dirname(root);
  if (files.length === 0) return { output: 'No files were found.' };
  const stdin = files.map((file) => path.relative(root, file)).join('\0');
  const argv = ['tar', '-chf', ARCHIVE, '-C', root, '--null', '-T', '-'];
  const packed = await sandbox.run({ argv, stdin, timeoutMs: ARCHIVE_TIMEOUT_MS, signal });
  const content = packed.exitCode === 0 && (await sandbox.readFile(ARCHIVE, MAX_ARTIFACT_BYTES).catch(() => null));
  if (!content)
    return { obstacle: 'Its files could not be packed, or are larger than 500 MiB.', output: packed.output };
  artifacts?.upload?.({ name: inputs.name || 'artifact', format: 'tar', content });
  return {};
}

async function download(inputs: Inputs, folder: string, { sandbox, artifacts, signal }: JobMachine): Promise<Done> {
  const { name, pattern } = inputs;
  const matches = picomatch(pattern || '*', { dot: true });
  const isWanted = (one: string): boolean => (name ? one === name : !isCache(one) && matches(one));
  const found = (await artifacts?.download(isWanted, Boolean(name))) ?? [];
  if (found.length === 0) {
    return {
      obstacle: `The artifact ${name || pattern || '*'} is not in the real run, and no job that can run here makes it.`,
    };
  }
  const target = absoluteIn(folder, inputs.path ?? '.');
  for (const artifact of found) {
    const into = name || inputs['merge-multiple'] === 'true' ? target : path.join(target, path.basename(artifact.name));
    await sandbox.writeFile(ARCHIVE, artifact.content);
    const { exitCode, output } = await sandbox.run({
      argv: ['sh', '-c', UNPACK[artifact.format], ARCHIVE, into],
      timeoutMs: ARCHIVE_TIMEOUT_MS,
      signal,
    });
    if (exitCode !== 0) return { obstacle: `The artifact ${artifact.name} could not be unpacked.`, output };
  }
  return { handover: { outputs: { 'download-path': target } } };
}

/** Does, from the worker, what an action would have asked of the runner's services or of a download site. */
export async function performStandIn(
  action: Exclude<StepAction, { kind: 'javascript' }>,
  step: Step,
  machine: JobMachine,
): Promise<Done> {
  const folder = step.env.GITHUB_WORKSPACE ?? CHECKOUT;
  if (action.kind === 'unreplayable') return { obstacle: action.reason };
  if (action.kind === 'upload') return upload(action.inputs, folder, machine);
  // As on GitHub, a cache is saved when its job ends.
  if (action.kind === 'save') return {};
  if (action.kind === 'restore') return restoreCache(action.inputs, folder, machine.sandbox, machine.artifacts);
  if (action.kind === 'download') return download(action.inputs, folder, machine);
  return setUpToolchains(step.run, action.inputs, action.versions, folder, machine).catch((error: unknown) => {
    if (!(error instanceof NoSuchToolchain)) throw error;
    return { obstacle: `Its toolchain could not be provided: ${oneLine(error.message, 300)}`, output: error.message };
  });
}
