// A local Kafka and three instances of the flights example: `npm run cluster`.
import { mkdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError } from 'commander';
import { unlessStopped, watchForStop } from '../src/cli/stop.ts';
import { shellWord } from '../src/cli/terminal-text.ts';
import { messageOf } from '../src/model/errors.ts';
import { Child } from './cluster/child.ts';
import { accepts, requireFreePort, requireJava, requireMaven } from './cluster/requirements.ts';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const { port, kafkaPort, stateDir } = new Command('npm run cluster --')
  .description('Runs a local Kafka and three instances of the flights example, until Ctrl-C.')
  .option('--port <n>', "the first instance's port; the others take the next two", portNumber, 7070)
  .option('--kafka-port <n>', "the broker's port; its controller takes the next", portNumber, 7092)
  .option('--state-dir <folder>', "for Kafka's data, the stores and the logs", '.stillwell/cluster')
  .parse()
  .opts<{ port: number; kafkaPort: number; stateDir: string }>();

const kafkaScript = 'scripts/kafka/kafka';
const data = 'node_modules/vega-datasets/data';
const brokers = `127.0.0.1:${kafkaPort}`;
const ports = [port, port + 1, port + 2];
const urlOf = (at: number) => `http://127.0.0.1:${port + at}`;
const runArgs = (at: number) => [
  ...['dist/cli/main.js', 'run', 'examples/flights/app.ts', '--brokers', brokers, '--port', `${port + at}`],
  ...['--state-dir', join(stateDir, `instance-${at + 1}`)],
  ...['--load', `flights=${data}/flights-20k.json`, '--load', `airports=${data}/airports.csv#iata`],
];

const stop = watchForStop();
// The children have process groups of their own, so a closed terminal would not end them.
process.on('SIGHUP', () => process.kill(process.pid, 'SIGTERM'));
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

let kafka: Child | undefined;
let instances: Child[] = [];
try {
  await unlessStopped(runCluster(), stop.signal);
  stop.throwIfFailed();
} catch (error) {
  console.error(`cluster: ${messageOf(error)}`);
  process.exitCode = 1;
}
if (kafka) console.log('Stopping…');
// Kafka goes last, so that the instances can commit and leave their group.
await Promise.all(instances.map((instance) => instance.stop()));
await kafka?.stop();
process.exit();

async function runCluster(): Promise<never> {
  requireJava();
  requireMaven();
  if (ports.some((taken) => taken === kafkaPort || taken === kafkaPort + 1)) {
    throw new Error(`the instances' ports ${ports.join(', ')} overlap Kafka's; change --port or --kafka-port`);
  }
  for (const wanted of ports) await requireFreePort(wanted, '--port');
  for (const wanted of [kafkaPort, kafkaPort + 1]) await requireFreePort(wanted, '--kafka-port');
  mkdirSync(stateDir, { recursive: true });

  stop.signal.throwIfAborted();
  console.log('Starting Kafka (the first run fetches its jars with Maven)…');
  const brokerArgs = ['broker', resolve(stateDir, 'kafka'), `${kafkaPort}`];
  const broker = new Child('Kafka', kafkaScript, brokerArgs, join(stateDir, 'kafka.log'));
  kafka = broker;
  await broker.until(() => accepts(kafkaPort));

  stop.signal.throwIfAborted();
  console.log('Starting three instances, each with the same files to load…');
  instances = ports.map(
    (_, at) => new Child(`Instance ${at + 1}`, process.execPath, runArgs(at), join(stateDir, `instance-${at + 1}.log`)),
  );
  await Promise.all(instances.map((instance) => instance.until(() => instance.log().includes('Stillwell is serving'))));
  console.log(guide(broker));

  for (const [at, instance] of instances.entries()) {
    void instance.ended.then((how) => {
      if (stop.signal.aborted) return;
      console.log(`${instance.name} ${how}. To bring it back:\n  node ${runArgs(at).map(shellWord).join(' ')}`);
    });
  }
  throw broker.failure(await broker.ended);
}

function guide(broker: Child): string {
  const lookup = (at: number) => `curl ${urlOf(at)}/stores/delays-by-origin/ORD`;
  const groupTool = `${relative(process.env.INIT_CWD ?? '.', kafkaScript)} java org.apache.kafka.tools.consumer.group.ConsumerGroupCommand`;
  return `
Kafka       ${brokers.padEnd(urlOf(0).length)}  pid ${broker.pid}  ${broker.logFile}
${instances.map(({ name, pid, logFile }, at) => `${name}  ${urlOf(at)}  pid ${pid}  ${logFile}`).join('\n')}

Ask any instance; "servedBy" names the one that holds the key:
  ${ports.map((_, at) => lookup(at)).join('\n  ')}
See who hosts what:
  curl ${urlOf(0)}/cluster/stores/delays-by-origin
Crash one, and ask for rows of every partition; the answer waits until the others have taken over:
  kill -9 ${instances[2]?.pid}; curl '${urlOf(0)}/stores/delays-by-origin?limit=5'
See members and lag with Kafka's own tool:
  ${groupTool} --bootstrap-server ${brokers} --describe --group flights

Ctrl-C stops everything. The data stays in ${stateDir}.`;
}

function portNumber(text: string): number {
  const number = Number(text);
  if (!/^\d+$/.test(text) || number < 1 || number > 65_533) throw new InvalidArgumentError('Give 1 to 65533.');
  return number;
}
