import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

function newKeys() {
  return webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
}

/** A private certificate authority, such as a company's. */
export async function privateAuthority(name: string) {
  const keys = await newKeys();
  const notBefore = new Date(Date.now() - 60_000);
  const own = await x509.X509CertificateGenerator.createSelfSigned({
    name: `CN=${name}`,
    keys,
    signingAlgorithm,
    notBefore,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });

  /** The `key` and `cert` of a server with these names and addresses. */
  async function issue(...hosts: string[]) {
    const { publicKey, privateKey } = await newKeys();
    const names = hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const);
    const certificate = await x509.X509CertificateGenerator.create({
      subject: 'CN=Made-up host',
      issuer: own.subject,
      publicKey,
      signingKey: keys.privateKey,
      signingAlgorithm,
      notBefore,
      extensions: [
        new x509.SubjectAlternativeNameExtension(names),
        await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    const key = String(KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }));
    return { key, cert: certificate.toString('pem') };
  }

  return { pem: `${own.toString('pem')}\n`, issue };
}
