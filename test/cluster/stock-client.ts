import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { onTestFinished } from 'vitest';
import { brokers } from '../support/kafka.ts';

async function connected(create) {
  const retry = { initialRetryTime: 20, retries: 12 };
  const client = create(new Kafka({ brokers: brokers.split(','), logLevel: logLevel.NOTHING, retry }));
  await client.connect();
  onTestFinished(() => client.disconnect());
  return client;
}

export const stockAdmin = () => connected((kafka) => kafka.admin());

/** Writes in a transaction that Kafka will not time out while a test runs. */
export async function openTransaction(transactionalId, topic, messages) {
  const options = { transactionalId, transactionTimeout: 600_000, createPartitioner: Partitioners.DefaultPartitioner };
  const transaction = await (await connected((kafka) => kafka.producer(options))).transaction();
  await transaction.send({ topic, messages });
  return transaction;
}

/** A changelog record with a count that no test reaches. */
export const falseCount = (key) => ({ key, value: Buffer.from('00000000000f4240', 'hex') });
