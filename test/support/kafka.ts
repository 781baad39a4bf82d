import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { describe, onTestFinished } from 'vitest';
import { javaOptions, kafkaScript, startCluster } from './kafka-cluster.ts';

/** The shared broker as `host:port`, or undefined where the Kafka suites are skipped. */
export const brokers = process.env.STILLWELL_TEST_BROKERS || undefined;

/** On a busy machine a healthy instance can stall for the default's 2 s, and would be evicted. */
export const silenceTimeout = '8s';

export const describeKafka = describe.skipIf(brokers === undefined);

/** For suites that also call `kcat`, `kafkaTool` or `privateCluster`. */
export const describeKafkaTools = describe.skipIf(brokers === undefined || 'STILLWELL_TEST_MISSING' in process.env);

/** The broker is shared, and may outlive a run, so no two tests may use one topic, group or app name. */
export function uniqueName(prefix) {
  return `${prefix}-${randomBytes(5).toString('hex')}`;
}

async function run(program, args, input) {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 28, timeout: 150_000 });
  // A tool that fails early closes its input; its exit status tells why.
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout;
}

/** Runs kcat, on the shared broker unless `args` has `-b`, and gives its output. */
export function kcat(args, input) {
  return run('kcat', args.includes('-b') ? args : ['-b', brokers, ...args], input);
}

/**
 * Runs one of Kafka's own tools, such as `org.apache.kafka.tools.TopicCommand`, and gives its output. It goes to
 * the shared broker unless `args` has `--bootstrap-server`.
 */
export function kafkaTool(className, args, input) {
  const server = args.includes('--bootstrap-server') ? [] : ['--bootstrap-server', brokers];
  const runClass = (name) => run(kafkaScript, ['java', ...javaOptions.split(' '), name, ...server, ...args], input);
  return runClass(className).catch((error) => {
    if (!error.stderr?.includes('ClassNotFoundException')) throw error;
    // Where older releases, chosen with KAFKA_VERSION, keep their tools.
    const formerPackage = className.includes('Console') ? 'kafka.tools' : 'kafka.admin';
    return runClass(className.replace('org.apache.kafka.tools', formerPackage));
  });
}

/** Brokers of this test's own, to `stop(id, signal?)` and `start(id)`. They go when the test ends. */
export async function privateCluster(count, settings) {
  const cluster = await startCluster(count, settings);
  onTestFinished(cluster.close);
  return cluster;
}
