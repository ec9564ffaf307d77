import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type Docker from 'dockerode';
import { SandboxUnavailableError } from '../errors.ts';
import { SANDBOX_FOLDER } from '../guest-setup.ts';

/** Resolves to null when the engine answers with one of these statuses. */
export async function unlessStatus<T>(request: Promise<T>, ...statuses: number[]): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes((error as { statusCode: number }).statusCode)) return null;
    throw error;
  }
}

/** Returns the operator's image, or else the one of sandbox/Dockerfile, which is built when it is missing. */
export async function ensureImage(docker: Docker, chosen: string | undefined): Promise<string> {
  const recipe = readFileSync(path.join(SANDBOX_FOLDER, 'Dockerfile'));
  const image = chosen ?? `agent-fix-sandbox:${createHash('sha256').update(recipe).digest('hex').slice(0, 12)}`;
  if (await unlessStatus(docker.getImage(image).inspect(), 404)) return image;
  if (chosen) throw new SandboxUnavailableError(`Docker has no image ${image}.`, `Run: docker pull ${image}`);

  const build = await docker.buildImage({ context: SANDBOX_FOLDER, src: ['Dockerfile'] }, { t: image, forcerm: true });
  // A failed build still ends its stream normally.
  const events = await new Promise<{ error?: string }[]>((resolve, reject) => {
    docker.modem.followProgress(build, (error, all) => (error ? reject(error) : resolve(all)));
  });
  const failure = events.find((event) => event.error)?.error;
  if (!failure) return image;
  throw new SandboxUnavailableError(
    `The sandbox image could not be built: ${failure}`,
    'Name an image in AGENT_FIX_SANDBOX_IMAGE, or set AGENT_FIX_SANDBOX=bubblewrap.',
  );
}
