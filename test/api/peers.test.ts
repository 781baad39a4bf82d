import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import Fastify from 'fastify';
import { expect, onTestFinished, test, vi } from 'vitest';
import { acceptBodies } from '../../src/api/body.ts';
import { servePeers } from '../../src/api/peer-route.ts';
import { accessOf, peerTokens } from '../../src/app/access.ts';
import { StillwellError } from '../../src/model/errors.ts';
import { limits } from '../../src/model/limits.ts';
import { silentLogger } from '../../src/model/logger.ts';
import { PeerGone } from '../../src/peers/peer.ts';
import { HttpPeers } from '../../src/peers/peers.ts';
import { certificates } from './certificates.ts';
import { lowerLimits } from './lowered-limits.ts';
import { call } from './raw-client.ts';
import { started } from './shop.ts';

/** The real route, before a router that echoes questions. */
async function answerer(options, reply = (question) => question) {
  const incarnation = crypto.randomUUID();
  const answerPeer = async (request) => {
    if (request.incarnation !== incarnation) throw new StillwellError('NOT_A_PEER', 'another process');
    return { answers: request.questions.map(reply) };
  };
  const server = Fastify({ forceCloseConnections: true });
  onTestFinished(() => server.close());
  acceptBodies(server);
  servePeers(server, { answerPeer, logger: silentLogger }, peerTokens(accessOf(options)));
  return { incarnation, url: await server.listen({ host: '127.0.0.1', port: 0 }) };
}

function asker(options, more = {}) {
  const peers = new HttpPeers({ tokens: peerTokens(accessOf(options)), logger: silentLogger, ...more });
  onTestFinished(() => peers.close());
  return peers;
}

async function standIn(handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const outcomeOf = (asked) => asked.catch((error) => (error instanceof PeerGone ? 'gone' : error.message));
const unproven = expect.stringMatching(/a --token in common/);

test.each([
  [{}, {}, 'hello'],
  [{ token: 'old' }, { token: ['old', 'new'] }, 'hello'],
  [{ token: ['old', 'new'] }, { token: 'new' }, 'hello'],
  [{ readToken: 'read' }, { readToken: 'read' }, 'hello'],
  [{ token: 'old' }, { token: 'new' }, unproven],
  [{ token: 'old' }, {}, unproven],
  [{ readToken: 'read' }, { token: 'new', readToken: 'read' }, unproven],
])('instances with %j and %j, asking each other', async (one, other, outcome) => {
  expect(await outcomeOf(asker(one).ask(await answerer(other), 'hello'))).toEqual(outcome);
  expect(await outcomeOf(asker(other).probe(await answerer(one), 'hello'))).toEqual(outcome);
});

test('a later process at the address means "gone"; a failed proof does not, and is logged once', async () => {
  const former = { ...(await answerer({ token: 'secret' })), incarnation: 'former' };
  expect(await outcomeOf(asker({ token: 'secret' }).probe(former, 1))).toBe('gone');
  const warn = vi.fn();
  const peers = asker({ token: 'wrong' }, { logger: { ...silentLogger, warn } });
  for (const question of [1, 2]) expect(await outcomeOf(peers.probe(former, question))).toEqual(unproven);
  expect(warn.mock.calls).toEqual([[{ url: former.url, cause: unproven }, expect.any(String)]]);
});

test("a stranger at a former peer's address gets nothing that it can use, and its answers do not count", async () => {
  const living = await answerer({ token: 'secret' });
  let seen = {};
  const url = await standIn(({ headers }, response) => {
    seen = headers;
    response.setHeader('stillwell-proof', headers['stillwell-proof']).end('{"answers":["made up"]}');
  });
  expect(await outcomeOf(asker({ token: 'secret' }).ask({ url, incarnation: 'former' }, 1))).toEqual(unproven);
  expect(JSON.stringify(seen)).not.toContain('secret');

  const replay = async (incarnation, questions) => {
    const headers = { 'stillwell-proof': seen['stillwell-proof'], 'stillwell-incarnation': incarnation };
    const answer = await call(`${living.url}/peer`, { headers, json: { incarnation: living.incarnation, questions } });
    return [answer.status, answer.headers.get('stillwell-proof')];
  };
  expect(await replay(living.incarnation, [1])).toEqual([401, null]);
  expect(await replay('former', [1])).toEqual([403, null]);
  expect(await replay('former', [])).toEqual([400, null]);
});

test('a redirect is not followed', async () => {
  const elsewhere = vi.fn((_request, response) => response.end('{"answers":[1]}'));
  const location = `${await standIn(elsewhere)}/peer`;
  const url = await standIn((_request, response) => response.writeHead(307, { location }).end());
  expect(await outcomeOf(asker({}).ask({ url, incarnation: 'a' }, 1))).toMatch(/status 307/);
  expect(elsewhere).not.toHaveBeenCalled();
});

test('over HTTPS, a peer is trusted only by its authority', async () => {
  const tls = certificates();
  const { url } = await started(undefined, { port: 0, ...tls });
  expect(url).toMatch(/^https:/);
  const former = { url, incarnation: 'former' };
  expect(await outcomeOf(asker({}, { ca: readFileSync(tls.httpsCa, 'utf8') }).probe(former, 1))).toBe('gone');
  expect(await outcomeOf(asker({}).probe(former, 1))).toMatch(/certificate/);
});

test('a slow peer has a bounded queue, which holds up neither its probes nor other peers', async () => {
  lowerLimits({ peerQueueBytesMax: 16 * 1024 });
  const held = [];
  let isSlow = true;
  const url = await standIn(async (request, response) => {
    const { questions } = await json(request);
    const answer = () => response.end(JSON.stringify({ answers: questions }));
    if (isSlow && questions[0] !== 'probe') held.push(answer);
    else answer();
  });
  const [slow, quick, peers] = [{ url, incarnation: 'slow' }, await answerer({}), asker({})];
  expect(await peers.ask(quick, 'first')).toBe('first');
  const asked = [];
  for (let question = 0; question < 40; question++) {
    asked.push(outcomeOf(peers.ask(slow, question)));
    await new Promise(setImmediate);
  }
  expect(await asked.at(-1)).toMatch(/too many questions/);
  expect(await Promise.all([peers.probe(slow, 'probe'), peers.ask(quick, 'next')])).toEqual(['probe', 'next']);

  isSlow = false;
  for (const answer of held) answer();
  // Eight requests under way, and sixteen questions of a KiB behind them.
  expect((await Promise.all(asked)).filter(Number.isInteger)).toEqual([...Array(24).keys()]);
});

test('large answers come in several responses, each to its own question', async () => {
  lowerLimits({ scanBytesMax: 1000 });
  const answerTo = (question) => `${question}`.repeat(limits.scanBytesMax / 2);
  const [peer, peers] = [await answerer({}, answerTo), asker({})];
  const questions = [...Array(9).keys()];
  const headers = { 'stillwell-incarnation': peer.incarnation };
  expect((await call(`${peer.url}/peer`, { headers, json: { questions } })).body.answers.length).toBeLessThan(3);
  expect(await Promise.all(questions.map((question) => peers.ask(peer, question)))).toEqual(questions.map(answerTo));
});
