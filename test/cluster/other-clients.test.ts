import { expect, test } from 'vitest';
import { describeKafkaTools, kafkaTool, kcat } from '../support/kafka.ts';
import { countsIn, expectExact, round, users } from './clicks.ts';
import { deploy, json, settled } from './deployment.ts';

const tools = 'org.apache.kafka.tools';
const linesOf = (clicks) => clicks.map(({ key, value }) => `${key}\t${JSON.stringify(value)}\n`).join('');

/** Lines of key, tab and count, through Java's own deserializers. */
async function readWithJava(topics, count) {
  const serdes = 'org.apache.kafka.common.serialization';
  const properties = [
    'print.key=true',
    `key.deserializer=${serdes}.StringDeserializer`,
    `value.deserializer=${serdes}.LongDeserializer`,
  ];
  const output = await kafkaTool(`${tools}.consumer.ConsoleConsumer`, [
    ...[
      '--include',
      topics,
      '--from-beginning',
      '--isolation-level',
      'read_committed',
      '--max-messages',
      String(count),
    ],
    ...properties.flatMap((property) => ['--property', property]),
  ]);
  return output.split('\n').filter((line) => line.includes('\t'));
}

describeKafkaTools('clients that are not ours', () => {
  test('write the input, read what comes of it, and see the group', async () => {
    const app = deploy('clicks');
    const instances = await app.startManyHere(2);
    const owners = await settled(instances);
    const topic = `${app.id}-clicks`;

    const produce = ['-P', '-t', topic, '-K', '\t'];
    await kcat([...produce, '-X', 'partitioner=murmur2'], linesOf(round(0)));
    // Its default, CRC32, puts most keys on other partitions.
    await kcat(produce, linesOf(round(1)));
    await kcat([...produce, '-p', '4', '-H', 'trace=7'], 'broken\t{"page":\n');
    await kafkaTool(`${tools}.ConsoleProducer`, ['--topic', topic, '--property', 'parse.key=true'], linesOf(round(2)));
    await expectExact(app, instances, [0, 1, 2].flatMap(round));
    const { rows } = await json(`${instances[0].url}/stores/by-user/lookup`, { keys: users });
    expect(rows).toMatchObject(users.map((key) => ({ key, value: 3 })));

    const changelog = await countsIn(`${app.id}-by-user-changelog`);
    expect(users.map((user) => changelog[user].at(-1))).toEqual(users.map(() => 3));
    const changes = Object.entries(changelog).flatMap(([key, counts]) => counts.map((count) => `${key}\t${count}`));
    const outputs = users.flatMap((user) => [1, 2, 3].map((count) => `${user}\t${count}`));
    const expected = [...changes, ...outputs].sort();
    expect((await readWithJava(`${app.id}-(counts|by-user-changelog)`, expected.length)).sort()).toEqual(expected);

    const deadLetters = `${app.id}-dead-letters`;
    const javaArgs = ['--topic', deadLetters, '--partition', '0', '--offset', 'earliest', '--max-messages', '1'];
    const printed = ['--property', 'print.key=true', '--property', 'print.headers=true'];
    for (const letter of await Promise.all([
      kcat(['-C', '-e', '-q', '-t', deadLetters, '-f', '%h\t%k\t%s\n']),
      kafkaTool(`${tools}.consumer.ConsoleConsumer`, [...javaArgs, ...printed]),
    ])) {
      expect(letter).toMatch(
        new RegExp(`^trace.7,stillwell.topic.${topic},stillwell.partition.4,.*\tbroken\t\\{"page":\n$`, 'm'),
      );
    }

    const described = await kafkaTool(`${tools}.consumer.group.ConsumerGroupCommand`, [
      '--describe',
      '--group',
      app.id,
    ]);
    const members = (await json(`${instances[0].url}/cluster`)).instances;
    const shown = described
      .split('\n')
      .map((line) => line.split(/\s+/))
      .filter((cells) => cells[1] === topic)
      .map(([, , partition, , , lag, member]) => [
        Number(partition),
        lag,
        members.find(({ id }) => id === member)?.url,
      ]);
    expect(shown.sort()).toEqual(owners['by-user'].map((url, partition) => [partition, '0', url]));
  });
});
