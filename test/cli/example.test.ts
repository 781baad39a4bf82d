import { expect, onTestFinished, test } from 'vitest';
import app from '../../examples/flights/app.ts';
import { appSite } from '../support/app.ts';
import { freePort, root, spawnProgram } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';
import { getJson } from './app-folder.ts';
import { airportsFile, expectRecount, flightsFile, recount } from './flights.ts';

test('npm start agrees with a recount of the files, also when started again', async () => {
  const expected = recount();
  const stateDir = tempDir();
  for (const signal of ['SIGTERM', 'SIGINT']) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const npm = spawnProgram('npm', ['start', '--', '--port', `${port}`, '--state-dir', stateDir], { cwd: root });
    // npm cannot pass SIGKILL on to the server.
    onTestFinished(() => npm.kill('SIGTERM'));
    await npm.printed('stdout', /curl .*\n/);

    expect(await getJson(`${url}/stores/delays-by-origin/ORD`)).toMatchObject(
      expected.find(({ key }) => key === 'ORD'),
    );
    await expectRecount(url);
    const airport = async (code) => (await getJson(`${url}/stores/airports/${code}`)).value;
    expect(await airport('0E8')).toMatchObject({ iata: '0E8', name: 'Crownpoint', latitude: 35.71765889 });
    expect((await airport('DBN')).name).toBe('W. H. "Bud" Barron');
    expect((await airport('YAP')).city).toBe('NA');

    expect(await npm.kill(signal)).toMatchObject({ status: 0 });
    await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  }
});

const loads = {
  flights: { topic: 'flights', file: flightsFile('2k') },
  airports: { topic: 'airports', file: airportsFile, keyField: 'iata' },
};

test.each([
  ['flights', 'airports'],
  ['airports', 'flights'],
])('it also agrees when the %s are processed before the %s arrive', async (first, second) => {
  const site = appSite();
  await site.start(app, { load: [loads[first]] });
  const { url } = await site.start(app, { load: [loads[second]], port: 0 });
  await expectRecount(url, '2k');
});
