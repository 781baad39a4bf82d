import type { Assignment, GroupDescription } from '../group.ts';
import { groupedByTopic, readByTopic, writeByTopic } from './by-topic.ts';
import type { Described } from './group-requests.ts';
import { WireReader, WireWriter } from './wire.ts';

// Version 0 of the consumer protocol, so that Kafka's own tools show members, partitions and lag.

export const protocolName = 'stillwell';

export function encodeSubscription(topics: readonly string[], data: Uint8Array): Buffer {
  const w = new WireWriter(false).int16(0);
  return w
    .array(topics, (topic) => w.string(topic))
    .bytes(data)
    .finish();
}

export function subscriptionData(bytes: Buffer): Uint8Array {
  const r = new WireReader(bytes, false);
  r.int16();
  r.array(() => r.string());
  return r.bytes();
}

export function encodeAssignment({ partitions, data }: Assignment): Buffer {
  const w = new WireWriter(false).int16(0);
  writeByTopic(w, groupedByTopic(partitions), () => {});
  return w.bytes(data).finish();
}

export function assignmentData(bytes: Buffer): Uint8Array {
  const r = new WireReader(bytes, false);
  r.int16();
  readByTopic(r, () => ({}));
  return r.bytes();
}

export function descriptionOf(described: Described): GroupDescription {
  // Kafka's word for a group that it has never had. An empty one may have lost its last members a moment ago.
  if (described.state === 'Dead') return { stable: true, members: [] };
  if (described.state !== 'Stable' || described.protocol !== protocolName) {
    return { stable: false, members: described.members.map(({ memberId }) => ({ memberId })) };
  }
  const members = described.members.map(({ memberId, subscription, assignment }) => ({
    memberId,
    data: subscriptionData(subscription),
    assignment: assignmentData(assignment),
  }));
  return { stable: true, members };
}
