import { typeErrorsIn } from '../../scripts/clients/typescript-client.ts';
import { tempDir } from '../support/temp-dir.ts';

/** The compiler's complaints about `code`, which uses a client generated from `spec`. */
export function typeErrors(spec, code) {
  const imports = "import createClient from 'openapi-fetch'; import type { paths } from './api.mjs';";
  return typeErrorsIn(tempDir(), spec, `${imports} const api = createClient<paths>();\n${code}`);
}
