import { Log } from '../system/log.ts';
import { flowIdOf, namespaceOf } from '../api/metadata.ts';
import { logFieldsOf } from './problems.ts';
import { type Listening, serveStatus, serveWindows } from './serve/http.ts';
import { Supervisor } from './supervisor.ts';
import type { WorkerOptions } from './worker.ts';
import { keepingWorkingSecrets } from './working-secrets.ts';

/** Kubernetes kills a pod 30 s after SIGTERM. A commit that is cut short is aborted, and done again by the next owner. */
const STOP_DEADLINE_MS = 20_000;

export interface ProcessOptions extends Omit<WorkerOptions, 'log'> {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  readonly windowsPort: number;
}

/** Runs a worker as this process's whole job. Gives whether it ended well. */
export async function runWorker(options: ProcessOptions): Promise<boolean> {
  const { flow, host } = options;
  const labels = { namespace: namespaceOf(flow), flow: flow.metadata.name };
  const log = new Log(labels);
  const stopping = new AbortController();
  const stop = (signal: NodeJS.Signals): void => {
    log.info('Committing and leaving the group', { signal });
    stopping.abort();
    setTimeout(() => {
      log.error('Kafka did not answer in time; stopping without a last commit');
      process.exit(1);
    }, STOP_DEADLINE_MS).unref();
  };
  process.once('SIGTERM', stop).once('SIGINT', stop);

  const servers: Listening[] = [];
  try {
    const supervisor = await Supervisor.open({ ...options, secrets: keepingWorkingSecrets(options.secrets, log), log });
    servers.push(await serveStatus(supervisor, labels, host, options.port));
    servers.push(await serveWindows(supervisor, options.windowsPort));
    const [port, windowsPort] = servers.map((server) => server.port);
    log.info('Started', { flowId: flowIdOf(flow), stateVersion: flow.spec.stateVersion, host, port, windowsPort });
    await supervisor.run(stopping.signal);
    return true;
  } catch (error) {
    log.error('The worker failed', listenFailure(error) ?? logFieldsOf(error));
    return false;
  } finally {
    for (const server of servers) server.close();
  }
}

function listenFailure(error: unknown): { cause: string } | undefined {
  const { syscall, code, port } = error as { syscall?: string; code?: string; port?: number };
  return syscall === 'listen'
    ? { cause: `Cannot listen on port ${port} (${code}). Choose another, or 0 for any.` }
    : undefined;
}
