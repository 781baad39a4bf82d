import type { PartitionOffset } from '../../model/record.ts';
import { readByTopic, writeByTopic } from './by-topic.ts';
import type { Api } from './wire.ts';

const responseBytesMax = 50 * 1024 * 1024;
const readCommitted = 1;

export interface FetchTarget extends PartitionOffset {
  /** Without it, a former leader would answer as a follower, and give no error. */
  readonly leaderEpoch: number;
  readonly bytesMax: number;
}

export interface AbortedTransaction {
  readonly producerId: bigint;
  readonly firstOffset: number;
}

export interface FetchAnswer {
  readonly code: number;
  readonly stableEnd: number;
  readonly aborted: readonly AbortedTransaction[];
  readonly bytes: Buffer;
}

export function fetchApi(
  targets: readonly FetchTarget[],
  waitMs: number,
): Api<{ code: number; answers: Map<string, FetchAnswer> }> {
  return {
    key: 1,
    version: 11,
    name: 'Fetch',
    flexible: false,
    body(w) {
      w.int32(-1).int32(waitMs).int32(1).int32(responseBytesMax).int8(readCommitted);
      w.int32(0).int32(-1); // No fetch session
      writeByTopic(w, targets, ({ leaderEpoch, offset, bytesMax }) =>
        w
          .int32(leaderEpoch)
          .int64(offset)
          .int64(-1)
          .int32(Math.min(Math.max(bytesMax, 1), responseBytesMax)),
      );
      w.int32(0).string(''); // No forgotten topics, no rack
    },
    read(r) {
      const code = r.throttle().int16();
      r.int32(); // Session
      const answers = readByTopic(r, () => {
        const code = r.int16();
        r.int64(); // High watermark
        const stableEnd = r.int64();
        r.int64(); // Log start
        const aborted = r.array(() => ({ producerId: r.bigint(), firstOffset: r.int64() }));
        r.int32(); // Preferred replica
        return { code, stableEnd, aborted, bytes: r.bytes() };
      });
      return { code, answers };
    },
  };
}
