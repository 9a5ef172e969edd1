import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { WorkerReport } from '../../api/worker-report.ts';
import type { Supervisor } from '../supervisor.ts';
import { openWindows } from './windows.ts';

// An `import` reads every export, and those for WebSocket load Node's whole fetch client, which takes 10 MiB.
const { createServer } = process.getBuiltinModule('node:http');

interface Reply {
  readonly status?: number;
  readonly type?: string;
  readonly body: string;
}

type Routes = Readonly<Record<string, (query: URLSearchParams) => Reply | Promise<Reply>>>;

export interface Listening {
  readonly port: number;
  close(): void;
}

/** Probes, the report and metrics. None of them tells anything of the events. */
export function serveStatus(
  supervisor: Supervisor,
  labels: Record<string, string>,
  host: string,
  port: number,
): Promise<Listening> {
  let scrape: Promise<() => Promise<string>> | undefined;
  return listen(host, port, {
    '/healthz': () => ({ body: 'ok\n' }),
    '/readyz': () => (supervisor.worker.ready ? { body: 'ok\n' } : { status: 503, body: 'not in its group yet\n' }),
    '/status': () => json({ ...supervisor.worker.report, time: processTime() }),
    '/metrics': async () => {
      // A worker that nobody scrapes does not pay for the library and its timers.
      scrape ??= import('./metrics.ts').then(({ metricsOf }) => metricsOf(supervisor, labels));
      return { type: 'text/plain; version=0.0.4; charset=utf-8', body: await (await scrape)() };
    },
  });
}

/** Always on loopback: in a pod, only a port-forward that Kubernetes has authorised can reach it. */
export function serveWindows(supervisor: Supervisor, port: number): Promise<Listening> {
  return listen('127.0.0.1', port, { '/windows': (query) => json(openWindows(supervisor.worker, query)) });
}

/** A worker has one thread, so its event loop tells how busy it is. Time that it spends waiting for a CPU counts too. */
function processTime(): WorkerReport['time'] {
  const { idle, active } = performance.eventLoopUtilization();
  return { upMs: Math.round(idle + active), busyMs: Math.round(active) };
}

function json(value: unknown): Reply {
  return { type: 'application/json', body: JSON.stringify(value) };
}

async function answer(routes: Routes, target: string): Promise<Reply> {
  const url = URL.parse(target, 'http://worker');
  const route = url !== null && Object.hasOwn(routes, url.pathname) ? routes[url.pathname] : undefined;
  if (route === undefined) return { status: 404, body: `Try ${Object.keys(routes).join(', ')}\n` };
  return route(url!.searchParams);
}

async function listen(host: string, port: number, routes: Routes): Promise<Listening> {
  const server = createServer((request, response) => {
    void answer(routes, request.url ?? '/')
      .catch((): Reply => ({ status: 500, body: 'failed\n' }))
      .then(({ status = 200, type = 'text/plain', body }) =>
        response.writeHead(status, { 'content-type': type }).end(body),
      );
  });
  await once(server.listen(port, host), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => server.close().closeAllConnections(),
  };
}
