import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { root } from '../support/process.ts';
import { comparable, parseLines, vectors } from './compare.ts';

function replay(lines) {
  const { stdout, status } = spawnSync('npm', ['run', '--silent', 'replay:streams'], {
    cwd: root,
    input: lines.join('\n'),
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  expect(status).toBe(0);
  return parseLines(stdout);
}

test('replay:streams agrees with every vector, after cases that cannot run have got their errors', () => {
  const merge = { id: 'b', scenario: 'merge', inputs: [] };
  const [malformed, unknown, empty, ...results] = replay([
    ...['{', JSON.stringify({ ...merge, id: 'a', scenario: 'none' }), '', JSON.stringify(merge)],
    ...vectors.map(({ id, scenario, params, inputs }) => JSON.stringify({ id, scenario, params, inputs })),
  ]);
  expect([malformed, unknown, empty]).toEqual([
    { id: null, error: expect.stringContaining('JSON') },
    { id: 'a', error: 'there is no scenario "none"' },
    { id: 'b', outputs: [], emitted: [], stores: {} },
  ]);
  expect(results.map(({ id, error }) => error ?? id)).toEqual(vectors.map(({ id }) => id));
  expect(vectors).toHaveLength(468);
  for (const [index, vector] of vectors.entries()) {
    expect.soft(comparable(vector.compare, results[index]), vector.id).toEqual(comparable(vector.compare, vector));
  }
});
