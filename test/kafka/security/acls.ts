import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { expect, vi } from 'vitest';
import { root } from '../../support/process.ts';

const resourceTypes = { topic: 2, group: 3, 'transactional-id': 5 };
const patternTypes = { literal: 3, prefixed: 4 };
const operations = { Read: 3, Write: 4, Create: 5, Delete: 6, DescribeConfigs: 10 };
const allow = 3;

/** What the manual's commands grant, as `{ type, name, pattern, operation }`. */
export function documentedAcls() {
  const manual = readFileSync(`${root}docs/kafka-security.md`, 'utf8');
  const options = {
    ...Object.fromEntries(Object.keys(resourceTypes).map((type) => [type, { type: 'string' }])),
    'resource-pattern-type': { type: 'string', default: 'literal' },
    operation: { type: 'string', multiple: true },
  };
  return [...manual.matchAll(/^\$allow (.*)/gm)].flatMap(([, line]) => {
    const { values } = parseArgs({ args: line.split(' '), options });
    const type = Object.keys(resourceTypes).find((it) => it in values);
    const pattern = values['resource-pattern-type'];
    return values.operation.map((operation) => ({ type, name: values[type], pattern, operation }));
  });
}

/** Allows these to the user shop, and waits until the broker knows of them. */
export async function grant(cluster, acls) {
  const write = (w, { type, name, pattern, operation }) => {
    w.int8(resourceTypes[type]).string(name).int8(patternTypes[pattern]);
    w.string('User:shop').string('*').int8(operations[operation]).int8(allow);
  };
  const created = await cluster.ask({
    key: 30,
    version: 1,
    name: 'CreateAcls',
    body: (w) => w.array(acls, (acl) => write(w, acl)),
    read: (r) => r.throttle().array(() => [r.int16(), r.string()]),
  });
  expect(created).toEqual(acls.map(() => [0, '']));

  for (const acl of acls) {
    const body = (w) => write(w, acl);
    const read = (r) => ({ code: r.throttle().int16(), message: r.string(), found: r.int32() });
    const api = { key: 29, version: 1, name: 'DescribeAcls', body, read };
    await vi.waitUntil(async () => (await cluster.ask(api)).found === 1, { timeout: 60_000, interval: 10 });
  }
}
