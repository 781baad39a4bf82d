import type { Ends } from '../engine/time/upstreams.ts';
import type { Environment } from './environment.ts';
import { outlast } from './patience.ts';
import { sharedLooks } from './shared-looks.ts';

/** Reads the end offsets that tell a task which upstream tasks lag. The answer is no older than the call. */
export type UpstreamEnds = (topics: readonly string[]) => Promise<Ends>;

export function upstreamEnds({ log, layout, logger }: Environment, signal: AbortSignal): UpstreamEnds {
  const rangesOf = sharedLooks((partitions) => outlast(() => log.ranges(partitions), logger, signal));
  const endsOf = async (topic: string): Promise<[string, number[]]> => [
    topic,
    (await rangesOf(layout.partitionsOf(topic))).map(({ end }) => end),
  ];
  return async (topics) => new Map(await Promise.all(topics.map(endsOf)));
}
