import { expect, test } from 'vitest';
import { kinds, schedule, shortSchedule } from '../../scripts/chaos/schedule.ts';

const kindsOf = (faults) => faults.map(({ kind }) => kind).sort();

test('a seed fixes the faults, and every kind comes', () => {
  expect(schedule(7, 200)).toEqual(schedule(7, 200));
  expect(schedule(7, 200)).not.toEqual(schedule(8, 200));
  expect(schedule(7, 200)).toHaveLength(200);
  expect([...new Set(kindsOf(schedule(7, 200)))]).toEqual(kinds.toSorted());
});

test.each([1, 2, 3])('the short form has each kind once, seed %i', (seed) => {
  expect(kindsOf(shortSchedule(seed))).toEqual(kinds.toSorted());
});
