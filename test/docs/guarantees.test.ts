import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { limits } from '../../src/model/limits.ts';
import { root } from '../support/process.ts';

const page = readFileSync(`${root}docs/guarantees.md`, 'utf8');
const units = { KiB: 2 ** 10, MiB: 2 ** 20, s: 1000 };

test('the table of limits has every limit, with its value', () => {
  const rows = page.slice(page.indexOf('## Limits')).matchAll(/^\|.*?\| ([\d,]+) ?(\w*) *\|.*\| `(\w+)` *\|$/gm);
  const shown = [...rows].map(([, number, unit, name]) => [name, number.replaceAll(',', '') * (units[unit] ?? 1)]);
  expect(Object.fromEntries(shown)).toEqual(limits);
});

test('the tests that it names exist', () => {
  const files = page.match(/[\w/-]+\.test\.ts/g);
  expect(files.filter((file) => !existsSync(`${root}test/${file}`))).toEqual([]);
});
