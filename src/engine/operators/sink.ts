import type { AnyCodec } from '../../model/codec.ts';
import { DataError, StillwellError } from '../../model/errors.ts';
import { limits } from '../../model/limits.ts';
import { partitionFor } from '../../model/partitioner.ts';
import type { Payload } from '../../model/payload.ts';
import { describeRefusal, keyError, storeKeyOf } from '../../model/store-key.ts';
import { internalTopic } from '../../plan/names.ts';
import type { RepartitionOutNode, SinkNode } from '../../plan/nodes.ts';
import type { Context, Emit } from '../operator.ts';

/** Encodes at once, so that what a callback does to a value later cannot change the output. */
export function sink(node: SinkNode, context: Context): Emit {
  const topic = context.outbox.topic(node.topic);
  return (key, value, timestamp) => {
    const encodedKey = key === null ? null : encodeKey(node.key, key);
    const partition = encodedKey === null ? topic.keylessPartition : partitionFor(encodedKey, topic.partitions);
    topic.append(partition, encodedKey, encodeValue(node.value, value, node.topic), timestamp, context.headers);
  };
}

export function repartitionOut(node: RepartitionOutNode, context: Context): Emit {
  const name = internalTopic(context.appId, node.name, 'repartition');
  const topic = context.outbox.topic(name);
  return (key, value, timestamp) => {
    if (key === null) return;
    const encodedKey = encodeKey(node.key, key);
    // Refused here, a long key's dead letter is the original record and not the repartitioned one.
    if (encodedKey.length > limits.keyBytesMax / 8) storeKeyOf(node.key, key);
    const partition = partitionFor(encodedKey, topic.partitions);
    topic.append(partition, encodedKey, encodeValue(node.value, value, name), timestamp, context.headers);
  };
}

function encodeKey(codec: AnyCodec, key: unknown): Payload {
  try {
    return codec.encodeKey(key);
  } catch (error) {
    throw keyError(error);
  }
}

function encodeValue(codec: AnyCodec, value: unknown, topic: string): Payload | null {
  try {
    return value === null ? null : codec.encode(value);
  } catch (cause) {
    if (!(cause instanceof DataError)) throw cause;
    throw new StillwellError('INVALID_DATA', `for topic ${topic}, ${describeRefusal('value', cause)}`, { cause });
  }
}
