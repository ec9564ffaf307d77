import { createHash } from 'node:crypto';
import { GUEST_FOLDER } from '../guest-setup.ts';
import type { Upstream } from './upstream.ts';

export const BUNDLE = '/tmp/.agent-fix/certificates.pem';
const TRUST_STORE = '/tmp/.agent-fix/certificates.jks';
/** The JVM's well-known default. It guards nothing: the store holds only public certificates. */
const STORE_PASSWORD = 'changeit';
const PROXY_VARIABLES = [
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'http_proxy',
  'https_proxy',
  // npm 10.1, which some releases of Node.js 20 have, ignores the usual ones.
  'npm_config_https_proxy',
  'YARN_HTTP_PROXY',
  'YARN_HTTPS_PROXY',
];
const BUNDLE_VARIABLES = `SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE PIP_CERT CURL_CA_BUNDLE GIT_SSL_CAINFO
  CARGO_HTTP_CAINFO DENO_CERT`.split(/\s+/);
const JVM_PROPERTIES = [
  ...['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort={proxy-port}`),
  // Maven 3.9.0's own transport cannot be told of a proxy in this way. The older one, which every release has, can.
  '-Dmaven.resolver.transport=wagon',
  `-Djavax.net.ssl.trustStore=${TRUST_STORE} -Djavax.net.ssl.trustStorePassword=${STORE_PASSWORD}`,
].join(' ');

/** The variables that lead each package manager to the proxy and the operator's certificates. */
export function clientVariables(env: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries([
    ...PROXY_VARIABLES.map((name) => [name, 'http://127.0.0.1:{proxy-port}']),
    ...['NO_PROXY', 'no_proxy', 'npm_config_noproxy'].map((name) => [name, 'localhost,127.0.0.1,::1,0.0.0.0,sandbox']),
    ...BUNDLE_VARIABLES.map((name) => [name, BUNDLE]),
    ['NODE_OPTIONS', `${env.NODE_OPTIONS ?? ''} --require ${GUEST_FOLDER}/corepack-proxy.cjs`.trim()],
    ...['MAVEN_OPTS', 'GRADLE_OPTS'].map((name) => [name, `${env[name] ?? ''} ${JVM_PROPERTIES}`.trim()]),
  ]);
}

/** The variables of a build, which uses the worker's own network. */
export function buildVariables(upstream: Upstream | undefined): Record<string, string> {
  const proxy = upstream && { url: upstream.url.href, bypass: upstream.bypass.join(',') };
  return {
    ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, BUNDLE])),
    ...(proxy && { http_proxy: proxy.url, https_proxy: proxy.url, no_proxy: proxy.bypass }),
  };
}

/** Only certificates are copied, in case the operator's file also holds a key. */
function certificatesIn(pem: string): string[] {
  return [...new Set(pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g))];
}

export function certificateBundle(pem: string): string {
  return `${certificatesIn(pem).join('\n')}\n`;
}

export function certificateFiles(pem: string): Record<string, string | Uint8Array> {
  const encoded = certificatesIn(pem).map((certificate) =>
    Buffer.from(certificate.replace(/-----[A-Z ]+-----/g, ''), 'base64'),
  );
  return { [BUNDLE]: certificateBundle(pem), [TRUST_STORE]: javaKeyStore(encoded) };
}

/** Written directly, because `keytool` would start a JVM for each certificate. */
function javaKeyStore(certificates: readonly Buffer[]): Buffer {
  const [MAGIC, VERSION, TRUSTED_ENTRY] = [0xfeedfeed, 2, 2];
  const uint = (value: number, bytes = 4): Buffer => Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
  const text = (value: string): Buffer => Buffer.concat([uint(value.length, 2), Buffer.from(value)]);
  const entries = certificates.map((der, index) =>
    Buffer.concat([uint(TRUSTED_ENTRY), text(`ca-${index}`), uint(0, 8), text('X.509'), uint(der.length), der]),
  );
  const body = Buffer.concat([uint(MAGIC), uint(VERSION), uint(entries.length), ...entries]);
  const digest = createHash('sha1').update(Buffer.from(STORE_PASSWORD, 'utf16le').swap16());
  return Buffer.concat([body, digest.update('Mighty Aphrodite').update(body).digest()]);
}
