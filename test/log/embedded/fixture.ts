import { append, createTopic, joinGroup, progress, recordsOf } from '../../support/log-fixture.ts';
import { openEmbedded } from '../../support/logs.ts';
import { tempDir } from '../../support/temp-dir.ts';

export const dayMs = 86_400_000;

/** One partition of a log that has a fake clock, and cleans only when asked to. */
export async function setUp(spec = {}, options = {}) {
  const folder = tempDir();
  const clock = { now: 1000 * dayMs };
  const warnings = [];
  const logger = { warn: (fields) => warnings.push(fields) };
  const settings = { now: () => clock.now, cleanIntervalMs: dayMs, dirtyBytesMin: 1, logger, ...options };
  let log = await openEmbedded(settings, folder);
  let writer = await log.claim('writer');
  const [place] = await createTopic(log, spec);
  return {
    folder,
    clock,
    warnings,
    place,
    get log() {
      return log;
    },
    append: (...records) => append(writer, place, records),
    async reopen(whileClosed = () => {}) {
      await log.close();
      await whileClosed();
      log = await openEmbedded(settings, folder);
      writer = await log.claim('writer');
    },
    /** Subscribes a group, and gives the way to commit its offset. */
    async subscribe(group) {
      const { member } = await joinGroup(log, [place], { group });
      return (offset) => writer.commit({ writes: [], progress: progress(member, place, offset) });
    },
    /** Lets time pass and cleans. Gives the records as `offset:key=value`. */
    async cleanAfter(elapsedMs = 0) {
      clock.now += elapsedMs;
      await log.clean();
      return (await recordsOf(log, place)).map(({ offset, key, value }) => `${offset}:${key}=${value}`);
    },
  };
}
