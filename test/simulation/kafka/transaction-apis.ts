import { errorCodes as codes } from '../../../src/log/kafka/kafka-error.ts';
import { field, hasValidChecksum } from '../../../src/log/records/batch-header.ts';
import { RecordReader } from '../../../src/log/records/record-reader.ts';
import { byTopic } from './fields.ts';

export const transactionApis = {
  'InitProducerId 4': ({ transactions }, [name, timeoutMs, id, epoch]) => transactions.init(name, timeoutMs, id, epoch),

  'AddPartitionsToTxn 1'(broker, [name, , epoch, topics]) {
    const logs = topics.flatMap(([topic, rows]) => rows.map(([partition]) => broker.partition(topic, partition)));
    const code = broker.transactions.add(name, epoch, logs);
    return [byTopic(topics, () => [code])];
  },

  'AddOffsetsToTxn 1': (broker, [name, , epoch, group]) => [
    broker.transactions.add(name, epoch, [broker.group(group).offsets]),
  ],

  /** It checks the member and its generation, and not who owns the partitions. */
  'TxnOffsetCommit 3'(broker, [name, groupName, id, epoch, generation, memberId, , topics], _, client) {
    const group = broker.group(groupName);
    const code =
      admit(broker, name, { id, epoch }, group.offsets) || (broker.fences ? group.check(memberId, generation) : 0);
    if (code === codes.NONE) {
      const offsets = topics.flatMap(([topic, rows]) =>
        rows.map(([partition, offset]) => ({ topic, partition, offset, client })),
      );
      group.offsets.append({ id, epoch }, offsets);
      broker.transactions.note(name, 'offsets', offsets);
    }
    return [byTopic(topics, () => [code])];
  },

  'EndTxn 1': ({ transactions }, [name, , epoch, commits]) => [transactions.end(name, epoch, commits === 1)],

  /** Each partition takes its batch at a moment of its own. */
  'Produce 7'(broker, [name, , , topics], reply) {
    const answers = byTopic(topics, () => []);
    let left = 0;
    for (const [at, [topic, rows]] of topics.entries()) {
      for (const [index, [partition, batch]] of rows.entries()) {
        left++;
        broker.clock.after(broker.delayMs() / 2, () => {
          answers[at][1][index].push(...append(broker, name, broker.partition(topic, partition), batch), -1, 0);
          if (--left === 0) reply([answers]);
          else broker.observer.onBetween?.('appends', name);
        });
      }
    }
  },
};

/** A part knows of a new epoch only from its own log. It asks the coordinator once in each transaction. */
function admit(broker, name, { id, epoch }, part) {
  const known = part.producer(id);
  if (broker.fences && epoch < known.epoch) return codes.INVALID_PRODUCER_EPOCH;
  return known.openAt === undefined ? broker.transactions.verify(name, epoch, part) : codes.NONE;
}

function append(broker, name, log, batch) {
  const { settings } = broker.topics.get(log.topic);
  if (batch.length > Number(settings['max.message.bytes'])) return [codes.MESSAGE_TOO_LARGE, -1];
  if (!hasValidChecksum(batch)) return [codes.CORRUPT_MESSAGE, -1];
  const records = [...new RecordReader([batch], 0)];
  if (settings['cleanup.policy'] === 'compact' && records.some(({ key }) => key === null))
    return [codes.INVALID_RECORD, -1];

  const producer = { id: batch.readBigInt64BE(field.producerId), epoch: batch.readInt16BE(field.producerEpoch) };
  const sequence = batch.readInt32BE(field.baseSequence);
  const known = log.producer(producer.id);
  const recent = known.epoch === producer.epoch ? known.recent : [];
  const repeated = recent.find((earlier) => earlier.sequence === sequence && earlier.count === records.length);
  if (repeated) return [codes.NONE, repeated.offset];
  const code = admit(broker, name, producer, log);
  if (code) return [code, -1];
  const last = recent.at(-1);
  if (sequence !== (last ? last.sequence + last.count : 0)) return [codes.OUT_OF_ORDER_SEQUENCE_NUMBER, -1];

  const { topic, partition, end } = log;
  log.append(producer, sequence, batch, records, broker.splitsBatches);
  const placed = records.map((record, at) => ({ ...record, topic, partition, offset: end + at }));
  broker.transactions.note(name, 'records', placed);
  return [codes.NONE, end];
}
