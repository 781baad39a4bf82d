import { seeded } from '../../test/support/seeded.ts';
import { type Answer, ask } from '../cluster/ask.ts';
import type { Server } from '../cluster/server.ts';
import { steadily } from '../cluster/waiting.ts';
import { type Event, type Exchange, type History, keyOf, type Link, source, stores } from './history.ts';

const writeEveryMs = 100;
const readEveryMs = 15;
/** Outlasts a freeze, so that what an instance says as it wakes is heard. */
const answerTimeoutMs = 30_000;
/** Few keys are in use at a time, so that reads meet them while they change. New ones keep coming, for the 404s. */
const keysInUse = 9;
const eventsPerNewKey = 40;
/** A read with `after` polls Kafka while it waits, so more of them would bring a slow machine to a halt. */
const afterReadsMax = 2;

/** Writes and reads on every instance, whatever its health, and records it all. Gives a function that stops it. */
export function startClients(servers: readonly Server[], seed: number, history: History): () => Promise<void> {
  const random = seeded(`clients ${seed}`);
  const pick = <Item>(items: readonly Item[]) => items[random(items.length)] as Item;
  const sent: Event[] = [];
  let lastAcknowledged: { event: Event; position: string } | undefined;
  let afterReads = 0;

  async function exchange<Body>(path: string, json?: unknown): Promise<[Exchange, Answer<Body>['body']]> {
    const { name, url } = pick(servers);
    const sentAt = Date.now();
    const { status, body } = await ask<Body>(url + path, answerTimeoutMs, json);
    return [{ instance: name, sentAt, answeredAt: Date.now(), status, code: body?.code }, body];
  }

  function newEvent(): Event {
    const key = () => Math.floor(sent.length / eventsPerNewKey) + random(keysInUse);
    const event = { id: `event-${sent.length}`, user: `user-${key()}`, page: `page-${key()}` };
    sent.push(event);
    return event;
  }

  async function write(): Promise<void> {
    const events = Array.from({ length: 1 + random(5) }, newEvent);
    const records = events.map(({ id, user, page }) => ({ key: user, value: { id, page } }));
    const [seen, body] = await exchange<{ position: string }>(`/topics/${source}/records`, { records });
    history.writes.push({ ...seen, events });
    if (body && seen.status === 200) lastAcknowledged = { event: pick(events), position: body.position };
  }

  async function read(): Promise<void> {
    if (sent.length === 0) return;
    const terms = random(10);
    const own = terms === 0 && afterReads < afterReadsMax ? lastAcknowledged : undefined;
    if (own) afterReads++;
    const store = pick(stores);
    const key = keyOf(own?.event ?? pick(random(4) === 0 ? sent : sent.slice(-eventsPerNewKey)), store);
    const query = own ? `&after=${own.position}` : terms === 1 ? '&consistency=active' : '';
    const [seen, body] = await exchange<{ value?: Link; stale?: boolean }>(
      `/stores/${store}/${key}?timeout=3s${query}`,
    );
    if (own) afterReads--;
    history.reads.push({ ...seen, store, key, after: own?.event.id, value: body?.value, stale: body?.stale });
  }

  const stops = [steadily(writeEveryMs, write), steadily(readEveryMs, read)];
  return async () => void (await Promise.all(stops.map((stop) => stop())));
}
