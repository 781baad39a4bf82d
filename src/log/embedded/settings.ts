import { type Logger, silentLogger } from '../../model/logger.ts';

const MiB = 1024 * 1024;
const dayMs = 24 * 60 * 60 * 1000;

export interface Settings {
  readonly logger: Logger;
  /** Wall time, in whole epoch milliseconds. */
  readonly now: () => number;
  readonly retentionMs: number;
  readonly internalRetentionMs: number;
  /** Of each partition of a retained topic. */
  readonly retentionBytes: number;
  readonly tombstoneRetentionMs: number;
  /** Less than this is not worth a compaction. */
  readonly dirtyBytesMin: number;
  /** The memory for the keys of a compaction. More of them spill to a scratch file. */
  readonly indexBytesMax: number;
  readonly cleanIntervalMs: number;
}

export const defaultSettings: Settings = {
  logger: silentLogger,
  now: () => Date.now(),
  retentionMs: 7 * dayMs,
  internalRetentionMs: 30 * dayMs,
  retentionBytes: 1024 * MiB,
  tombstoneRetentionMs: dayMs,
  dirtyBytesMin: MiB,
  indexBytesMax: 32 * MiB,
  cleanIntervalMs: 1000,
};
