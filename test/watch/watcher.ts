import { once } from 'node:events';
import { get } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { serviceOf } from '../../src/app/handle.ts';
import { limits } from '../../src/model/limits.ts';

/** Reads server-sent events as the HTML standard does, and only as fast as the test asks for them. */
export async function watcher(url, lastEventId = undefined, headers = {}) {
  const request = get(url, {
    agent: false,
    headers: { ...(lastEventId && { 'last-event-id': lastEventId }), ...headers },
  });
  onTestFinished(() => void request.destroy());
  const [response] = await once(request, 'response');
  request.on('error', () => {});
  expect([response.statusCode, response.headers['content-type']]).toEqual([200, 'text/event-stream']);

  async function* blocks() {
    let rest = '';
    let block = {};
    for await (const text of response.setEncoding('utf8')) {
      const lines = text.split(/\r\n|\r|\n/);
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const line of lines) {
        if (line !== '') {
          const [, field, value] = /^([^:]*):? ?(.*)$/s.exec(line);
          expect(block).not.toHaveProperty([field || 'comment']);
          block[field || 'comment'] = value;
          continue;
        }
        self.id = block.id ?? self.id;
        yield block;
        block = {};
      }
    }
  }

  const stream = blocks();
  const self = {
    id: lastEventId,
    headers: response.headers,
    close: () => void request.destroy(),
    /** `{ event, data, id, comment }`; undefined after a clean end. */
    block: async () => (await stream.next()).value,
    /** `{ type, ...data }`; undefined after a clean end. */
    async next() {
      for (let block = await self.block(); block !== undefined; block = await self.block()) {
        if (block.data !== undefined) return { ...JSON.parse(block.data), type: block.event };
      }
    },
    /** The events up to one of this type, or that passes this test. */
    until: (last) => until(self.next, last),
  };
  return self;
}

/** The same for the handle's iterator. */
export function iterated(events) {
  onTestFinished(() => void events.return());
  const self = {
    id: undefined,
    close: () => events.return(),
    async next() {
      const { value: { id, ...event } = {}, done } = await events.next();
      self.id = id ?? self.id;
      return done ? undefined : event;
    },
    until: (last) => until(self.next, last),
  };
  return self;
}

async function until(next, last) {
  for (const events = []; ; ) {
    const event = await next();
    if (event === undefined) throw new Error(`the watch ended after ${JSON.stringify(events.slice(-3))}`);
    events.push(event);
    if (typeof last === 'string' ? event.type === last : last(event)) return events;
  }
}

/** Such as `a=1`, `-a` or `ready`. */
export function brief(events) {
  return events.map(({ type, key, value, window }) => {
    const row = window ? `${key}@${window.start}-${window.end}` : key;
    return { row: `${row}=${value}`, delete: `-${row}` }[type] ?? type;
  });
}

export function withLimits(lower) {
  const usual = { ...limits };
  Object.assign(limits, lower);
  onTestFinished(() => void Object.assign(limits, usual));
}

/** What an instance's watchers hold. */
export const memoryOf = (handle) => serviceOf(handle).watches().memory;

export const recordsOf = (byKey) => Object.entries(byKey).map(([key, value]) => ({ key, value }));
