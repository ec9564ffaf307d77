import yaml from 'js-yaml';

export function readSettings(text) {
  return { retries: 3, ...yaml.safeLoad(text) };
}
