import { expect, test } from 'vitest';
import { committedBatches } from '../../src/log/kafka/committed-batches.ts';
import { field, stampChecksum, writeInt64 } from '../../src/log/records/batch-header.ts';
import { BatchWriter } from '../../src/log/records/batch-writer.ts';
import { valuesOf } from './clients.ts';

function batchAt(offset, value) {
  const writer = new BatchWriter({ name: 'events', batchBytesMax: 1000 });
  writer.append(null, value, 0, []);
  const [batch] = writer.take();
  writeInt64(batch, offset, field.baseOffset);
  stampChecksum(batch);
  return batch;
}

const decode = (bytes) =>
  committedBatches({ topic: 'events', partition: 2, offset: 7 }, { code: 0, stableEnd: 9, aborted: [], bytes }, 1000);

test('a last batch is ignored wherever it is cut off, and the first is not copied', async () => {
  const [first, second] = [batchAt(7, 'a'), batchAt(8, 'b')];
  for (let kept = 0; kept < second.length; kept++) {
    const bytes = Buffer.concat([first, second.subarray(0, kept)]);
    const fetched = await decode(bytes);
    expect([valuesOf(fetched), fetched.nextOffset]).toEqual([['a'], 8]);
    expect(fetched.batches[0].buffer).toBe(bytes.buffer);
    expect(fetched.batches[0].byteOffset).toBe(bytes.byteOffset);
  }
});

test.each([
  ['an old message format', (batch) => batch.writeInt8(1, field.magic), 'message format v1'],
  ['a length that is too great', (batch) => batch.writeInt32BE(5000, field.length), 'ends before its stated length'],
  ['a negative length', (batch) => batch.writeInt32BE(-12, field.length), 'checksum does not match'],
  ['an unknown compression', (batch) => stampChecksum(batch.fill(7, 22, 23)), 'compression type 7 is unknown'],
  ['compression that is not there', (batch) => stampChecksum(batch.fill(4, 22, 23)), 'not a Zstandard frame'],
])('%s is refused', async (_, damage, reason) => {
  const batch = batchAt(7, 'a');
  damage(batch);
  await expect(decode(batch)).rejects.toMatchObject({
    code: 'CORRUPT_BATCH',
    message: expect.stringMatching(`offset 7 of topic events, partition 2.*${reason}`),
  });
});
