import { copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Trial } from '../cluster/trial.ts';
import { runTool } from './tool.ts';
import { typeErrorsIn } from './typescript-client.ts';

const here = 'scripts/clients';

interface Spec {
  readonly paths: Record<string, Record<string, { readonly operationId: string }>>;
}

async function specOf(url: string): Promise<{ spec: Spec; ids: string[] }> {
  const spec = (await (await fetch(`${url}/openapi.json`)).json()) as Spec;
  const ids = Object.values(spec.paths).flatMap((path) => Object.values(path).map(({ operationId }) => operationId));
  return { spec, ids };
}

function folderFor(trial: Trial, name: string): string {
  mkdirSync(trial.dataDir(name));
  return trial.dataDir(name);
}

export async function checkTypeScript(trial: Trial, url: string): Promise<string> {
  const folder = folderFor(trial, 'typescript');
  const { spec, ids } = await specOf(url);
  const noneSkipped = `${JSON.stringify(ids)} satisfies (keyof import('./api.mjs').operations)[];`;
  const errors = await typeErrorsIn(folder, spec, readFileSync(`${here}/use.mts`, 'utf8') + noneSkipped, ['node']);
  if (errors.length > 0) throw new Error(`use.mts does not compile:\n${errors.join('\n')}`);
  await runTool(trial, 'use.mts', process.execPath, ['--import', 'tsx', join(folder, 'use.mts'), url]);
  return `TypeScript: ${ids.length} operations generated; use.mts compiles and passes`;
}

/** The generator sends no text bodies. It says so for each `/rows`, which it generates with the JSON one. */
const textBodyWarning =
  /^WARNING parsing POST \/topics\/\S+\/rows .*\s+Unsupported content type (text\/csv|\S+ndjson)$/gm;

export async function checkPython(trial: Trial, url: string, bin: string): Promise<string> {
  const folder = folderFor(trial, 'python');
  const client = join(folder, 'everything');
  const flags = ['--url', `${url}/openapi.json`, '--meta', 'none', '--output-path', client];
  const said = await runTool(trial, 'generator', join(bin, 'openapi-python-client'), ['generate', ...flags]);
  // Its output is a title, then headings with indented JSON, and a closing line.
  const known = /^(Generating |Warning\(s\) encountered|If you believe|[\s{}]|$)/;
  const others = said
    .replaceAll(textBodyWarning, '')
    .split('\n')
    .filter((line) => !known.test(line));
  if (others.length > 0) throw new Error(`the Python generator warns:\n${others.join('\n')}`);

  const { ids } = await specOf(url);
  const modules = readdirSync(join(client, 'api'), { recursive: true, encoding: 'utf8' }).map((path) => basename(path));
  const moduleOf = (id: string) => `${id.replace(/-|(?=[A-Z])/g, '_').toLowerCase()}.py`;
  const skipped = ids.filter((id) => !modules.includes(moduleOf(id)));
  if (skipped.length > 0) throw new Error(`the Python generator skipped ${skipped.join(', ')}`);

  copyFileSync(`${here}/use.py`, join(folder, 'use.py'));
  await runTool(trial, 'use.py', join(bin, 'python'), [join(folder, 'use.py'), url]);
  return `Python: ${ids.length} operations generated; use.py passes`;
}

/** The stores must have rows, so that lookups find some. */
export async function fuzz(trial: Trial, url: string, bin: string): Promise<string> {
  // In a folder of its own, since it keeps files where it runs, and would go by those of an earlier run.
  const folder = folderFor(trial, 'fuzz');
  copyFileSync(`${here}/fuzz-hooks.py`, join(folder, 'hooks.py'));
  const settings = [`INSTANCE_URL=${url}`, `SCHEMATHESIS_HOOKS=${join(folder, 'hooks.py')}`];
  const command = [join(bin, 'schemathesis'), '--config-file', resolve(here, 'schemathesis.toml')];
  const shell = ['sh', '-c', 'cd "$0" && exec "$@"', folder];
  const args = [...settings, ...shell, ...command, 'run', `${url}/openapi.json`, '--no-color'];
  const said = await runTool(trial, 'schemathesis', 'env', args);

  const { ids } = await specOf(url);
  if (!said.includes(`Tested: ${ids.length}\n`)) throw new Error(`Schemathesis left operations out:\n${said}`);
  return `Schemathesis: ${ids.length} operations; ${/\d+ generated.*/.exec(said)?.[0]}`;
}
