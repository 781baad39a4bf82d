import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { AccessError, ConnectionError } from '../../../src/log/kafka/kafka-error.ts';
import { logIn } from '../../../src/log/kafka/security/log-in.ts';
import { tokenEndpoint } from '../../../src/log/kafka/security/token-endpoint.ts';
import { providerMsMax, sharedTokens } from '../../../src/log/kafka/security/tokens.ts';
import { freePort } from '../../support/process.ts';
import { startTokenEndpoint } from './oauth.ts';
import { expectNoSecret } from './secrets.ts';
import { password } from './secured-broker.ts';

describe('shared tokens', () => {
  function setUp() {
    vi.useFakeTimers({ toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    const provider = vi.fn(() => ({ token: `t${provider.mock.calls.length}`, expiresAt: Date.now() + 100_000 }));
    return { provider, ...sharedTokens(provider) };
  }

  test('one is renewed from half its life on, and serves meanwhile', async () => {
    const { provider, secret } = setUp();
    expect(await Promise.all([secret(), secret()])).toEqual(['t1', 't1']);
    vi.advanceTimersByTime(49_000);
    expect([await secret(), provider.mock.calls.length]).toEqual(['t1', 1]);
    vi.advanceTimersByTime(1000);
    expect(await secret()).toBe('t1');
    await nextTurn();
    expect(await secret()).toBe('t2');
  });

  test('a provider that fails is asked once a second, and matters only when the token runs out', async () => {
    const { provider, secret } = setUp();
    await secret();
    provider.mockRejectedValue(new Error('down'));
    vi.advanceTimersByTime(89_500);
    expect(await secret()).toBe('t1');
    await nextTurn();
    vi.advanceTimersByTime(500);
    await expect(secret()).rejects.toThrow('there is no token: down');
    expect(provider).toHaveBeenCalledTimes(2);
    provider.mockResolvedValue('fresh');
    vi.advanceTimersByTime(500);
    expect(await secret()).toBe('fresh');
  });

  test('one that a broker refuses is replaced a second later', async () => {
    const { secret, onRefused } = setUp();
    onRefused(await secret());
    expect(await secret()).toBe('t1');
    vi.advanceTimersByTime(1000);
    expect(await secret()).toBe('t2');
  });

  test('a provider that hangs is given up, and told so', async () => {
    const { provider, secret } = setUp();
    provider.mockReturnValue(new Promise(() => {}));
    const asked = secret();
    vi.advanceTimersByTime(providerMsMax);
    await expect(asked).rejects.toThrow('none came in 10 s');
    expect(provider.mock.calls[0][0].aborted).toBe(true);
  });

  test.each([undefined, { value: 'a' }, { token: 'a' }, '', 'Bearer a', 'a\x01pool=b'])('%j is no token', (given) =>
    expect(sharedTokens(() => given).secret()).rejects.toThrow(/must give a token|give the bare token/),
  );
});

describe('a token endpoint', () => {
  const ask = (url) => tokenEndpoint({ url: new URL(url), id: 'shop', secret: () => password })(undefined);

  test.each([
    [[401, { error: 'invalid_client', error_description: password }], /401 invalid_client.*check the client's id/],
    [[400, { error: password }], /400, and no access_token/],
    [[200, 'a login page'], /200, and no access_token; check that --kafka-oauth-url/],
    [[307, {}, { location: '/elsewhere' }], /307, and no access_token/],
  ])('that gives no token is named, and not quoted (%#)', async (answer, message) => {
    const { url, requests } = await startTokenEndpoint(() => answer);
    const error = await ask(`${url}?key=${password}`).catch((it) => it);
    expect([error.message, requests.length]).toEqual([expect.stringMatching(message), 1]);
    expectNoSecret(error);
  });

  test('that is down is named', async () => {
    const url = `http://127.0.0.1:${await freePort()}/token`;
    await expect(ask(url)).rejects.toThrow(`cannot reach ${url} (ECONNREFUSED)`);
  });
});

describe('a login', () => {
  const logInWith = (mechanism, answer) =>
    logIn('kafka:9092', { mechanism, username: 'shop', extensions: {}, secret: async () => password }, async (api) =>
      api.name === 'SaslHandshake' ? { code: 0 } : answer(),
    ).catch((error) => error);

  test.each(['PLAIN', 'SCRAM-SHA-256', 'OAUTHBEARER'])(
    'by %s does not take a lost connection for a refusal',
    async (name) => {
      const lost = new ConnectionError('lost');
      expect(await logInWith(name, () => Promise.reject(lost))).toBe(lost);
    },
  );

  test('does not repeat a broker that quotes the password', async () => {
    const error = await logInWith('PLAIN', () => ({ code: 58, message: `no user has ${password}` }));
    expect(error).toBeInstanceOf(AccessError);
    expectNoSecret(error);
  });

  test('by SCRAM fails on a broker that only says yes', async () => {
    const error = await logInWith('SCRAM-SHA-512', () => ({
      code: 0,
      bytes: Buffer.from('r=other,s=c2FsdA==,i=4096'),
    }));
    expect(error.message).toContain('fails its own part of the login');
  });
});
