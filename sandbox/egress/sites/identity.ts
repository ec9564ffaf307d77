import { KeyObject, webcrypto } from 'node:crypto';
import tls from 'node:tls';
import { GITHUB_HOSTS } from '../github/addresses.ts';
import { INSTALLER_HOSTS } from './installers.ts';

/** With this the worker speaks TLS in the name of its sites' hosts. Only sandboxes trust its authority. */
export interface Identity {
  authorityPem: string;
  context: tls.SecureContext;
}

const HOSTS = [...GITHUB_HOSTS, ...INSTALLER_HOSTS];
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 24 * 60 * 60 * 1000;

/** The authority's key signs this one certificate and is forgotten. Neither key is ever stored. */
export async function createIdentity(): Promise<Identity> {
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [authorityKeys, serverKeys] = await Promise.all([newKeys(), newKeys()]);
  const common = {
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 3650 * DAY_MS),
  };
  // Python 3.13 insists on the key identifiers and the key usage.
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: 'CN=agent-fix worker',
    keys: authorityKeys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...common,
    subject: 'CN=github.com',
    issuer: authority.subject,
    publicKey: serverKeys.publicKey,
    signingKey: authorityKeys.privateKey,
    extensions: [
      new x509.SubjectAlternativeNameExtension(HOSTS.map((value) => ({ type: 'dns', value }))),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const key = KeyObject.from(serverKeys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { authorityPem: authority.toString(), context: tls.createSecureContext({ key, cert: server.toString() }) };
}
