import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { settingsOf } from '../../../src/app/settings.ts';
import { allFlags, settingsOf as flagSettingsOf } from '../../../src/cli/flags.ts';
import { describeKafkaTools } from '../../support/kafka.ts';
import { tempDir } from '../../support/temp-dir.ts';
import { keyPassword, makeCertificates } from './certificates.ts';
import { expectNoSecret, recordingLogger } from './secrets.ts';
import { password } from './secured-broker.ts';

const settingsWith = (options) => settingsOf({ brokers: 'kafka:9092', ...options });
const plain = { kafkaSasl: 'PLAIN', kafkaUsername: 'shop', kafkaPassword: password };
const oauth = { kafkaSasl: 'OAUTHBEARER' };

function expectRefusal(options, message) {
  let error: unknown;
  try {
    settingsWith(options);
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toMatchObject({ code: 'INVALID_SETTING', message: expect.stringContaining(message) });
  expectNoSecret(error);
}

describe('the options of SASL', () => {
  test.each([
    ['--kafka-sasl needs --brokers', { ...plain, brokers: undefined }],
    ['--brokers takes no credentials', { brokers: `shop:${password}@kafka:9092` }],
    ['--kafka-sasl must be one of PLAIN,', { ...plain, kafkaSasl: 'GSSAPI' }],
    ['--kafka-username needs --kafka-sasl', { ...plain, kafkaSasl: undefined }],
    ['PLAIN needs --kafka-username', { ...plain, kafkaUsername: undefined }],
    ['PLAIN needs --kafka-password-file', { ...plain, kafkaPassword: undefined }],
    ['kafkaPassword is empty', { ...plain, kafkaPassword: '' }],
    ['kafkaPassword must be a string', { ...plain, kafkaPassword: [password] }],
    ['kafkaTls must be a boolean', { kafkaTls: 'false' }],
    ['are both given', { ...plain, kafkaPasswordFile: 'file' }],
    ['file of --kafka-password-file (ENOENT)', { ...plain, kafkaPassword: undefined, kafkaPasswordFile: password }],
    ['--kafka-token-file needs --kafka-sasl OAUTHBEARER', { ...plain, kafkaTokenFile: 'file' }],
    ['OAUTHBEARER needs --kafka-token-file or', oauth],
    ['--kafka-token-file and kafkaToken are both', { ...oauth, kafkaTokenFile: 'file', kafkaToken: () => 'a' }],
    ['file of --kafka-token-file is empty', { ...oauth, kafkaTokenFile: '/dev/null' }],
    ['--kafka-oauth-scope needs --kafka-oauth-url', { ...oauth, kafkaToken: () => 'a', kafkaOauthScope: 'a' }],
    ['a URL without credentials', { ...plain, ...oauth, kafkaOauthUrl: `https://shop:${password}@login/token` }],
    ['must be name=value', { ...oauth, kafkaToken: () => 'a', kafkaOauthExtensions: 'pool=a\x01auth=b' }],
  ])('%s', (message, options) => expectRefusal(options, message));

  test('a password file is read at each login, without its line break', async () => {
    const kafkaPasswordFile = join(tempDir(), 'password');
    writeFileSync(kafkaPasswordFile, ' one \r\n');
    const options = { kafkaSasl: 'scram-sha-256', kafkaUsername: 'shop', kafkaPasswordFile };
    const { sasl } = settingsWith(options).kafkaSecurity;
    expect(await sasl.secret()).toBe(' one ');
    writeFileSync(kafkaPasswordFile, 'two');
    expect(await sasl.secret()).toBe('two');
  });

  test.each([
    [1, plain],
    [0, { ...plain, kafkaTls: true }],
    [0, { ...plain, kafkaSasl: 'SCRAM-SHA-512' }],
    [1, { ...plain, ...oauth, kafkaTls: true, kafkaOauthUrl: 'http://login/token' }],
  ])('a secret that travels in the clear is warned of (%i), and the settings show none', (warnings, options) => {
    const { logger, lines } = recordingLogger();
    expectNoSecret([settingsWith({ ...options, logger }), lines]);
    expect(lines.filter(({ level }) => level === 'warn')).toHaveLength(warnings);
  });
});

test("--kafka-tls's variable is true or false", () => {
  const read = (value) => flagSettingsOf(allFlags, {}, { STILLWELL_KAFKA_TLS: value }).kafkaTls;
  expect(['true', '1', 'FALSE', '0'].map(read)).toEqual([true, true, false, false]);
  expect(() => read('on')).toThrow('STILLWELL_KAFKA_TLS must be true or false');
});

describeKafkaTools('the options of TLS', () => {
  let made: ReturnType<typeof makeCertificates>;
  let dir: string;
  beforeAll(() => {
    dir = mkdtempSync(join(tmpdir(), 'stillwell-certificates-'));
    made = makeCertificates(dir);
  });
  afterAll(() => rmSync(dir, { recursive: true }));

  test.each([
    ['--kafka-ca needs TLS', ({ ca }) => ({ kafkaTls: false, kafkaCa: ca.cert })],
    ['--kafka-cert needs --kafka-key', ({ client }) => ({ kafkaCert: client.cert })],
    ['--kafka-key needs --kafka-cert', ({ client }) => ({ kafkaKey: client.key })],
    ['--kafka-ca holds no certificate', ({ encryptedKey }) => ({ kafkaCa: encryptedKey })],
    ['--kafka-key holds no private key', ({ client }) => ({ kafkaCert: client.cert, kafkaKey: client.cert })],
    ['is not the key of', ({ client, stranger }) => ({ kafkaCert: client.cert, kafkaKey: stranger.key })],
    ['is missing or wrong', ({ client, encryptedKey }) => ({ kafkaCert: client.cert, kafkaKey: encryptedKey })],
    [
      '--kafka-key is encrypted',
      ({ client, encryptedKey }) => ({
        kafkaCert: client.cert,
        kafkaKey: encryptedKey,
        kafkaKeyPassword: `${keyPassword}!`,
      }),
    ],
  ])('%s', (message, options) => expectRefusal(options(made), message));

  test('a replaced file serves the next connection', () => {
    const kafkaCa = join(tempDir(), 'ca.pem');
    writeFileSync(kafkaCa, readFileSync(made.ca.cert));
    const { tls } = settingsWith({ kafkaCa }).kafkaSecurity;
    writeFileSync(kafkaCa, readFileSync(made.otherCa.cert));
    expect(tls().ca).toBe(readFileSync(made.otherCa.cert, 'utf8').trim());
  });
});
