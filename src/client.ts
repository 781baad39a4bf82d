export { type Client, createClient } from './client/client.ts';
export type { ClientOptions } from './client/options.ts';
export { type Problem, ProblemError } from './client/problem.ts';
export { WriteInDoubtError, type WriteSettings, type Written } from './client/produce.ts';
export type { ReadSettings, ScanSettings, WatchSettings } from './client/settings.ts';
export type { StoreClient, WindowedStoreClient } from './client/store-client.ts';
export { type ErrorCode, StillwellError } from './model/errors.ts';
export type { NewRecord } from './model/new-record.ts';
export type { WatchEvent, WindowedWatchEvent } from './model/watch-event.ts';
