import { setTimeout as sleep } from 'node:timers/promises';
import { ask } from '../cluster/ask.ts';
import type { Trial } from '../cluster/trial.ts';
import { until } from '../cluster/waiting.ts';
import { brokerToKill } from './broker-roles.ts';
import type { Deployment, Instance } from './deployment.ts';
import type { History } from './history.ts';
import { instanceFaults } from './instance-faults.ts';
import { type Fault, isBrokerKind } from './schedule.ts';

/**
 * Strikes with each fault in turn, and resolves when all is whole again. A victim recovers while later faults strike,
 * but one instance and two brokers are always spared.
 */
export async function inflict(
  trial: Trial,
  deployment: Deployment,
  history: History,
  faults: readonly Fault[],
  onStrike: (fault: Fault, victim: string) => void,
): Promise<void> {
  const { brokers, instances } = deployment;
  const hurt = new Set<Instance | 'broker'>();
  const whole = () => instances.filter((instance) => !hurt.has(instance));
  const wait = (what: string, isMet: () => boolean | Promise<boolean>) => until(what, isMet, trial.signal);
  const track = (victim: Instance | 'broker', recovery: Promise<void>) => {
    hurt.add(victim);
    recovery.then(() => hurt.delete(victim), trial.fail);
  };

  async function strike(fault: Fault): Promise<string> {
    const { kind, choice, lastsMs } = fault;
    if (!isBrokerKind(kind)) {
      await wait('an instance to recover', () => whole().length > 1);
      const victim = whole()[(choice >> 2) % whole().length] as Instance;
      track(victim, instanceFaults[kind](victim, fault));
      return victim.server.name;
    }
    let id = 0;
    await wait('all replicas to be in sync', async () => {
      if (!hurt.has('broker')) id = (await brokerToKill(deployment, kind, choice)) ?? 0;
      return id > 0;
    });
    await brokers.kill(id);
    track(
      'broker',
      sleep(lastsMs).then(() => brokers.restart(id)),
    );
    return `broker-${id}`;
  }

  /** A new write is acknowledged, and passes through both stores. Otherwise faults would strike an idle cluster. */
  async function worksAgain(): Promise<void> {
    const since = Date.now();
    await wait('a write to succeed', () =>
      history.writes.some((write) => write.sentAt > since && write.status === 200),
    );
    await wait('every partition to process its input', async () => {
      const url = `${whole()[0]?.server.url}/stores/by-page?limit=1&after=now&consistency=active&timeout=60s`;
      return (await ask(url, 65_000)).status === 200;
    });
  }

  await worksAgain();
  for (const fault of faults) {
    onStrike(fault, await strike(fault));
    await (fault.nextInMs === undefined ? worksAgain() : sleep(fault.nextInMs));
  }
  await wait('every victim to recover', () => hurt.size === 0);
  await worksAgain();
}
