/** Times are those of `performance.now()`. */
export interface Sample {
  readonly sentAt: number;
  readonly answeredAt: number;
  readonly status: number | string;
  /** Of a read of a probe key: its partition, and when the newest write in its answer was sent. */
  readonly probe?: { readonly partition: number; readonly writtenAt: number } | undefined;
}

export interface Measures {
  readonly reads: number;
  readonly failed: number;
  /** Every key exists, so each 404 is false. They count as failed too. */
  readonly false404s: number;
  readonly staleMs: number;
}

/**
 * An answer is fresh for a moment if it shows a write that was sent after that moment. `staleMs` is the longest that
 * any moment from `from` to `to` had to wait for one, on any partition. `samples` are in the order of their answers.
 */
export function measure(samples: readonly Sample[], partitions: number, from: number, to: number): Measures {
  const shown = Array.from({ length: partitions }, () => from);
  let staleMs = 0;
  for (const { probe, answeredAt } of samples) {
    const waitingSince = probe && shown[probe.partition];
    if (!probe || waitingSince === undefined || waitingSince > to || probe.writtenAt <= waitingSince) continue;
    staleMs = Math.max(staleMs, answeredAt - waitingSince);
    shown[probe.partition] = probe.writtenAt;
  }
  const reads = samples.filter(({ sentAt, answeredAt }) => answeredAt >= from && sentAt <= to);
  return {
    reads: reads.length,
    failed: reads.filter(({ status }) => status !== 200).length,
    false404s: reads.filter(({ status }) => status === 404).length,
    staleMs: shown.every((writtenAt) => writtenAt > to) ? staleMs : Number.POSITIVE_INFINITY,
  };
}
