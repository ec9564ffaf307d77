import { mkdir, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type Docker from 'dockerode';
import { MissingLayerError } from '../errors.ts';
import { checkLayerName, layersToPrune } from '../layers.ts';
import type { LayerStore } from '../sandbox.ts';
import { unlessStatus } from './image.ts';

/** Marks containers, and the images made from them, as belonging to one data folder. */
export const STORE_LABEL = 'agent-fix.store';
/** The id of the image at the bottom. A layer on another base system counts as missing. */
export const SYSTEM_LABEL = 'agent-fix.system';

/** Layers as images. The engine does not record when an image was last used, so a file's time stamp does. */
export class ImageLayers implements LayerStore {
  readonly #docker: Docker;
  readonly #store: string;
  readonly #system: string;
  readonly #folder: string;
  readonly #repository: string;

  constructor(docker: Docker, { store, system }: { store: string; system: string }, folder: string) {
    this.#system = system;
    this.#docker = docker;
    this.#store = store;
    this.#folder = folder;
    this.#repository = `agent-fix-layer-${store}`;
  }

  async has(layer: string): Promise<boolean> {
    return (await this.#inspect(layer)) !== null;
  }

  async list(): Promise<string[]> {
    const images = await this.#docker.listImages({ filters: { reference: [this.#repository] } });
    const tags = images
      .flatMap((image) => image.RepoTags ?? [])
      .filter((tag) => tag.startsWith(`${this.#repository}:`));
    return tags.map((tag) => tag.slice(this.#repository.length + 1));
  }

  async remove(layer: string): Promise<void> {
    await unlessStatus(this.#image(layer).remove({ force: true }), 404, 409);
    await rm(path.join(this.#folder, layer), { force: true });
  }

  /** Returns the id of the layer's image. */
  async use(layer: string): Promise<string> {
    const image = await this.#inspect(layer);
    if (!image) throw new MissingLayerError(layer);
    await this.#touch(layer);
    return image.Id;
  }

  async save(layer: string, container: Docker.Container): Promise<void> {
    await container.commit({ repo: this.#repository, tag: layer });
    await this.#touch(layer);
  }

  async prune(limits: { maxBytes: number; maxAgeMs: number }): Promise<void> {
    const filters = { label: [`${STORE_LABEL}=${this.#store}`] };
    const containers = await this.#docker.listContainers({ all: true, filters });
    const layers = (await this.#docker.listImages({ filters })).flatMap((image) =>
      (image.RepoTags ?? [])
        .filter((tag) => tag.startsWith(`${this.#repository}:`))
        .map(async (tag) => {
          const name = tag.slice(this.#repository.length + 1);
          const used = await stat(path.join(this.#folder, name)).catch(() => null);
          // The newest entry is what the sandbox wrote. The rest is shared.
          const history = await unlessStatus(this.#image(name).history(), 404);
          const inUse = containers.some((container) => container.ImageID === image.Id);
          return { name, inUse, bytes: history?.[0]?.Size ?? 0, usedAt: used?.mtimeMs ?? image.Created * 1000 };
        }),
    );
    for (const name of layersToPrune(await Promise.all(layers), limits)) await this.remove(name);
    await unlessStatus(this.#docker.pruneImages({ filters }), 409);
  }

  async #inspect(layer: string): Promise<Docker.ImageInspectInfo | null> {
    const image = await unlessStatus(this.#image(layer).inspect(), 404);
    return image?.Config.Labels[SYSTEM_LABEL] === this.#system ? image : null;
  }

  #image(layer: string): Docker.Image {
    return this.#docker.getImage(`${this.#repository}:${checkLayerName(layer)}`);
  }

  async #touch(layer: string): Promise<void> {
    await mkdir(this.#folder, { recursive: true });
    await writeFile(path.join(this.#folder, layer), '\n');
  }
}
