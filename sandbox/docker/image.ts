import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import type Docker from 'dockerode';
import { pack } from 'tar-stream';
import { SandboxUnavailableError } from '../errors.ts';
import { OWN_FOLDER, SANDBOX_FOLDER, STORE_FOLDER } from '../guest-setup.ts';
import {
  aptSources,
  type BuildSettings,
  buildFailure,
  DEBIAN_RELEASE,
  digest,
  filesIn,
  STAGES,
} from '../system/recipe.ts';

const REPOSITORY = 'agent-fix-sandbox';
const STORE_VOLUME = 'agent-fix-packages';

type File = readonly [name: string, content: Buffer | string];

/** Resolves to null when the engine answers with one of these statuses. */
export async function unlessStatus<T>(request: Promise<T>, ...statuses: number[]): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes((error as { statusCode: number }).statusCode)) return null;
    throw error;
  }
}

/** The engine fills each volume from the image when it is first mounted. A job can neither write nor move a mount. */
export function ownMounts(image: string, isBuilder: boolean): Docker.MountSettings[] {
  return [
    { Type: 'volume', Source: `agent-fix-own-${image.slice(-16)}`, Target: OWN_FOLDER, ReadOnly: true },
    { Type: 'volume', Source: STORE_VOLUME, Target: STORE_FOLDER, ReadOnly: !isBuilder },
    // These have lock files, with which one job could hold up every builder.
    ...(isBuilder ? [] : ['downloads', 'locks']).map(
      (name): Docker.MountSettings => ({
        Type: 'tmpfs',
        Source: '',
        Target: `${STORE_FOLDER}/${name}`,
        ReadOnly: true,
      }),
    ),
  ];
}

/** The image of sandbox/Dockerfile, on Debian's or on the operator's. It is built when it is missing. */
export async function ensureImage(
  docker: Docker,
  chosen: string | undefined,
  settings: BuildSettings,
): Promise<Docker.ImageInspectInfo> {
  const own = chosen && (await unlessStatus(docker.getImage(chosen).inspect(), 404));
  if (own === null) throw new SandboxUnavailableError(`Docker has no image ${chosen}.`, `Run: docker pull ${chosen}`);
  const base = own ? own.Id : `debian:${DEBIAN_RELEASE}`;
  const files = recipeFiles();
  const tag = digest(base, settings.variant, ...files.flat());
  const built = await unlessStatus(docker.getImage(`${REPOSITORY}:${tag}`).inspect(), 404);
  if (built) return built;

  settings.onProgress("Building the sandbox's base system as a Docker image. This takes a few minutes, once.");
  // Another image may be of another release, and knows its own archives.
  const sources = chosen ? '' : aptSources(await settings.debianMirrors());
  const variables = { ...settings.env, BASE_IMAGE: base, APT_SOURCES: sources };
  const id = await build(docker, [...files, ['certificates.pem', settings.certificates]], variables);
  // The volumes are filled before the tag lets other workers use them.
  const filler = await docker.createContainer({
    Image: id,
    Cmd: ['true'],
    HostConfig: { Mounts: ownMounts(id, true) },
  });
  await filler.remove({ v: true });
  await docker.getImage(id).tag({ repo: REPOSITORY, tag });
  return docker.getImage(id).inspect();
}

function recipeFiles(): File[] {
  const inFolders = ['guest', ...STAGES.map((stage) => `system/${stage}`)].flatMap((folder) =>
    filesIn(path.join(SANDBOX_FOLDER, folder)).map(([name, content]): File => [`${folder}/${name}`, content]),
  );
  return [['Dockerfile', readFileSync(path.join(SANDBOX_FOLDER, 'Dockerfile'))], ...inFolders];
}

/** The engine may not see the worker's files, so they travel as an archive. Returns the image's id. */
async function build(docker: Docker, files: readonly File[], buildargs: Record<string, string>): Promise<string> {
  const archive = pack();
  for (const [name, content] of files) archive.entry({ name }, content);
  archive.finalize();
  // The engine's own network reaches whatever its machine does, such as a mirror behind a VPN.
  const options = { buildargs, networkmode: 'host', forcerm: true };
  const progress = await docker.buildImage(Readable.from(archive, { objectMode: false }), options);
  // A failed build still ends its stream normally.
  const events = await new Promise<{ stream?: string; error?: string; aux?: { ID?: string } }[]>((resolve, reject) => {
    docker.modem.followProgress(progress, (error, all) => (error ? reject(error) : resolve(all)));
  });
  const id = events.findLast((event) => event.aux?.ID)?.aux?.ID;
  if (id && !events.some((event) => event.error)) return id;
  throw buildFailure(events.map((event) => event.stream ?? event.error ?? '').join(''));
}
