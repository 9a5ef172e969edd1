import type { WindowsReport, WorkerReport } from '../../api/worker-report.ts';
import { isObject } from '../../api/schema.ts';
import type { Answer } from '../../operator/inspect/inspector.ts';
import { EXIT_USAGE, Failure } from '../failure.ts';

const DEADLINE_MS = 30_000;

/** Workers that `mullion worker` started, asked directly. */
export class StandaloneWorkers {
  private readonly urls: readonly URL[];

  constructor(addresses: readonly string[]) {
    this.urls = [...new Set(addresses)].map((address) => {
      const url = URL.parse(address.includes('://') ? address : `http://${address}`);
      if (url !== null && /^https?:$/.test(url.protocol) && url.username + url.password === '') return url;
      throw new Failure("A worker's address is host:port, or an http URL with no credentials in it.", EXIT_USAGE);
    });
  }

  reports(): Promise<Answer<WorkerReport>[]> {
    return this.ask('/status', 'tasks', 'port');
  }

  windows(query: URLSearchParams): Promise<Answer<WindowsReport>[]> {
    return this.ask(`/windows?${query.toString()}`, 'windows', 'windowsPort');
  }

  private ask<T>(path: string, list: keyof T & string, logged: string): Promise<Answer<T>[]> {
    const askOne = async (url: URL): Promise<Answer<T>> => {
      const pod = url.host;
      const options = { signal: AbortSignal.timeout(DEADLINE_MS), redirect: 'manual' } as const;
      const response = await fetch(new URL(path, url), options).catch(() => undefined);
      const report: unknown = await response?.json().catch(() => undefined);
      if (isObject(report) && Array.isArray(report[list])) return { pod, report: report as T };
      const fault = response ? `What answers at ${pod} is not a worker's ${logged}.` : `Nothing answers at ${pod}.`;
      return { pod, error: `${fault} A worker logs its ${logged} when it starts.` };
    };
    return Promise.all(this.urls.map(askOne));
  }
}
