import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codec, start, topology } from 'stillwell';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openLog } from '../../../src/app/open-log.ts';
import { settingsOf } from '../../../src/app/settings.ts';
import { launch } from '../../../src/launch.ts';
import { parseAddress } from '../../../src/log/kafka/bootstrap.ts';
import { BrokerSocket } from '../../../src/log/kafka/broker-socket.ts';
import { metadataApi } from '../../../src/log/kafka/metadata.ts';
import { folderWith, visitsApp } from '../../cli/app-folder.ts';
import { now, rowsOf } from '../../support/app.ts';
import { describeKafkaTools, silenceTimeout, uniqueName } from '../../support/kafka.ts';
import { append, createTopic, joinGroup, never, topicRecords } from '../../support/log-fixture.ts';
import { runCommand } from '../../support/process.ts';
import { tempDir } from '../../support/temp-dir.ts';
import { documentedAcls, grant } from './acls.ts';
import { keyPassword } from './certificates.ts';
import { startTokenEndpoint, tokenFor } from './oauth.ts';
import { expectNoSecret, recordingLogger } from './secrets.ts';
import { briefSessionMs, password, startSecuredBroker } from './secured-broker.ts';

// One file, since all of it shares one broker.
let broker: Awaited<ReturnType<typeof startSecuredBroker>>;

const trusting = () => ({ kafkaCa: broker.certificates.ca.cert });
const presenting = ({ cert, key }) => ({ ...trusting(), kafkaCert: cert, kafkaKey: key });
const login = (kafkaSasl, kafkaPassword = password) => ({ kafkaSasl, kafkaUsername: 'shop', kafkaPassword });
const bearing = (kafkaToken) => ({ kafkaSasl: 'OAUTHBEARER', kafkaToken });
const byPassword = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'];

function watchedLogger() {
  const { logger, lines } = recordingLogger();
  onTestFinished(() => expectNoSecret(lines));
  return { logger, lines };
}

async function connect(listener, options = {}) {
  const settings = settingsOf({ brokers: broker.at[listener], logger: watchedLogger().logger, ...options });
  const log = await openLog(settings, 'test', never);
  onTestFinished(() => log.close());
  return log;
}

function fileWith(text) {
  const file = join(tempDir(), 'secret');
  writeFileSync(file, `${text}\n`);
  return file;
}

