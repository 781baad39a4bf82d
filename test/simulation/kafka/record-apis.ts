import { errorCodes as codes } from '../../../src/log/kafka/kafka-error.ts';
import { byTopic } from './fields.ts';

const nothing = Buffer.alloc(0);

export const recordApis = {
  'Fetch 11'(broker, [, waitMs, , , , , , topics], reply) {
    const asked = topics.flatMap(([topic, rows]) => rows.map((row) => [broker.partition(topic, row[0]), row[2]]));
    const hasNews = () => asked.some(([log, offset]) => codeOf(log, offset) || offset < log.stableEnd);
    if (waitMs === 0 || hasNews()) return fetched(broker, topics);
    const watcher = () => hasNews() && answer();
    const answer = () => {
      broker.clock.cancel(timeout);
      for (const [log] of asked) log.watchers.delete(watcher);
      reply(fetched(broker, topics));
    };
    const timeout = broker.clock.after(waitMs, answer);
    for (const [log] of asked) log.watchers.add(watcher);
  },

  'ListOffsets 5': (broker, [, isolation, topics]) => [
    byTopic(topics, (topic, [partition, , time]) => {
      const log = broker.partition(topic, partition);
      const end = isolation === 0 ? log.end : log.stableEnd;
      return [codes.NONE, -1, time === -1 ? end : time === -2 ? log.start : log.offsetAt(time), 0];
    }),
  ],

  'DeleteRecords 1': (broker, [topics]) => [
    byTopic(topics, (topic, [partition, offset]) => {
      const log = broker.partition(topic, partition);
      if (offset > log.end) return [-1, codes.OFFSET_OUT_OF_RANGE];
      log.start = Math.max(log.start, offset);
      return [log.start, codes.NONE];
    }),
  ],
};

function codeOf(log, offset) {
  if (log === undefined) return codes.UNKNOWN_TOPIC_OR_PARTITION;
  return offset < log.start || offset > log.end ? codes.OFFSET_OUT_OF_RANGE : codes.NONE;
}

/** Only the first partition that has records may go over its limit. */
function fetched(broker, topics) {
  let isFirst = true;
  const answers = byTopic(topics, (topic, [partition, , offset, , bytesMax]) => {
    const log = broker.partition(topic, partition);
    const code = codeOf(log, offset);
    if (code) return [code, -1, -1, -1, [], -1, nothing];
    if (offset >= log.stableEnd) return [code, log.end, log.stableEnd, log.start, [], -1, nothing];
    const isShort = broker.splitsBatches && broker.dice.chance(0.3);
    const [aborted, bytes] = log.read(offset, isShort ? broker.dice.below(400) : bytesMax, isFirst);
    isFirst = false;
    return [code, log.end, log.stableEnd, log.start, aborted, -1, bytes];
  });
  return [codes.NONE, 0, answers];
}
