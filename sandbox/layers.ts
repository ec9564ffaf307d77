export function checkLayerName(layer: string): string {
  if (/^[a-z0-9][a-z0-9-]{0,127}$/.test(layer)) return layer;
  throw new Error(`"${layer}" is not a layer name: use up to 128 lower-case letters, digits and hyphens.`);
}

export interface LayerUse {
  name: string;
  bytes: number;
  usedAt: number;
  inUse: boolean;
}

/** The layers that pruning removes: those unused for too long, then the least recently used. */
export function layersToPrune(layers: readonly LayerUse[], limits: { maxBytes: number; maxAgeMs: number }): string[] {
  let total = layers.reduce((sum, layer) => sum + layer.bytes, 0);
  const doomed: string[] = [];
  for (const layer of layers.toSorted((a, b) => a.usedAt - b.usedAt)) {
    if (layer.inUse || (total <= limits.maxBytes && Date.now() - layer.usedAt <= limits.maxAgeMs)) continue;
    doomed.push(layer.name);
    total -= layer.bytes;
  }
  return doomed;
}
