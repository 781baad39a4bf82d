import { execFileSync } from 'node:child_process';
import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const keyPassword = 'key-passphrase-91c2';

/** Makes two authorities and what they sign, in `dir`. Each is `{ cert, key }`, as paths. */
export function makeCertificates(dir) {
  function issue(file, name, issuer?) {
    const [cert, key] = ['pem', 'key'].map((ending) => join(dir, `${file}.${ending}`));
    const signed = issuer ? ['-CA', issuer.cert, '-CAkey', issuer.key, '-addext', 'subjectAltName=IP:127.0.0.1'] : [];
    const args = [
      ...'req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2'.split(' '),
      ...['-subj', `/CN=${name}`, '-addext', `basicConstraints=CA:${!issuer}`, '-out', cert, '-keyout', key, ...signed],
    ];
    execFileSync('openssl', args, { stdio: 'pipe' });
    return { cert, key };
  }
  const [ca, otherCa] = [issue('ca', 'authority'), issue('other-ca', 'other authority')];
  const client = issue('client', 'shop', ca);
  const encryption = { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: keyPassword } as const;
  return {
    ca,
    otherCa,
    client,
    broker: issue('broker', 'broker', ca),
    stranger: issue('stranger', 'shop', otherCa),
    encryptedKey: createPrivateKey(readFileSync(client.key)).export(encryption),
  };
}
