import { codec, start, topology } from 'stillwell';
import { expect, onTestFinished, test } from 'vitest';
import { silentLogger } from '../../src/model/logger.ts';
import { certificates } from '../api/certificates.ts';
import { call } from '../api/raw-client.ts';
import { brokers, describeKafka, silenceTimeout, uniqueName } from '../support/kafka.ts';
import { tempDir } from '../support/temp-dir.ts';

describeKafka('two instances on HTTPS, midway through replacing their token', () => {
  test("each answers for its own key and for the other's, and only with a token", async () => {
    const id = uniqueName('tokens');
    const app = topology(id, { key: codec.string(), value: codec.string() });
    app.table(id, { partitions: 2, writable: true, store: 'words' });
    const tls = certificates();
    const shared = { ...tls, brokers, silenceTimeout, standbys: 0, readToken: 'read', logger: silentLogger };
    const urls = await Promise.all(
      [['old', 'new'], ['new']].map(async (token) => {
        const handle = await start(app, { ...shared, token, stateDir: tempDir() });
        onTestFinished(() => handle.close());
        return handle.url;
      }),
    );
    const ask = (url, options) => call(url, { caFile: tls.httpsCa, ...options });
    // One key for each partition.
    const keys = ['a', 'd'];
    const json = { records: keys.map((key) => ({ key, value: key })) };
    const { position } = (await ask(`${urls[0]}/topics/${id}/records`, { token: 'old', json })).body;

    for (const url of urls) {
      const lookUp = (token) =>
        Promise.all(keys.map((key) => ask(`${url}/stores/words/${key}?after=${position}`, { token })));
      const owners = async () => new Set((await lookUp('new')).map(({ body }) => body.servedBy));
      await expect.poll(owners).toEqual(new Set(urls));
      expect(await lookUp('read')).toMatchObject(keys.map((value) => ({ status: 200, body: { value } })));
      expect(await lookUp(undefined)).toMatchObject([{ status: 401 }, { status: 401 }]);
    }
  });
});