describeKafkaTools('a secured broker', () => {
  beforeAll(async () => {
    broker = await startSecuredBroker();
    await grant(broker.admin, [{ type: 'topic', name: 'shops-own', pattern: 'literal', operation: 'Read' }]);
    // The users take a moment to arrive, and a cold JVM on a busy machine may miss a timeout.
    for (const kafkaSasl of byPassword) {
      const settings = settingsOf({ brokers: broker.at.sasl, ...trusting(), ...login(kafkaSasl) });
      await vi.waitFor(() => openLog(settings, 'test', never).then((log) => log.close()), 60_000);
    }
  }, 240_000);
  afterAll(() => broker?.close());

  describe('connecting', () => {
    const pem = (file) => readFileSync(file, 'utf8');
    test.each([
      ['mutual TLS', 'mutual', () => presenting(broker.certificates.client)],
      [
        'mutual TLS from PEM text, with an encrypted key',
        'mutual',
        ({ ca, client, encryptedKey }) => ({
          kafkaCa: pem(ca.cert),
          kafkaCert: pem(client.cert),
          kafkaKey: encryptedKey,
          kafkaKeyPassword: keyPassword,
        }),
      ],
      ...byPassword.map((name) => [name, 'sasl', () => ({ ...trusting(), ...login(name) })]),
      ['SCRAM without TLS', 'scram', () => login('scram-sha-512')],
      [
        'OAUTHBEARER with extensions',
        'sasl',
        () => ({ ...trusting(), ...bearing(() => tokenFor('shop')), kafkaOauthExtensions: 'cluster=a-1,pool=b' }),
      ],
    ])('%s gives the rights of its user, and no others', async (_, listener, options) => {
      const log = await connect(listener, options(broker.certificates));
      expect(await log.describe(['shops-own'])).toEqual(new Map());
      await expect(log.describe(['others'])).rejects.toThrow('grant the ACL Read or Write on topic others');
    });

    test('TLS alone', async () => {
      expect((await connect('tls', trusting())).id).toBe(broker.admin.id);
    });

    test('tokens come from an endpoint, once for all connections', async () => {
      const endpoint = await startTokenEndpoint(() => [200, { access_token: tokenFor('shop'), expires_in: 600 }]);
      const options = { ...login('OAUTHBEARER'), kafkaOauthUrl: endpoint.url, kafkaOauthScope: 'kafka shop' };
      const log = await connect('sasl', { ...trusting(), ...options });
      expect(await log.describe(['shops-own'])).toEqual(new Map());
      expect(endpoint.requests).toEqual([
        { id: 'shop', secret: password, form: { grant_type: 'client_credentials', scope: 'kafka shop' } },
      ]);
    });

    const needsCertificate = /refuses the TLS connection .*--kafka-cert and --kafka-key/;
    test.each([
      ...byPassword.map((name) => [
        `a wrong ${name} password`,
        'sasl',
        () => ({ ...trusting(), ...login(name, `${password}!`) }),
        `refuses the ${name} login .*; check --kafka-username and the password`,
      ]),
      [
        'an expired token',
        'sasl',
        () => ({ ...trusting(), ...bearing(() => tokenFor('shop', -60)) }),
        /refuses the OAUTHBEARER login .*invalid_token.*; check that the token has not expired/,
      ],
      [
        'a provider that throws',
        'brief',
        () => bearing(() => Promise.reject(Object.assign(new Error('sealed vault'), { request: { password } }))),
        /cannot log in .*: there is no token: sealed vault$/,
      ],
      ['a mechanism that is not offered', 'scram', () => login('PLAIN'), /not offer PLAIN; .* one of SCRAM-SHA-512$/],
      ['no login on a SASL port', 'sasl', trusting, /asks for a login; set --kafka-sasl to one of OAUTHBEARER, PLAIN/],
      ['a login on a plain port', 'plain', () => login('PLAIN'), /takes no SASL login; leave out --kafka-sasl/],
      ['TLS on a plain port', 'plain', trusting, /does not use TLS; .*leave out --kafka-tls/],
      ['no TLS on a TLS port', 'tls', () => ({}), /expects TLS; add --kafka-tls/],
      ['a login without TLS on a TLS port', 'sasl', () => login('PLAIN'), /expects TLS; add --kafka-tls/],
      ['a private authority', 'tls', () => ({ kafkaTls: true }), /is not trusted .*as --kafka-ca$/],
      ['another authority', 'tls', ({ otherCa }) => ({ kafkaCa: otherCa.cert }), /is not trusted .*as --kafka-ca$/],
      [
        'a name that the certificate lacks',
        'tls',
        () => ({ ...trusting(), brokers: broker.at.tls.replace('127.0.0.1', 'localhost') }),
        /is not trusted .*; use a name that the certificate holds/,
      ],
      ['no client certificate', 'mutual', trusting, needsCertificate],
      ["a stranger's client certificate", 'mutual', ({ stranger }) => presenting(stranger), needsCertificate],
    ])('%s ends the start, with the remedy', async (_, listener, options, message) => {
      const app = topology('refused', { key: codec.string(), value: codec.string() });
      app.stream('in').to('out');
      const given = { brokers: broker.at[listener], stateDir: tempDir(), ...options(broker.certificates) };
      const error = await start(app, { ...given, logger: watchedLogger().logger }).catch((it) => it);
      expect(error).toMatchObject({ code: 'BROKER_REFUSED', message: expect.stringMatching(message) });
      expect(error.message).toContain(given.brokers);
      expectNoSecret(error);
    });
  });

  describe('renewing', () => {
    test('one socket outlives two sessions, under each mechanism', async () => {
      const outlives = async (options) => {
        const { kafkaSecurity } = settingsOf({ brokers: broker.at.brief, logger: watchedLogger().logger, ...options });
        let sessionMs = 0;
        // A stall at the wrong moment rightly costs a socket, so another may try.
        for (let attempt = 0; attempt < 10 && sessionMs < 2 * briefSessionMs; attempt++) {
          const socket = new BrokerSocket(parseAddress(broker.at.brief), { clientId: 'test', ...kafkaSecurity });
          const ask = () => Promise.all([1, 2].map(() => socket.send(metadataApi([]))));
          let openedAt: number | undefined;
          const isDecided = async () => {
            const isOpen = await ask().catch(() => false);
            openedAt ??= performance.now();
            sessionMs = isOpen ? performance.now() - openedAt : 0;
            return !isOpen || sessionMs >= 2 * briefSessionMs;
          };
          await expect.poll(isDecided, { interval: 200 }).toBe(true);
          socket.close(new Error('done'));
        }
        return sessionMs > 0;
      };
      let tokens = 0;
      const all = [...byPassword.map((name) => login(name)), bearing(() => tokenFor('shop', 600 + tokens++))];
      expect(await Promise.all(all.map(outlives))).toEqual([true, true, true, true]);
      expect(tokens).toBeGreaterThanOrEqual(3);
    });
  });

  describe("under the manual's ACLs", () => {
    const acls = documentedAcls();
    const asShop = () => ({ ...trusting(), ...login('SCRAM-SHA-512') });

    /** The manual's app under names of its own, with input. */
    async function setUp(granted) {
      const suffix = uniqueName('');
      const named = (text) => text.replace(/shop|orders|totals/g, (name) => `${name}${suffix}`);
      const [id, orders, totals] = ['shop', 'orders', 'totals'].map(named);
      await grant(
        broker.admin,
        granted.map((acl) => ({ ...acl, name: named(acl.name) })),
      );
      const admin = await connect('plain');
      const [[input]] = await Promise.all(
        [orders, totals].map((name) => createTopic(admin, { name, internal: false })),
      );
      const writer = await admin.claim(uniqueName('producer'));
      const order = (...customers) =>
        append(
          writer,
          input,
          customers.map((customer) => [null, customer]),
        );
      await order('ann', 'bob', 'ann');

      const app = topology(id, { key: codec.string(), value: codec.string() });
      const counts = app
        .stream(orders)
        .groupBy((customer) => customer)
        .count({ store: 'counts' });
      counts.toStream().mapValues(String).to(totals);
      const { logger, lines } = watchedLogger();
      const common = { brokers: broker.at.sasl, silenceTimeout, logger };
      const closing = (running) => {
        onTestFinished(() => running.close());
        return running;
      };
      const run = async (options = asShop()) =>
        closing(await start(app, { ...common, stateDir: tempDir(), ...options }));
      /** For an instance that may never be ready. */
      const begin = async () => closing(await launch(app, { ...common, stateDir: tempDir(), ...asShop() }));
      const purge = async () => {
        const log = await connect('sasl', asShop());
        await log.purge([{ topic: `${id}-counts-repartition`, partition: 0, offset: 1 }]);
      };
      return { id, input, totals, named, admin, order, run, begin, purge, lines };
    }

    test('an app runs and fails over, and leaves no secret in Kafka', async () => {
      const { id, totals, admin, order, run, purge, lines } = await setUp(acls);
      const first = await run();
      expect(await rowsOf(first.store('counts'))).toEqual([
        ['ann', 2],
        ['bob', 1],
      ]);
      const second = await run({ ...trusting(), ...bearing(() => tokenFor('shop')) });
      await first.close();
      await order('bob');
      expect(await second.store('counts').getMany(['ann', 'bob'], now)).toEqual([2, 2]);
      const latest = Object.fromEntries((await topicRecords(admin, totals)).map(({ key, value }) => [key, value]));
      expect(latest).toEqual({ ann: '2', bob: '2' });
      await purge();
      expect(JSON.stringify(lines)).not.toContain('AUTHORIZATION');

      const segments = readdirSync(broker.dataDir, { recursive: true }).filter((name) => name.endsWith('.log'));
      const stored = (prefix) =>
        segments.flatMap((name) => (name.startsWith(prefix) ? readFileSync(join(broker.dataDir, name), 'utf8') : []));
      expect(stored('__consumer_offsets').join()).toContain(second.url);
      expectNoSecret(['__consumer_offsets', '__transaction_state', id].flatMap(stored).join());
    });

    test('a token file that goes bad is an outage, which ends when the file is replaced', async () => {
      const { order, run, lines } = await setUp(acls);
      const kafkaTokenFile = fileWith(tokenFor('shop'));
      const counts = (await run({ brokers: broker.at.brief, kafkaSasl: 'OAUTHBEARER', kafkaTokenFile })).store(
        'counts',
      );
      expect(await counts.get('ann', now)).toBe(2);
      writeFileSync(kafkaTokenFile, tokenFor('shop', -60));
      await expect.poll(() => JSON.stringify(lines)).toContain('refuses the OAUTHBEARER login');
      expect(await counts.get('ann')).toBe(2);
      await order('ann');
      writeFileSync(kafkaTokenFile, tokenFor('shop'));
      expect(await counts.get('ann', now)).toBe(3);
    });

    test('a member evicts a peer, and fences its writer', async () => {
      const { id, input } = await setUp(acls);
      const peerLog = await connect('mutual', presenting(broker.certificates.client));
      const log = await connect('sasl', asShop());
      const [place] = await createTopic(log, { name: `${id}-events` });
      const peer = await joinGroup(peerLog, [input], { group: id });
      const peersWriter = await peerLog.claim(`${id}-tasks-peer`);
      await append(peersWriter, place, [['k', 'v']]);

      const { group } = await joinGroup(log, [input], { group: id });
      await group.evict(peer.member.memberId);
      await log.claim(`${id}-tasks-peer`);
      await expect.poll(() => peer.events).toContain('expelled');
      await expect(append(peersWriter, place, [['k', 'v']])).rejects.toMatchObject({ code: 'FENCED' });
    });

    test.each(acls)('without $operation on $type $name, the message names it', async (acl) => {
      const { named, run, begin, purge, lines } = await setUp(acls.filter((it) => it !== acl));
      const errors = [];
      const note = (error) => errors.push(error.message);
      if (acl.operation === 'Delete')
        await rowsOf((await run()).store('counts'))
          .then(purge)
          .catch(note);
      else (await begin()).closed.catch(note);
      const resource = {
        topic: `topic ${named(acl.name)}`,
        group: 'the group',
        'transactional-id': 'the transactional ids',
      };
      const operation = /^(Read|Write)$/.test(acl.operation) ? `(${acl.operation}|Read or Write)` : acl.operation;
      await expect
        .poll(() => JSON.stringify([errors, lines]))
        .toMatch(new RegExp(`grant the ACL ${operation} on ${resource[acl.type]}`));
    });

    test('the command loads a file with flags, variables and a password file', async () => {
      const { id } = await setUp(acls);
      const app = visitsApp(id).replace("'visits', {", `'${id}-visits', { partitions: 1,`);
      const cwd = folderWith({ 'app.ts': app, 'visits.csv': 'page,ms\n/,5\n' });
      const flags = ['--brokers', broker.at.sasl, '--kafka-tls', '--kafka-sasl', 'plain', '--log-level', 'debug'];
      const env = {
        NODE_EXTRA_CA_CERTS: broker.certificates.ca.cert,
        STILLWELL_KAFKA_USERNAME: 'shop',
        STILLWELL_KAFKA_PASSWORD_FILE: fileWith(password),
      };
      const result = await runCommand(['load', 'app.ts', `${id}-visits=visits.csv#page`, ...flags], { cwd, env });
      expect(result, result.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining('loaded 1 row') });
      expectNoSecret(result);
    });
  });
});
