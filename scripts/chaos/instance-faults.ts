import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { endInstance, type Instance, startInstance } from './deployment.ts';
import type { FaultyProxy } from './proxy.ts';
import type { Fault, InstanceKind } from './schedule.ts';

/** Longer than the commit interval, so that a cut takes the answer to some step of a commit. */
const answersLostMs = 150;
const betweenCutsMs = 170;

/** Each strikes at once, and resolves when its victim is whole again. */
export const instanceFaults: Record<InstanceKind, (victim: Instance, fault: Fault) => Promise<void>> = {
  kill: (victim, fault) => restart(victim, fault, 'SIGKILL'),
  'kill-and-wipe': (victim, fault) =>
    restart(victim, fault, 'SIGKILL', () => rmSync(victim.stateDir, { recursive: true })),
  sigterm: (victim, fault) => restart(victim, fault, 'SIGTERM'),
  async freeze({ server }, { lastsMs }) {
    server.signal('SIGSTOP');
    await sleep(lastsMs);
    server.signal('SIGCONT');
  },
  'cut-brokers': ({ toBrokers }, fault) => cut(toBrokers, fault),
  'silence-brokers': ({ toBrokers }, fault) => silence(toBrokers, fault),
  'cut-peers': ({ fromPeers }, fault) => cut([fromPeers], fault),
  'silence-peers': ({ fromPeers }, fault) => silence([fromPeers], fault),
  isolate: ({ fromPeers, toBrokers }, fault) => silence([fromPeers, ...toBrokers], fault),
};

async function restart(victim: Instance, { lastsMs }: Fault, signal: 'SIGTERM' | 'SIGKILL', meanwhile?: () => void) {
  await endInstance(victim, signal);
  meanwhile?.();
  await sleep(lastsMs);
  await startInstance(victim);
}

async function cut(proxies: readonly FaultyProxy[], { lastsMs }: Fault): Promise<void> {
  for (let spentMs = 0; spentMs <= lastsMs; spentMs += answersLostMs + betweenCutsMs) {
    for (const proxy of proxies) proxy.silence('answers');
    await sleep(answersLostMs);
    for (const proxy of proxies) proxy.reset();
    await sleep(betweenCutsMs);
  }
}

async function silence(proxies: readonly FaultyProxy[], { lastsMs, choice }: Fault): Promise<void> {
  for (const proxy of proxies) proxy.silence('both');
  await sleep(lastsMs);
  for (const proxy of proxies) {
    if (choice % 4 === 0) proxy.reset();
    else proxy.heal();
  }
}
