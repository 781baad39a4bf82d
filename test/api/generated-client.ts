import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import openapiTS, { astToString } from 'openapi-typescript';
import ts from 'typescript';
import { tempDir } from '../support/temp-dir.ts';

/** The compiler's complaints about `code`, which uses a client generated from `spec`. */
export async function typeErrors(spec, code) {
  const folder = tempDir();
  const file = join(folder, 'use.mts');
  writeFileSync(join(folder, 'api.d.mts'), astToString(await openapiTS(structuredClone(spec), { silent: true })));
  const imports = "import createClient from 'openapi-fetch'; import type { paths } from './api.mjs';";
  writeFileSync(file, `${imports} const api = createClient<paths>();\n${code}`);
  const library = fileURLToPath(new URL('../../node_modules/openapi-fetch/dist/index.d.mts', import.meta.url));
  const options = {
    strict: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    types: [],
    skipLibCheck: true,
  };
  const program = ts.createProgram([file], { ...options, paths: { 'openapi-fetch': [library] } });
  return ts.getPreEmitDiagnostics(program).map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
}
