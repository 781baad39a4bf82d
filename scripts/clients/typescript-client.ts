import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import openapiTS, { astToString, type OpenAPI3 } from 'openapi-typescript';
import ts from 'typescript';

const modules = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** Writes `api.d.mts` from the spec and `use.mts` with this code into the folder, and gives the compiler's complaints. */
export async function typeErrorsIn(
  folder: string,
  spec: object,
  code: string,
  types: string[] = [],
): Promise<string[]> {
  const file = join(folder, 'use.mts');
  const generated = await openapiTS(structuredClone(spec) as OpenAPI3, { silent: true });
  writeFileSync(join(folder, 'api.d.mts'), astToString(generated));
  writeFileSync(file, code);
  symlinkSync(modules, join(folder, 'node_modules'));
  const program = ts.createProgram([file], {
    strict: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    types,
    typeRoots: [join(modules, '@types')],
    skipLibCheck: true,
  });
  return ts.getPreEmitDiagnostics(program).map(({ file, start = 0, messageText }) => {
    const line = file === undefined ? '' : `line ${file.getLineAndCharacterOfPosition(start).line + 1}: `;
    return line + ts.flattenDiagnosticMessageText(messageText, '\n');
  });
}
