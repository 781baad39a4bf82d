import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { openKafkaLog } from '../../src/log/kafka/kafka-log.ts';
import { retrying } from '../../src/log/kafka/retry.ts';
import { BatchWriter } from '../../src/log/records/batch-writer.ts';
import { hasCode } from '../../src/model/errors.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { describeKafkaTools, kcat, privateCluster } from '../support/kafka.ts';
import { connect, valuesOf } from './clients.ts';

const topic = 'events';
const group = 'totals';
const writerId = 'totals-1';
const partitions = [0, 1, 2].map((partition) => ({ topic, partition }));
/** Leaves the cores to a broker that is starting. */
const paceMs = 200;
const noData = new Uint8Array();
/** The controller notices a crash in 3 s, not 9. */
const settings = ['broker.session.timeout.ms=3000', 'broker.heartbeat.interval.ms=500'];

function joinGroup(log) {
  const state = { member: undefined, failure: undefined };
  const handle = log.join({
    group,
    topics: [topic],
    sessionTimeoutMs: 10_000,
    leaseMs: 10_000,
    evictFirst: () => [],
    joinData: () => noData,
    assign: (members) => new Map(members.map(({ memberId }) => [memberId, { partitions, data: noData }])),
    onAssigned: (member) => Object.assign(state, { member }),
    onExpelled: () => Object.assign(state, { member: undefined }),
    onFailed: (failure) => Object.assign(state, { failure }),
  });
  return Object.assign(state, { handle });
}

/** Commits 0, 1, 2... to every partition, with the count as the group's offset, and recovers as the runtime does. */
async function commitNumbers(log, info, membership, progress) {
  let writer = null;
  while (!progress.stopped) {
    await expect.poll(() => membership.member).toBeDefined();
    try {
      if (writer === null) {
        writer = await log.claim(writerId);
        const [stored] = await log.committed(group, [partitions[0]], true);
        expect(stored ?? 0).toBeGreaterThanOrEqual(progress.count);
        progress.count = stored ?? 0;
      }
      const writes = partitions.map((partition) => {
        const batches = new BatchWriter(info);
        batches.append(null, String(progress.count), Date.now(), []);
        return { ...partition, batches: batches.take() };
      });
      const offsets = [{ ...partitions[0], offset: progress.count + 1 }];
      await writer.commit({ writes, progress: { member: membership.member, offsets } });
      progress.count++;
      if (progress.isPaced) await sleep(paceMs);
    } catch (error) {
      if (!hasCode(error, 'FENCED', 'COMMIT_ABORTED', 'COMMIT_IN_DOUBT', 'BROKER_UNREACHABLE')) throw error;
      writer = null;
    }
  }
}

async function follow(reader, partition, seen, signal) {
  for (let offset = 0; ; ) {
    const fetched = await reader.read({ ...partition, offset, bytesMax: 1 << 20, wait: true, signal });
    seen.push(...valuesOf(fetched, offset));
    offset = fetched.nextOffset;
  }
}

describeKafkaTools('three brokers', () => {
  test('each record arrives once while leaders and coordinators move', { timeout: 240_000 }, async () => {
    const kafka = await privateCluster(3, settings);
    const log = await openKafkaLog({ brokers: kafka.brokers.split(','), clientId: 'test', logger: silentLogger });
    onTestFinished(() => log.close());
    const { cluster } = await connect(kafka.brokers);
    const coordinator = (kind, key) => {
      cluster.forgetCoordinator(kind, key);
      return retrying(() => cluster.coordinator(kind, key), { deadlineMs: 30_000 });
    };
    const infos = await log.ensure([{ name: topic, partitions: 3, policy: 'retained', internal: false }]);

    const membership = joinGroup(log);
    const progress = { count: 0, stopped: false, isPaced: false };
    const seen = partitions.map(() => []);
    const reader = log.reader();
    const { signal } = new AbortController();
    const committing = commitNumbers(log, infos.get(topic), membership, progress);
    const following = partitions.map((partition, index) => follow(reader, partition, seen[index], signal));
    const failure = Promise.all([committing, ...following]);
    const untilSeen = (count) =>
      Promise.race([
        failure,
        expect
          .poll(() => Math.min(...seen.map(({ length }) => length)), { timeout: 60_000 })
          .toBeGreaterThanOrEqual(count),
      ]);
    const moreCommits = () => untilSeen(progress.count + 10);
    await moreCommits();

    // Each broker leads one partition to begin with, so a leader moves too.
    const stopped = await coordinator('transaction', writerId);
    await kafka.stop(stopped);
    await moreCommits();
    progress.isPaced = true;
    await kafka.start(stopped);
    await expect
      .poll(async () => JSON.parse(await kcat(['-b', kafka.brokers, '-L', '-J'])).topics, { interval: 250 })
      .toSatisfy((topics) => topics.every((each) => each.partitions.every(({ isrs }) => isrs.length === 3)));

    progress.isPaced = false;
    await kafka.stop(await coordinator('group', group), 'SIGKILL');
    await moreCommits();
    progress.stopped = true;
    await committing;
    await untilSeen(progress.count);

    const numbers = Array.from({ length: progress.count }, (_, number) => String(number));
    expect(seen).toEqual([numbers, numbers, numbers]);
    const consume = ['-b', kafka.brokers, '-C', '-t', topic, '-e', '-q', '-X', 'isolation.level=read_committed'];
    expect((await kcat(consume)).trim().split('\n').sort()).toEqual(seen.flat().sort());
    expect(await log.committed(group, [partitions[0]], true)).toEqual([progress.count]);
    await expect.poll(() => membership.handle.holdsLease()).toBe(true);
    expect(membership.failure).toBeUndefined();
  });
});
