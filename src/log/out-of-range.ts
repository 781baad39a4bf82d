import { StillwellError } from '../model/errors.ts';
import type { PartitionOffset } from '../model/record.ts';
import type { OffsetRange } from './log.ts';

export function describeLoss({ topic, partition, offset }: PartitionOffset, start: number): string {
  return `offsets ${offset} to ${start - 1} of topic ${topic}, partition ${partition} were deleted`;
}

/** `range` is what the partition has, if that is known. */
export function outOfRangeError(place: PartitionOffset, range: OffsetRange | undefined): StillwellError {
  const { topic, partition, offset } = place;
  const holds = range === undefined ? '' : `, which starts at ${range.start} and ends at ${range.end}`;
  const message =
    range !== undefined && offset >= 0 && offset < range.start
      ? `${describeLoss(place, range.start)} before they were read; start afresh with another app id, or restart once with --accept-loss ${topic} to go on without them`
      : `offset ${offset} is not in topic ${topic}, partition ${partition}${holds}; records were deleted, or the topic was made again`;
  return new StillwellError('OFFSET_OUT_OF_RANGE', message);
}
