import { execFileSync } from 'node:child_process';
import { ask } from '../../scripts/cluster/ask.ts';
import { type Server, stillwellCommand } from '../../scripts/cluster/server.ts';
import type { Trial } from '../../scripts/cluster/trial.ts';
import { kafkaScript } from '../../test/support/kafka-cluster.ts';
import { partitions } from './writer.ts';

export interface Contender {
  readonly name: string;
  readonly topic: string;
  command(port: number, stateDir: string, brokers: string): readonly [string, ...string[]];
  /** Whether this instance runs half of the partitions, and keeps up with the others as their standby. */
  isWarm(server: Server): Promise<boolean>;
}

const share = partitions / 2;

interface Placement {
  readonly partitions: { active: string | null; standbys: string[]; state: string }[];
}

/** With its default settings. */
export const stillwell: Contender = {
  name: 'stillwell',
  topic: 'events',
  command: (...place) => stillwellCommand('bench/failover/app.mjs', ...place),
  async isWarm({ url }) {
    const all = (await ask<Placement>(`${url}/cluster/stores/totals`, 5000)).body?.partitions ?? [];
    const running = all.filter(({ state }) => state === 'running');
    return (
      running.filter(({ active }) => active === url).length === share &&
      running.filter(({ standbys }) => standbys.includes(url)).length === share
    );
  },
};

const peerSettings = [
  'application.id=peer',
  'num.standby.replicas=1',
  // The shortest session that a broker allows by default. The heartbeat is also how it hears of a rebalance.
  'session.timeout.ms=6000',
  'heartbeat.interval.ms=100',
  // A dead instance's open transaction holds up its successor until it times out, by default after 10 s.
  'transaction.timeout.ms=6000',
  // After a crash it wipes its stores, and would then wait a minute or more to get its tasks back.
  'acceptable.recovery.lag=1000000000',
  'statestore.cache.max.bytes=268435456',
  'producer.batch.size=262144',
  'consumer.max.poll.records=5000',
];
/** A line for each step of a rebalance, or each forward that fails, would slow it down. */
const peerLogging = ['defaultLogLevel=warn', 'log.io.vertx=off'];
/** Lets a transaction's timeout take effect within half a second, not ten. */
export const brokerSettingsForPeer = ['transaction.abort.timed.out.transaction.cleanup.interval.ms=500'];
/** About a second of one partition's writes. */
const warmLagMax = 250;

export function kafkaStreams(trial: Trial): Contender {
  const jars = execFileSync(kafkaScript, ['classpath'], { encoding: 'utf8' }).trim();
  const classes = trial.dataDir('classes');
  execFileSync('javac', ['-proc:none', '-cp', jars, '-d', classes, 'bench/peer/Reference.java'], { stdio: 'pipe' });
  const topic = 'peer-events';
  return {
    name: 'kafka-streams',
    topic,
    command: (port, stateDir, brokers) => [
      'java',
      ...['-Xmx1g', '-XX:+UseParallelGC', '-cp', `${classes}:${jars}`],
      // RocksDB unpacks its library there, and leaves it behind when it is killed.
      `-Djava.io.tmpdir=${classes}`,
      ...peerLogging.map((setting) => `-Dorg.slf4j.simpleLogger.${setting}`),
      ...['Reference', 'totals', topic, `${port}`, `bootstrap.servers=${brokers}`, `state.dir=${stateDir}`],
      ...peerSettings,
    ],
    async isWarm({ url }) {
      const { body } = await ask<{ state: string; active: number; standby: number; lag: number }>(`${url}/tasks`, 5000);
      return body?.state === 'RUNNING' && body.active === share && body.standby === share && body.lag <= warmLagMax;
    },
  };
}
