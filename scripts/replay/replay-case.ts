import type { Window } from 'stillwell';
import { testDriver } from 'stillwell/testing';
import { scenarioOf, storesOf } from './scenarios.ts';

export interface Case {
  readonly id: string;
  readonly scenario: string;
  readonly params?: object;
  readonly inputs: readonly { topic: string; key: unknown; value: unknown; timestamp: number }[];
}

/** A windowed key is listed as its key and its window. */
export function spreadKey(key: unknown): { key: unknown; window?: Window } {
  return typeof key === 'object' && key !== null ? (key as { key: unknown; window: Window }) : { key };
}

export function replayCase({ id, scenario, params = {}, inputs }: Case): object {
  const driver = testDriver(scenarioOf(scenario, params));
  const caused = inputs.map(({ topic, ...record }) => {
    driver.pipe(topic, record);
    return driver.read().map(({ topic, key, value, timestamp }) => ({ topic, ...spreadKey(key), value, timestamp }));
  });
  const rowsOf = (name: string): object[] =>
    driver
      .store(name)
      .scan()
      .map(({ timestamp: _, ...row }) => row);
  const stores = Object.fromEntries(storesOf(scenario).map((name) => [name, rowsOf(name)]));
  return { id, outputs: caused.flat(), emitted: caused.map(({ length }) => length), stores };
}
