import { expect, test } from 'vitest';
import { deploy, range, settled, tally } from '../cluster/deployment.ts';
import { describeKafka } from '../support/kafka.ts';
import { watcher } from './watcher.ts';

const keys = range(24).map((index) => `key-${index}`);

/** Counts only rise, so a step back shows; and so would an aborted count, which is made again. */
function follower(watch) {
  const counts = {};
  const self = {
    watch,
    async reach(wanted) {
      while (keys.some((key) => counts[key] !== wanted[key])) {
        const { type, key, value } = await self.watch.next();
        if (type === 'ready') continue;
        expect([type, value > (counts[key] ?? 0), value <= wanted[key]]).toEqual(['row', true, true]);
        counts[key] = value;
      }
    },
  };
  return self;
}

describeKafka('a watch', () => {
  test("goes on through its owner's death, a rebalance and a stop, with no gap and no step back", async () => {
    const { start, startHere, write } = deploy('relay');
    const [doomed, survivor] = await Promise.all([start(), startHere()]);
    await settled([doomed, survivor], ['notes']);
    const sent = [];
    async function count(instance) {
      sent.push(...keys);
      const records = keys.map((key) => ({ key, value: '' }));
      return write(instance, 'notes', records);
    }
    const address = `/watch/notes?after=${await count(survivor)}&timeout=60s`;
    const [moved, stayed] = [
      follower(await watcher(doomed.url + address)),
      follower(await watcher(survivor.url + address)),
    ];
    const reachAll = (...followers) => Promise.all(followers.map(({ reach }) => reach(tally(sent))));
    await count(survivor);
    await reachAll(moved, stayed);

    // Its last commit may or may not have gone through.
    await count(survivor);
    await doomed.kill('SIGKILL');
    const during = watcher(`${survivor.url}/watch/notes?timeout=60s`);
    await count(survivor);
    moved.watch = await watcher(survivor.url + address, moved.watch.id);
    const followers = [moved, stayed, follower(await during)];
    await reachAll(...followers);

    const joining = startHere();
    await count(survivor);
    const heir = await joining;
    await settled([survivor, heir], ['notes']);
    await count(heir);
    await reachAll(...followers);

    await survivor.close();
    await count(heir);
    for (const each of followers) {
      expect(await each.watch.next()).toBeUndefined();
      each.watch = await watcher(heir.url + address, each.watch.id);
    }
    await reachAll(...followers);
  });
});
