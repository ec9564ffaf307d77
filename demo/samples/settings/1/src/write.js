import yaml from 'js-yaml';

export function writeSettings(settings) {
  return yaml.safeDump(settings, { sortKeys: true });
}
