import yaml from 'js-yaml';

export function readSettings(text) {
  return { workers: 3, ...yaml.safeLoad(text) };
}
