import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

// Topics are read with librdkafka, which shares no code with Stillwell.

async function kcat(brokers: string, args: readonly string[]): Promise<string> {
  return (await promisify(execFile)('kcat', ['-b', brokers, ...args], { maxBuffer: 2 ** 29, timeout: 120_000 })).stdout;
}

export async function requireKcat(): Promise<void> {
  await promisify(execFile)('kcat', ['-V']).catch(() => {
    throw new Error('kcat reads the topics, and it does not run here; install kcat');
  });
}

/** Each partition's committed records in order, with their values parsed as JSON. */
export async function committedRecords<Value>(brokers: string, topic: string) {
  const settings = ['isolation.level=read_committed', 'fetch.wait.max.ms=20'].flatMap((setting) => ['-X', setting]);
  const text = await kcat(brokers, ['-C', '-t', topic, '-e', '-q', '-f', '{"key":"%k","value":%s}\n', ...settings]);
  return (text.match(/.+/g) ?? []).map((line) => JSON.parse(line) as { key: string; value: Value });
}

interface Listing {
  readonly topics: { topic: string; partitions: { leader: number; isrs: unknown[] }[] }[];
}

/** Of all topics, Kafka's own too. */
export async function partitionsOf(brokers: string) {
  const { topics } = JSON.parse(await kcat(brokers, ['-L', '-J', '-m', '60'])) as Listing;
  return topics.flatMap(({ topic, partitions }) =>
    partitions.map(({ leader, isrs }) => ({ topic, leader, inSync: isrs.length })),
  );
}
