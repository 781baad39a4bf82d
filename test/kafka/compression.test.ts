import { gzipSync } from 'node:zlib';
import { compress as zstd } from '@mongodb-js/zstd';
import { compressFrameSync as lz4 } from 'lz4-napi';
import { compressSync as snappy } from 'snappy';
import { describe, expect, test } from 'vitest';
import { decompressBatch } from '../../src/log/kafka/decompress.ts';
import { fetchApi } from '../../src/log/kafka/fetch.ts';
import { attribute, field } from '../../src/log/records/batch-header.ts';
import { limits } from '../../src/model/limits.ts';
import { describeKafkaTools, kafkaTool, kcat } from '../support/kafka.ts';
import { connect } from './clients.ts';

const codecs = { gzip: 1, snappy: 2, lz4: 3, zstd: 4 };
const lines = Array.from({ length: 3000 }, (_, index) => `record ${index} ${'é'.repeat(100)}`);
const input = `${lines.join('\n')}\n`;

/** A batch from the middle of the topic, as the broker keeps it. */
async function storedCompression(cluster, topic) {
  const { nodeId, leaderEpoch } = await cluster.leader({ topic, partition: 0 });
  const target = { topic, partition: 0, offset: lines.length / 2, leaderEpoch, bytesMax: 1 };
  const { answers } = await cluster.connections().send(nodeId, fetchApi([target], 0));
  const { bytes } = answers.get(`${topic}:0`);
  return { codec: bytes.readInt16BE(field.attributes) & attribute.compression, data: bytes.subarray(field.records) };
}

describeKafkaTools('compressed topics', () => {
  test.each(Object.keys(codecs))('%s from kcat, a bounded amount at a time', async (codec) => {
    const { cluster, createTopic, readAll } = await connect();
    const topic = await createTopic();
    await kcat(['-P', '-t', topic, '-z', codec, '-X', 'batch.num.messages=500', '-X', 'linger.ms=100'], input);
    expect((await storedCompression(cluster, topic)).codec).toBe(codecs[codec]);

    const { values, reads } = await readAll(topic, { bytesMax: 200_000 });
    expect(values).toEqual(lines);
    // All of it fits into one fetch of that size while it is compressed.
    expect(reads).toBeGreaterThanOrEqual(3);
  });

  test.each(['snappy', 'lz4', 'zstd'])("%s in Java's framing", async (codec) => {
    const { cluster, createTopic, readAll } = await connect();
    const topic = await createTopic();
    const args = ['--topic', topic, '--compression-codec', codec, '--batch-size', '300000'];
    const ascii = lines.map((line) => line.replaceAll('é', 'e'));
    await kafkaTool('org.apache.kafka.tools.ConsoleProducer', args, `${ascii.join('\n')}\n`);

    const stored = await storedCompression(cluster, topic);
    expect(stored.codec).toBe(codecs[codec]);
    expect(stored.data.toString('latin1').startsWith('\x82SNAPPY')).toBe(codec === 'snappy');
    expect((await readAll(topic)).values).toEqual(ascii);
  });
});

describe('the limit on a decompressed batch', () => {
  const compressors = { gzip: (data) => gzipSync(data, { level: 1 }), snappy, lz4, zstd };
  const batchOf = async (codec, bytes) => {
    const header = Buffer.alloc(field.records);
    header.writeInt16BE(codecs[codec], field.attributes);
    return Buffer.concat([header, await compressors[codec](Buffer.alloc(bytes, 'abc'))]);
  };

  test.each(Object.keys(codecs))('%s', async (codec) => {
    const largeRecord = await decompressBatch(await batchOf(codec, limits.recordBytesMax));
    expect(largeRecord.length).toBe(field.records + limits.recordBytesMax);
    const overLimit = await batchOf(codec, limits.decompressedBatchBytesMax + 1);
    await expect(decompressBatch(overLimit)).rejects.toThrow(`limit of ${limits.decompressedBatchBytesMax} bytes`);
  });
});
