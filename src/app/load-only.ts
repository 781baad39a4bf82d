import { type App, planOf } from '../dsl/topology.ts';
import { lockFolder } from '../state/folder-lock.ts';
import { openLog } from './open-log.ts';
import type { StartOptions } from './options.ts';
import { checkFiles, type LoadResult, loadFiles, type Preparation, prepareToLoad } from './preparation.ts';
import { settingsOf } from './settings.ts';

/** Writes `options.load` to the log without running the app. */
export async function loadOnly(
  app: App,
  options: StartOptions,
  watch: Pick<Preparation, 'signal' | 'onProgress'>,
): Promise<LoadResult[]> {
  const plan = planOf(app, options.appId);
  const settings = settingsOf(options);
  const preparation = { ...watch, plan, logger: settings.logger };
  const files = await checkFiles(settings.loads, preparation);
  const unlock = settings.brokers.length === 0 ? lockFolder(settings.stateDir) : undefined;
  try {
    const log = await openLog(settings, `${plan.appId}-load`, watch.signal);
    try {
      return await loadFiles(files, log, await prepareToLoad(log, preparation), preparation);
    } finally {
      await log.close();
    }
  } finally {
    unlock?.();
  }
}
