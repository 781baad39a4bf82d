import { expect, onTestFinished, test, vi } from 'vitest';
import { PeerGone } from '../../src/peers/peer.ts';
import { Watch } from '../../src/runtime/group/watch.ts';

const behaviours = {
  answers: async () => {},
  silent: () => new Promise(() => {}),
  resets: () => Promise.reject(new Error('reset')),
  gone: () => Promise.reject(new PeerGone('refused')),
};

/** Watches a peer with a silence timeout of 2 s, on a clock of its own. */
function watch(first = 'answers') {
  vi.useFakeTimers();
  const startedAt = performance.now();
  const world = { peer: first, isMember: true, evictions: [] };
  const [self, other] = ['self', 'other'].map((id) => ({ id, incarnation: id, url: id }));
  const peers = { probe: (_, { regroup }) => (regroup ? Promise.resolve() : behaviours[world.peer]()) };
  const logger = { warn: (_, message) => world.evictions.push([message, performance.now() - startedAt]) };
  const group = { checkIn: async () => world.isMember, evict: async () => {} };
  const watching = new Watch({ peers, logger, silenceTimeoutMs: 2000 }, group);
  const regroup = (...others) => watching.follow([self, ...others], 'self');
  regroup(other);
  const vigil = { suspect: () => watching.suspect(other), regroup, other };
  onTestFinished(() => {
    watching.end();
    vi.useRealTimers();
  });
  const pass = (peer, ms) => {
    world.peer = peer;
    return vi.advanceTimersByTimeAsync(ms);
  };
  return { world, vigil, pass };
}

test.each(['silent', 'resets'])('a peer that %s is evicted one silence timeout after its last answer', async (how) => {
  const { world, vigil, pass } = watch();
  await pass('answers', 1100);
  await pass(how, 10);
  for (let failures = 0; failures < 10; failures++) vigil.suspect();
  await pass(how, 60_000);
  expect(world.evictions).toEqual([['evicted an instance that does not answer', 3000]]);
});

test('one that has ended is evicted as soon as a request to it fails', async () => {
  const { world, vigil, pass } = watch();
  await pass('answers', 100);
  await pass('gone', 20);
  vigil.suspect();
  await pass('gone', 60_000);
  expect(world.evictions).toEqual([['evicted an instance that has ended', 120]]);
});

test.each(['silent', 'gone'])('one that was %s from the start may only be out of sight, and stays', async (how) => {
  const { world, pass } = watch(how);
  await pass(how, 60_000);
  expect(world.evictions).toEqual([]);
});

test.each(['silent', 'gone'])(
  'a member whose own heartbeat fails evicts no %s peer, until it succeeds',
  async (how) => {
    const { world, pass } = watch();
    await pass('answers', 100);
    world.isMember = false;
    await pass(how, 60_000);
    expect(world.evictions).toEqual([]);
    world.isMember = true;
    await pass(how, 1000);
    expect(world.evictions).toHaveLength(1);
  },
);

test('a peer that stalls again and again gets longer each time, until it gets by', async () => {
  const { world, vigil, pass } = watch();
  for (let stall = 0; stall < 4; stall++) {
    await pass('answers', 1000);
    await pass('silent', 5000);
    vigil.regroup();
    await pass('answers', 1);
    vigil.regroup(vigil.other);
  }
  expect(world.evictions).toHaveLength(2);
});
