import { testDriver } from 'stillwell/testing';
import { expect, test } from 'vitest';
import runningAverage from '../../examples/running-average.ts';
import wordCount from '../../examples/word-count.ts';

const pairs = (records) => records.map(({ key, value }) => [key, value]);

test('word count', () => {
  const driver = testDriver(wordCount, { partitions: 3 });
  const lines = ['The cat, the hat.', '', 'THE café'];
  driver.pipe('lines', ...lines.map((value) => ({ key: null, value })));

  expect(pairs(driver.store('word-counts').scan())).toEqual([
    ['café', 1],
    ['cat', 1],
    ['hat', 1],
    ['the', 3],
  ]);
  const updates = driver.read('word-count-updates');
  expect(updates.filter(({ key }) => key === 'the').map(({ value }) => value)).toEqual([1, 2, 3]);
});

test('running average', () => {
  const driver = testDriver(runningAverage, { partitions: 3 });
  const rate = (film, stars) => driver.pipe('ratings', { key: null, value: { film, stars } });
  rate('metropolis', 5);
  rate('nosferatu', 2);
  rate('metropolis', 4);
  rate('metropolis', 1);

  expect(pairs(driver.read('average-ratings'))).toEqual([
    ['metropolis', 5],
    ['nosferatu', 2],
    ['metropolis', 4.5],
    ['metropolis', 10 / 3],
  ]);
  expect(driver.store('averages').get('metropolis')).toBe(10 / 3);
});
