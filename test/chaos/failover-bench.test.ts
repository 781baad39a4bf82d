import { expect, test } from 'vitest';
import { measure } from '../../bench/failover/measure.ts';
import { report } from '../../bench/failover/report.ts';
import { scenarios } from '../../bench/failover/scenarios.ts';

const hit = (answeredAt, partition, writtenAt) => ({
  sentAt: answeredAt - 1,
  answeredAt,
  status: 200,
  probe: { partition, writtenAt },
});

test('old content is not fresh, and the worst partition counts', () => {
  const samples = [
    { sentAt: 50, answeredAt: 51, status: 503 },
    hit(120, 0, 110),
    hit(130, 1, 120),
    { sentAt: 200, answeredAt: 201, status: 404 },
    hit(300, 0, 290),
    hit(400, 1, 120),
    hit(510, 0, 505),
    hit(820, 1, 810),
    { sentAt: 450, answeredAt: 5450, status: 'timeout' },
    hit(9000, 0, 8990),
  ];
  expect(measure(samples, 2, 100, 500)).toEqual({ reads: 6, failed: 2, false404s: 1, staleMs: 700 });
  expect(measure(samples.slice(0, 7), 2, 100, 500).staleMs).toBe(Number.POSITIVE_INFINITY);
});

test('a time is judged by its median, and one failed read in any run misses the target', () => {
  const runs = (...times) =>
    scenarios.flatMap((scenario) => times.map((staleMs) => ({ scenario, staleMs, reads: 9, failed: 0, false404s: 0 })));
  const peer = runs(7000, 6000, 16_000);
  expect(report(runs(900, 200, 700), peer).areTargetsMet).toBe(true);
  expect(report(runs(900, 200, 800), peer).text.match(/[\w .]+: MISSED/g)).toEqual([' ratio at most 0.1: MISSED']);
  const oneFailure = runs(200, 200, 200).with(3, { ...runs(200)[1], failed: 1 });
  expect(report(oneFailure, peer).areTargetsMet).toBe(false);
});
