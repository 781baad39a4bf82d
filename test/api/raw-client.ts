import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Unlike `fetch`, it sends any header as it is given. With `json`, it posts. */
export async function call(url, { json, token, caFile, headers = {}, ...options } = {}) {
  const request = (url.startsWith('https') ? https : http).request(url, {
    method: json ? 'POST' : 'GET',
    headers: {
      ...(json && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    ca: caFile && readFileSync(caFile),
    ...options,
  });
  const [response] = await once(request.end(json && JSON.stringify(json)), 'response');
  const content = await text(response);
  const body = /json/.test(response.headers['content-type']) && content ? JSON.parse(content) : undefined;
  return { status: response.statusCode, headers: new Headers(response.headers), text: content, body };
}

export async function socketTo(url) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

/** A request without its body. */
export function head(line, ...headers) {
  return [`${line} HTTP/1.1`, 'Host: localhost', ...headers, '\r\n'].join('\r\n');
}

/** Reads until what has come matches, and gives that. */
export async function readUntil(socket, pattern) {
  let received = '';
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    received += chunk;
    if (pattern.test(received)) return received;
  }
  throw new Error(`the connection ended after: ${received.slice(-500)}`);
}
