import { type CheckedFile, checkFile } from '../ingest/check-file.ts';
import type { FileLoad } from '../ingest/file-load.ts';
import { type Loaded, loadFile } from '../ingest/load-file.ts';
import type { Log } from '../log/log.ts';
import type { Logger } from '../model/logger.ts';
import type { Plan } from '../plan/plan.ts';
import { type Layout, prepareTopics } from '../runtime/layout.ts';
import { pause } from '../runtime/patience.ts';
import type { Progress } from './service.ts';

const topicPollMs = 500;

/** What the steps before an instance is ready have in common. */
export interface Preparation {
  readonly plan: Plan;
  readonly logger: Logger;
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

export interface LoadResult extends Loaded {
  readonly load: FileLoad;
}

/** Checks every file before any is loaded, so that a bad row anywhere stores nothing. */
export async function checkFiles(
  loads: readonly FileLoad[],
  { plan, signal, onProgress }: Preparation,
): Promise<CheckedFile[]> {
  const checked: CheckedFile[] = [];
  for (const load of loads) {
    const report = (done: number, total: number): void =>
      onProgress({ activity: 'checking', subject: load.file, done, total, unit: 'bytes' });
    checked.push(await checkFile(plan, load, { signal, onProgress: report }));
  }
  return checked;
}

export function awaitTopics(log: Log, { plan, logger, signal, onProgress }: Preparation): Promise<Layout> {
  let announced = '';
  return prepareTopics(plan, log, (missing) => {
    const subject = missing.join(', ');
    const remedy = 'create it, or give its source the option partitions';
    if (subject !== announced) logger.warn({ topics: missing }, `waiting for a topic that does not exist; ${remedy}`);
    announced = subject;
    onProgress({ activity: 'waiting for topic', subject, done: 0, total: undefined, unit: 'records' });
    return pause(topicPollMs, signal);
  });
}

export async function loadFiles(
  files: readonly CheckedFile[],
  log: Log,
  { topics }: Layout,
  { plan, logger, signal, onProgress }: Preparation,
): Promise<LoadResult[]> {
  const results: LoadResult[] = [];
  // A stream's rows would not meet those of a global table that came after them.
  const rank = ({ topic }: CheckedFile): number => Number(plan.sources.get(topic)?.kind !== 'global-table');
  for (const checked of files.toSorted((a, b) => rank(a) - rank(b))) {
    const { topic, file, keyField } = checked;
    const report = (done: number, total: number): void =>
      onProgress({ activity: 'loading', subject: file, done, total, unit: 'rows' });
    const loaded = await loadFile(checked, { plan, log, topics, signal, onProgress: report });
    logger.info(
      { topic, file, rows: loaded.rows },
      loaded.alreadyLoaded ? 'a file was loaded before' : 'loaded a file',
    );
    results.push({ ...loaded, load: { topic, file, keyField } });
  }
  return results;
}
