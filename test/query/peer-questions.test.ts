import { codec, topology, windows } from 'stillwell';
import { expect, test } from 'vitest';
import { planOf } from '../../src/dsl/topology.ts';
import { Router } from '../../src/query/router.ts';

test("a peer cannot ask for an operator's own store, nor for another kind's answer", () => {
  const app = topology('app', { key: codec.string(), value: codec.string() });
  const grouped = app.stream('in').groupByKey();
  grouped.count({ store: 'plain' });
  grouped.windowedBy(windows.tumbling({ size: 10 })).count({ store: 'bursts' });
  const plan = planOf(app);
  expect(plan.stores.get('bursts-timers').kind).toBe('internal');
  const router = new Router({ env: { plan }, member: { incarnation: 'this one' }, hostOf: () => undefined });
  const reasonFor = (store, select?) => {
    const question = { kind: 'keys', store, partition: 0, after: [], fresh: false, keys: ['a'], bytesMax: 9, select };
    return router.answerPeer({ incarnation: 'this one', questions: [question] }).answers[0].reason;
  };
  const slice = { kind: 'windows', since: 0, until: 9, past: null, reverse: false, rowsMax: 1, bytesMax: 9 };
  for (const fit of [reasonFor('plain'), reasonFor('bursts', slice)]) expect(fit).toMatch(/is moving/);
  const unfit = [['bursts-timers'], ['bursts'], ['plain', slice], ['plain', { kind: 'as-of', time: 0 }]];
  for (const [store, select] of unfit) expect(reasonFor(store, select)).toBe(reasonFor('unknown'));
});
