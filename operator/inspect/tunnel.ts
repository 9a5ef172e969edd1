import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { Duplex, PassThrough } from 'node:stream';
import { json } from 'node:stream/consumers';
import { type KubeConfig, PortForward } from '@kubernetes/client-node';
import type { ObjectName } from '../kube/objects.ts';

const DEADLINE_MS = 30_000;

interface Socket {
  on(event: 'close', listener: () => void): void;
  terminate(): void;
}

export class TunnelForbidden extends Error {}

/** Asks a pod over a port-forward, so that Kubernetes decides who may, and no network policy is in the way. */
export async function getThroughTunnel(
  config: KubeConfig,
  pod: ObjectName,
  port: number,
  path: string,
): Promise<unknown> {
  const signal = AbortSignal.timeout(DEADLINE_MS);
  const [readable, writable] = [new PassThrough(), new PassThrough()];
  let socket: Socket | undefined;
  try {
    const opening = new PortForward(config).portForward(pod.namespace, pod.name, [port], readable, null, writable);
    const overdue = once(signal, 'abort').then(() => Promise.reject(signal.reason as Error));
    socket = (await Promise.race([opening, overdue])) as Socket;
    socket.on('close', () => readable.end());
    const createConnection = (): Duplex => Duplex.from({ readable, writable });
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get({ path, signal, createConnection }, resolve).on('error', reject);
    });
    return await json(response);
  } catch (error) {
    throw explain(error, pod);
  } finally {
    socket?.terminate();
  }
}

function explain(error: unknown, { namespace, name }: ObjectName): Error {
  // The library rejects with a WebSocket's event, which is no Error.
  if (/\b403\b/.test(String((error as { message?: unknown }).message))) {
    return new TunnelForbidden(
      `Kubernetes does not let you reach the pod ${name}. Ask for get and create on pods/portforward in the namespace ${namespace}.`,
    );
  }
  return new Error(`The pod ${name} did not answer. It may be starting or stopping.`, { cause: error });
}
