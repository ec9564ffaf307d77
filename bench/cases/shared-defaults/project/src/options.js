const DEFAULTS = Object.freeze({
  timeoutMs: 5000,
  headers: { accept: 'application/json' },
  retry: { attempts: 3, statuses: [502, 503] },
});

function isPlain(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function merge(base, extra) {
  const result = { ...base };
  for (const [key, value] of Object.entries(extra)) {
    result[key] = isPlain(value) && isPlain(base[key]) ? merge(base[key], value) : value;
  }
  return result;
}

export function resolveOptions(...layers) {
  return layers.reduce(merge, DEFAULTS);
}
