import { makeCertificates } from '../kafka/security/certificates.ts';
import { tempDir } from '../support/temp-dir.ts';

/** The options of an instance at 127.0.0.1, whose certificate comes from an authority made just now. */
export function certificates() {
  const { ca, client } = makeCertificates(tempDir());
  return { httpsCert: client.cert, httpsKey: client.key, httpsCa: ca.cert };
}
