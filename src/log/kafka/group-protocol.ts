import type { Assignment, GroupDescription } from '../group.ts';
import { groupedByTopic, readByTopic, writeByTopic } from './by-topic.ts';
import type { GroupBroker } from './kafkajs.ts';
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

export async function describeGroup(broker: GroupBroker, group: string): Promise<GroupDescription> {
  const [described] = (await broker.describeGroups({ groupIds: [group] })).groups;
  if (described?.state !== 'Stable' || described.protocol !== protocolName) {
    return { stable: false, members: (described?.members ?? []).map(({ memberId }) => ({ memberId })) };
  }
  const members = described.members.map(({ memberId, memberMetadata, memberAssignment }) => ({
    memberId,
    data: subscriptionData(memberMetadata),
    assignment: assignmentData(memberAssignment),
  }));
  return { stable: true, members };
}
