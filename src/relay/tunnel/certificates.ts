// The library finds its own parts through this polyfill, so it comes first.
import 'reflect-metadata';
import { createPublicKey, webcrypto, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import { AsnConvert } from '@peculiar/asn1-schema';
import * as asn from '@peculiar/asn1-x509';
import * as x509 from '@peculiar/x509';
import { DAY } from '../../model/units';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const AUTHORITY_NAME = 'CN=Tracepane local authority';
const AUTHORITY_DAYS = 3650;
/** macOS refuses a server's certificate that lasts longer than 825 days. */
const SERVER_DAYS = 800;
const EVERY_ADDRESS = ['0.0.0.0/0', '::/0'];

function importPrivate(key: KeyObject) {
  const bytes = key.export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', bytes, ALGORITHM, false, ['sign']);
}

function publicKeyOf(key: KeyObject): x509.PublicKey {
  return new x509.PublicKey(createPublicKey(key).export({ type: 'spki', format: 'der' }));
}

async function sign(
  authorityKey: KeyObject,
  fields: { subject: string; publicKey: x509.PublicKey; extensions: x509.Extension[] },
  days: number,
): Promise<string> {
  const certificate = await x509.X509CertificateGenerator.create({
    ...fields,
    issuer: AUTHORITY_NAME,
    // A clock may be set back.
    notBefore: new Date(Date.now() - 2 * DAY),
    notAfter: new Date(Date.now() + days * DAY),
    signingKey: await importPrivate(authorityKey),
    signingAlgorithm: ALGORITHM,
  });
  return `${certificate.toString('pem')}\n`;
}

function subtrees(names: Partial<asn.GeneralName>[]): asn.GeneralSubtrees | undefined {
  if (names.length === 0) return undefined;
  const each = names.map((name) => new asn.GeneralSubtree({ base: new asn.GeneralName(name) }));
  return new asn.GeneralSubtrees(each);
}

/** A kind of name that is not listed would be free, so addresses are ruled out unless one is. */
function nameConstraints(hosts: readonly string[]): x509.Extension {
  const names = hosts.filter((host) => !isIP(host)).map((dNSName) => ({ dNSName }));
  const addresses = hosts
    .filter((host) => isIP(host))
    .map((host) => ({ iPAddress: `${host}/${isIP(host) === 4 ? 32 : 128}` }));
  const excluded = addresses.length > 0 ? [] : EVERY_ADDRESS.map((iPAddress) => ({ iPAddress }));
  const constraints = new asn.NameConstraints({
    permittedSubtrees: subtrees([...names, ...addresses]),
    excludedSubtrees: subtrees(excluded),
  });
  return new x509.Extension(asn.id_ce_nameConstraints, true, AsnConvert.serialize(constraints));
}

/** In PEM. Whoever trusts it accepts `key` for these hosts and their subdomains, and no others. */
export async function authorityCertificate(key: KeyObject, hosts: readonly string[]) {
  const publicKey = publicKeyOf(key);
  const extensions = [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
    nameConstraints(hosts),
  ];
  return sign(key, { subject: AUTHORITY_NAME, publicKey, extensions }, AUTHORITY_DAYS);
}

/** In PEM. */
export async function serverCertificate(authorityKey: KeyObject, key: KeyObject, host: string) {
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? 'ip' : 'dns', value: host }]),
    await x509.AuthorityKeyIdentifierExtension.create(publicKeyOf(authorityKey)),
  ];
  const fields = { subject: 'CN=Tracepane tunnel', publicKey: publicKeyOf(key), extensions };
  return sign(authorityKey, fields, SERVER_DAYS);
}
