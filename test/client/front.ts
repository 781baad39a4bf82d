import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * A proxy before an instance, which notes requests in `seen`. Set `handle(request, response, pass)` to fail in its
 * place: `pass()` gives the instance's answer, and `pass(take)` gives it to `take` instead.
 */
export async function front(target, handle = (_request, _response, pass) => pass()) {
  const server = createServer((request, response) => {
    proxy.seen.push(request);
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    proxy.handle(request, response, (take = relay) => {
      const onward = send(target + request.url, { method: request.method, headers: request.headers, agent: false });
      onward.on('response', (answer) => take(answer.on('error', () => response.destroy())));
      onward.on('error', () => response.destroy());
      response.on('close', () => onward.destroy());
      request.pipe(onward);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    url: `http://127.0.0.1:${server.address().port}`,
    seen: [],
    handle,
    cut: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  };
  onTestFinished(proxy.close);
  return proxy;
}

export function refuse(response, status, code) {
  const problem = { status, code, detail: `refused with ${code}` };
  response.writeHead(status, { 'content-type': 'application/problem+json' }).end(JSON.stringify(problem));
}
