// Kafka's record batch, written and read straight from its specification, in exact arithmetic and with none of the
// product's code: https://kafka.apache.org/documentation/#recordbatch
import { crc32c } from '@node-rs/crc32';

export const headerBytes = 61;

export function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, (BigInt(value) << 1n) ^ (BigInt(value) >> 63n));
  for (; rest > 0x7fn; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

/** `number` may replace each varint, to make it lie. */
export function encodeRecord({ timestampDelta, offsetDelta, key, value, headers }, number = varint) {
  const sized = (bytes) => (bytes === null ? [number(-1)] : [number(bytes.length), bytes]);
  const body = Buffer.concat([
    ...[Buffer.of(0), number(timestampDelta), number(offsetDelta), ...sized(key), ...sized(value)],
    ...[number(headers.length), ...headers.flatMap((header) => [...sized(header.key), ...sized(header.value)])],
  ]);
  return Buffer.concat([number(body.length), body]);
}

export function encodeBatch({ baseOffset = 0, baseTimestamp = 0n, lastOffsetDelta = 0, count = 1, codec = 0 }, data) {
  const header = Buffer.alloc(headerBytes);
  header.writeBigInt64BE(BigInt(baseOffset), 0);
  header.writeInt8(2, 16);
  header.writeInt16BE(codec, 21);
  header.writeInt32BE(lastOffsetDelta, 23);
  header.writeBigInt64BE(baseTimestamp, 27);
  header.writeInt32BE(count, 57);
  return repaired(Buffer.concat([header, data]));
}

/** With a length and a checksum that fit, as if a faulty producer had written it. */
export function repaired(batch) {
  batch.writeInt32BE(batch.length - 12, 8);
  batch.writeUInt32BE(crc32c(batch.subarray(21)), 17);
  return batch;
}

/** The records of an uncompressed batch, in the form of `shown`, or undefined if it breaks a rule. */
export function decodeBatch(batch) {
  let at = headerBytes;
  const demand = (holds) => {
    if (!holds) throw new RangeError('malformed');
  };
  const take = (length) => {
    demand(length >= 0 && at + Number(length) <= batch.length);
    at += Number(length);
    return batch.subarray(at - Number(length), at);
  };
  const number = () => {
    for (let zigzag = 0n, shift = 0n; ; shift += 7n) {
      const [byte] = take(1);
      zigzag |= BigInt(byte & 0x7f) << shift;
      demand(shift < 64n && zigzag < 2n ** 64n);
      if (byte < 0x80) return (zigzag >> 1n) ^ -(zigzag & 1n);
    }
  };
  const nullable = (length = number()) => (length < 0 ? null : take(length));

  try {
    const [baseOffset, lastDelta, count] = [batch.readBigInt64BE(0), batch.readInt32BE(23), batch.readInt32BE(57)];
    demand(count >= 0 && baseOffset >= 0 && lastDelta >= 0 && baseOffset + BigInt(lastDelta) < 2 ** 53 - 1);
    const records = [];
    while (records.length < count) {
      const end = Number(number()) + at;
      take(1);
      const created = BigInt.asIntN(64, batch.readBigInt64BE(27) + number());
      const timestamp = Number(batch[22] & 0x08 ? batch.readBigInt64BE(35) : created);
      const offset = Number(baseOffset + number());
      demand(offset > (records.at(-1)?.offset ?? Number(baseOffset) - 1) && offset <= Number(baseOffset) + lastDelta);
      const [key, value, headerCount, headers] = [nullable(), nullable(), number(), []];
      while (headers.length < headerCount) headers.push({ key: take(number()).toString(), value: nullable() });
      demand(headerCount >= 0 && at === end);
      records.push(shown({ offset, timestamp, key, value, headers }));
    }
    demand(at === batch.length);
    return records;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

const hex = (bytes) => bytes && Buffer.from(bytes).toString('hex');

export function shown({ offset, timestamp, key, value, headers }) {
  return { offset, timestamp, key: hex(key), value: hex(value), headers: headers.map((it) => [it.key, hex(it.value)]) };
}
