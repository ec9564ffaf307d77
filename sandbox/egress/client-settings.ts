import { createHash } from 'node:crypto';

const BUNDLE = '/tmp/.agent-fix/certificates.pem';
const TRUST_STORE = '/tmp/.agent-fix/certificates.jks';
/** The JVM's well-known default. It guards nothing: the store holds only public certificates. */
const STORE_PASSWORD = 'changeit';
const PROXY_VARIABLES = [
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'http_proxy',
  'https_proxy',
  'YARN_HTTP_PROXY',
  'YARN_HTTPS_PROXY',
];
const BUNDLE_VARIABLES = `SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE PIP_CERT CURL_CA_BUNDLE GIT_SSL_CAINFO
  CARGO_HTTP_CAINFO`.split(/\s+/);
const JVM_PROPERTIES = [
  ...['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort={proxy-port}`),
  '-Daether.connector.http.useSystemProperties=true',
  `-Djavax.net.ssl.trustStore=${TRUST_STORE} -Djavax.net.ssl.trustStorePassword=${STORE_PASSWORD}`,
].join(' ');

/** The variables that lead each package manager to the proxy and the operator's certificates. */
export function clientVariables(env: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries([
    ...PROXY_VARIABLES.map((name) => [name, 'http://127.0.0.1:{proxy-port}']),
    ...['NO_PROXY', 'no_proxy'].map((name) => [name, 'localhost,127.0.0.1,::1']),
    ...BUNDLE_VARIABLES.map((name) => [name, BUNDLE]),
    ...['MAVEN_OPTS', 'GRADLE_OPTS'].map((name) => [name, `${env[name] ?? ''} ${JVM_PROPERTIES}`.trim()]),
  ]);
}

/** Only certificates are copied, in case the operator's file also holds a key. */
export function certificateFiles(pem: string): Record<string, string | Uint8Array> {
  const found = new Set(pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g));
  const encoded = [...found].map((certificate) => Buffer.from(certificate.replace(/-----[A-Z ]+-----/g, ''), 'base64'));
  return { [BUNDLE]: `${[...found].join('\n')}\n`, [TRUST_STORE]: javaKeyStore(encoded) };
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
