import { readFileSync } from 'node:fs';
import path from 'node:path';
import { rootCertificates } from 'node:tls';
import { parse as parseToml, stringify as toToml } from 'smol-toml';
import { SandboxUnavailableError } from '../errors.ts';
import { HOME } from '../sandbox.ts';

type Variables = Readonly<Record<string, string | undefined>>;

/** Where the operator's package managers fetch from, without any credential. */
export interface RegistrySettings {
  env: Record<string, string>;
  files: Record<string, string>;
  certificates: string;
}

const PASSED_ON =
  /^(npm_config_registry|YARN_(NPM_REGISTRY_SERVER|REGISTRY)|COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)|PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST)|UV_((EXTRA_)?INDEX_URL|DEFAULT_INDEX)|GO(PROXY|SUMDB|NOSUMDB|PRIVATE|NOPROXY))$/i;
const BUNDLE_VARIABLES = ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'PIP_CERT', 'CURL_CA_BUNDLE'];
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

/** A file may be missing or another user's, and REQUESTS_CA_BUNDLE may name a folder. */
export function readOrEmpty(file: string | undefined): string {
  try {
    return file ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

function readCargoSources(file: string): unknown {
  try {
    return parseToml(readOrEmpty(file)).source;
  } catch {
    // The parser's message quotes the file, which may hold a token.
    throw new SandboxUnavailableError(`${file} is not valid TOML.`, 'Correct it, or move it away.');
  }
}

export function withoutLogins(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, '$1');
}

/** The `key = value` lines of INI-like files, where a value may go on in indented lines. Later files win. */
function readPairs(files: readonly (string | undefined)[]): Variables {
  const texts = files.map((file) => readOrEmpty(file).replace(/\r?\n[ \t]+(?=[^\s#;[=]+[ \t\r]*$)/gm, ' '));
  const lines = texts.flatMap((text) => [...text.matchAll(/^[ \t]*([\w@:./-]+)[ \t]*=[ \t]*"?(.*?)"?[ \t\r]*$/gm)]);
  return Object.fromEntries(lines.map(([, key, value]) => [key, value]));
}

export function readRegistrySettings(given: Variables, home: string): RegistrySettings {
  const env = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
  const npmPrefix = path.dirname(path.dirname(process.execPath));
  const npm = readPairs([`${npmPrefix}/etc/npmrc`, env.npm_config_userconfig ?? `${home}/.npmrc`]);
  const pip = readPairs([
    '/etc/pip.conf',
    `${home}/.pip/pip.conf`,
    `${home}/.config/pip/pip.conf`,
    env.PIP_CONFIG_FILE,
  ]);
  const passedOn = (all: Variables): [string, string | undefined][] =>
    Object.entries(all).filter(([name]) => PASSED_ON.test(name));
  const registry = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? npm.registry;
  const index = env.PIP_INDEX_URL ?? pip['index-url'];
  const variables: Variables = {
    npm_config_registry: registry,
    YARN_NPM_REGISTRY_SERVER: registry,
    COREPACK_NPM_REGISTRY: registry?.replace(/\/$/, ''),
    // Empty is a value here: it is how an operator says that the mirror serves no signatures.
    COREPACK_INTEGRITY_KEYS: given.COREPACK_INTEGRITY_KEYS,
    PIP_INDEX_URL: index,
    UV_DEFAULT_INDEX: index,
    PIP_EXTRA_INDEX_URL: pip['extra-index-url'],
    PIP_TRUSTED_HOST: pip['trusted-host'],
    ...Object.fromEntries([...passedOn(readPairs([`${home}/.config/go/env`])), ...passedOn(env)]),
  };
  const scopes = Object.entries(npm).filter(([key]) => /^@[\w.-]+:registry$/.test(key));
  const mirrors = readOrEmpty(`${home}/.m2/settings.xml`)
    .replace(/<!--.*?-->/gs, '')
    .match(/<mirrors>.*?<\/mirrors>/s);
  const source = readCargoSources(path.join(env.CARGO_HOME ?? `${home}/.cargo`, 'config.toml'));
  const files: Variables = {
    [`${HOME}/.npmrc`]: scopes.map(([key, url]) => `${key}=${url}\n`).join('') || undefined,
    [`${HOME}/.m2/settings.xml`]: mirrors ? `<settings>${mirrors[0]}</settings>\n` : undefined,
    [`${HOME}/.cargo/config.toml`]: source ? toToml({ source }) : undefined,
  };
  const bundles = new Set([...SYSTEM_BUNDLES, ...BUNDLE_VARIABLES.map((name) => env[name]), npm.cafile, pip.cert]);
  return {
    env: cleaned(variables),
    files: cleaned(files),
    certificates: [...rootCertificates, ...[...bundles].map(readOrEmpty)].join('\n'),
  };
}

function cleaned(values: Variables): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, withoutLogins(value)]])),
  );
}
