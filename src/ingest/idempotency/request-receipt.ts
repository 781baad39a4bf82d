import { type Static, Type } from 'typebox';
import type { TopicInfo } from '../../log/log.ts';
import { BatchWriter } from '../../log/records/batch-writer.ts';
import { codec } from '../../model/codecs/index.ts';
import { StillwellError } from '../../model/errors.ts';
import { type LogRecord, noHeaders, type PartitionOffset } from '../../model/record.ts';
import type { Identity } from '../draft.ts';
import { quoted } from '../refusal.ts';

const ReceiptSchema = Type.Object({
  key: Type.String(),
  fingerprint: Type.String(),
  /** A partition, and an offset past the write's records there. */
  ends: Type.Array(Type.Tuple([Type.Integer(), Type.Integer()])),
});

/** What is remembered of a write that had an idempotency key. */
export type RequestReceipt = Static<typeof ReceiptSchema>;

/** A transaction's receipts are one record, so that no other transaction's can come between them. */
const receiptsCodec = codec.json(Type.Array(ReceiptSchema));

export function receiptOf({ key, fingerprint }: Identity, ends: readonly PartitionOffset[]): RequestReceipt {
  return { key, fingerprint, ends: ends.map(({ partition, offset }) => [partition, offset]) };
}

export function batchOf(topic: TopicInfo, receipts: RequestReceipt[]): Uint8Array {
  const writer = new BatchWriter(topic);
  writer.append(null, receiptsCodec.encode(receipts), Date.now(), noHeaders);
  return writer.take()[0] as Uint8Array;
}

export function receiptsIn(topic: string, { value, offset }: LogRecord): RequestReceipt[] {
  try {
    return receiptsCodec.decode(value ?? new Uint8Array());
  } catch (cause) {
    const message = `offset ${offset} of topic ${topic} holds no receipts; delete the topic, which forgets all idempotency keys`;
    throw new StillwellError('TOPIC_MISCONFIGURED', message, { cause });
  }
}

/** The first write's answer, if this one is the same. */
export function answerFrom(receipt: RequestReceipt, { key, fingerprint }: Identity, topic: string): PartitionOffset[] {
  if (receipt.fingerprint === fingerprint)
    return receipt.ends.map(([partition, offset]) => ({ topic, partition, offset }));
  throw new StillwellError(
    'IDEMPOTENCY_KEY_REUSED',
    `the idempotency key ${quoted(key)} was used for other records or another topic, so nothing was stored; give each write a key of its own`,
  );
}
