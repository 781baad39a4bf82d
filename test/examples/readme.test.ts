import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith } from '../cli/app-folder.ts';
import { brokers, describeKafkaTools, uniqueName } from '../support/kafka.ts';
import { root, spawnInstance, spawnProgram } from '../support/process.ts';

const read = (path) => readFileSync(root + path, 'utf8');
const page = read('examples/README.md');

/** The app that a section starts, and the commands that it then gives. */
function section(title) {
  const [run, commands] = [...page.split(`# ${title}\n`)[1].matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
  return { file: /stillwell run (\S+)/.exec(run)[1], commands };
}

async function outputOf(commands, { url }) {
  const script = commands.replaceAll('localhost:7070', url).replaceAll('localhost:9092', brokers);
  const { status, stdout, stderr } = await spawnProgram('sh', ['-ec', script], { cwd: root }).exited;
  expect(status, stderr).toBe(0);
  return stdout;
}

test('word count gives the answer that the page shows', async () => {
  const { file, commands } = section('Run one');
  const instance = await spawnInstance(root + file);
  await instance.ready;
  expect(await outputOf(commands, instance)).toContain(/The answer starts with `(.+?)`/.exec(page)[1]);
});

describeKafkaTools('orders and addresses from kcat', () => {
  test.each([
    { title: 'With a table', takesDetour: true },
    { title: 'With a global table', takesDetour: false },
  ])('$title, each order meets its latest address', async ({ title, takesDetour }) => {
    const { file, commands } = section(title);
    // The broker is shared, so the app and its topics get names of their own.
    const prefix = `${uniqueName('example')}-`;
    const cwd = folderWith({
      'app.ts': read(file).replace(/\b(topology|stream|table|globalTable|to)\('/g, `$&${prefix}`),
      'schemas.ts': read('examples/shipping/schemas.ts'),
    });
    const instance = await spawnInstance('app.ts', ['--brokers', brokers], { cwd });
    await instance.ready;

    const output = await outputOf(commands.replaceAll('-t ', `-t ${prefix}`), instance);
    const shipments = [...output.matchAll(/(\w+)\|(.*)/g)].map(([, customer, json]) => {
      const { order, address } = JSON.parse(json);
      return `${order.id} ${customer} ${address.city}`;
    });
    expect(shipments.sort()).toEqual([
      '1 ann York',
      '2 bob Galway',
      '3 cy Brussels',
      '4 dee Bremen',
      '5 eve Bergamo',
      '7 ann York',
    ]);
    expect(instance.stderr().includes('take a detour')).toBe(takesDetour);
  });
});
