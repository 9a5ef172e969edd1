import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Registry } from 'prom-client';

/** Serves `/healthz`, `/readyz` and `/metrics`. */
export async function serveProbes(
  host: string,
  port: number,
  registry: Registry,
  isReady: () => boolean,
): Promise<void> {
  const server = createServer((request, response) => {
    const answer = (code: number, body: string, type = 'text/plain'): void => {
      response.writeHead(code, { 'content-type': type }).end(body);
    };
    const [path] = (request.url ?? '').split('?');
    if (path === '/healthz') answer(200, 'ok\n');
    else if (path === '/readyz') answer(isReady() ? 200 : 503, isReady() ? 'ok\n' : 'starting or stopping\n');
    else if (path !== '/metrics') answer(404, 'not found\n');
    else
      registry.metrics().then(
        (text) => answer(200, text, registry.contentType),
        () => answer(500, 'failed\n'),
      );
  });
  await once(server.listen(port, host), 'listening');
}
