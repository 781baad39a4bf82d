import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { tempDir } from '../support/temp-dir.ts';

/** Counts the records of `visits` by key. Valid as TypeScript and as JavaScript. */
export const visitsApp = (id = 'site') => `import { codec, topology, Type } from 'stillwell';
const app = topology('${id}');
const Visit = Type.Object({ page: Type.String(), ms: Type.Integer() });
app.stream('visits', { key: codec.string(), value: codec.json(Visit) }).groupByKey().count({ store: 'views' });
export default app;
`;

/** A folder outside any project, holding `files`. `app.mjs` starts sooner than `app.ts`, as it needs no compiler. */
export function folderWith(files: Record<string, string> = {}) {
  const folder = tempDir();
  for (const [name, text] of Object.entries({ 'app.ts': visitsApp(), 'app.mjs': visitsApp(), ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** The one message of a call that failed: what it wrote to standard error, besides its JSON logs. */
export function refusalOf({ status, stdout, stderr }) {
  expect(status, stderr).toBeGreaterThan(0);
  expect(stdout).toBe('');
  const lines = stderr.split('\n').filter((line) => line !== '' && !line.startsWith('{'));
  expect(lines, stderr).toHaveLength(1);
  expect(lines[0]).toMatch(/^stillwell: /);
  return lines[0];
}

export async function getJson(url: string) {
  const response = await fetch(url);
  const body = await response.json();
  expect(response.status, JSON.stringify(body)).toBe(200);
  return body;
}
