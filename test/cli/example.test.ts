import { expect, onTestFinished, test } from 'vitest';
import { freePort, root, spawnProgram } from '../support/process.ts';
import { tempDir } from '../support/temp-dir.ts';
import { getJson } from './app-folder.ts';
import { airportCodes, recount, scanAll } from './flights.ts';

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
    expect(await scanAll(url, 'delays-by-origin', 37)).toEqual(expected);
    const airports = await scanAll(url, 'airports', 1000);
    expect(airports.map(({ key }) => key)).toEqual(airportCodes());
    const airport = (code) => airports.find(({ key }) => key === code).value;
    expect(airport('0E8')).toMatchObject({ iata: '0E8', name: 'Crownpoint', latitude: 35.71765889 });
    expect(airport('DBN').name).toBe('W. H. "Bud" Barron');
    expect(airport('YAP').city).toBe('NA');

    expect(await npm.kill(signal)).toMatchObject({ status: 0 });
    await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  }
});
