import { hash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Trial } from '../cluster/trial.ts';
import { runTool } from './tool.ts';

const requirements = 'scripts/clients/requirements.txt';
const probe = `import sys
assert sys.version_info >= (3, 11), "this check needs Python 3.11 or later"
print(sys.executable, sys.version)`;

/** The folder of the pinned Python programs. They are installed once, into the user's cache. */
export async function pythonTools(trial: Trial): Promise<string> {
  const python = await runTool(trial, 'python3', 'python3', ['-c', probe]);
  const id = hash('sha256', python + readFileSync(requirements, 'utf8')).slice(0, 12);
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'stillwell', `python-${id}`);
  const bin = join(folder, 'bin');
  // A virtual environment cannot be moved into place, so a file marks it as whole.
  const mark = join(folder, 'installed');
  if (existsSync(mark)) return bin;

  console.log(`Installing the Python tools in ${folder}…`);
  await runTool(trial, 'venv', 'python3', ['-m', 'venv', '--clear', folder]);
  await runTool(trial, 'pip', join(bin, 'pip'), [
    'install',
    '--no-deps',
    '--no-compile',
    '--requirement',
    requirements,
  ]);
  writeFileSync(mark, '');
  return bin;
}
