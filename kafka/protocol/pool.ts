import { pause } from '../../system/timing.ts';
import { closedFault } from '../faults.ts';
import type { ConnectionSettings } from '../settings.ts';
import { Connection } from './connection.ts';
import { PRODUCE_KEY } from './produce.ts';
import type { Reply, Request } from './requests.ts';
import { addressText, type BrokerAddress, socketFault } from './socket-faults.ts';

const MOST_CONNECTIONS = 8;

/**
 * Lends each request a connection to one broker. A broker serves a connection's requests in turn,
 * so on a shared one a write that waits for replicas would hold up every other task.
 */
export class BrokerPool {
  private readonly address: BrokerAddress;
  private readonly settings: ConnectionSettings;
  /** A quota on bytes holds back only writes, so that a transaction which has written everything can end at once. */
  private readonly throttledUntil = { writes: 0, all: 0 };
  private readonly closing = new AbortController();
  private readonly lent = new Set<Connection>();
  private idle: Connection[] = [];
  private readonly waiting = new Set<(connection: Connection) => void>();

  constructor(address: BrokerAddress, settings: ConnectionSettings) {
    this.address = address;
    this.settings = settings;
  }

  async send<Body>(request: Request<Body>, timeoutMs: number): Promise<Reply<Body>> {
    const { throttledUntil } = this;
    const scope = request.key === PRODUCE_KEY ? 'writes' : 'all';
    const pauseMs = Math.max(throttledUntil[scope], throttledUntil.all) - performance.now();
    // It waits with no connection in hand, or other requests would time out as if the broker were gone.
    if (pauseMs > 0) await pause(pauseMs, this.closing.signal);
    const connection = this.lent.size < MOST_CONNECTIONS ? this.lend() : await this.waitForTurn(timeoutMs);
    try {
      const reply = await connection.send(request, timeoutMs);
      throttledUntil[scope] = Math.max(throttledUntil[scope], performance.now() + reply.throttleMs);
      return reply;
    } finally {
      this.lent.delete(connection);
      this.idle.push(connection);
      const [next] = this.waiting;
      next?.(this.lend());
    }
  }

  close(): void {
    this.closing.abort();
    for (const connection of [...this.lent, ...this.idle]) connection.close();
  }

  private lend(): Connection {
    for (const spent of this.idle) if (!spent.usable) spent.close();
    const connection =
      this.idle.findLast(({ usable, muted }) => usable && !muted) ?? new Connection(this.address, this.settings);
    this.idle = this.idle.filter((other) => other !== connection && other.usable);
    if (this.closing.signal.aborted) connection.close();
    this.lent.add(connection);
    return connection;
  }

  private waitForTurn(timeoutMs: number): Promise<Connection> {
    return new Promise((resolve, reject) => {
      const take = (connection: Connection): void => {
        clearTimeout(timer);
        this.waiting.delete(take);
        resolve(connection);
      };
      const timer = setTimeout(() => {
        this.waiting.delete(take);
        reject(socketFault(this.address, 'ETIMEDOUT', false));
      }, timeoutMs);
      this.waiting.add(take);
    });
  }
}

/** A connection that is kept for one caller, such as a long poll, and replaced when it fails or its broker changes. */
export class OwnConnection {
  private readonly settings: ConnectionSettings;
  private readonly onClose: () => void;
  private connection: Connection | undefined;
  private closed = false;

  constructor(settings: ConnectionSettings, onClose: () => void) {
    this.settings = settings;
    this.onClose = onClose;
  }

  async send<Body>(address: BrokerAddress, request: Request<Body>, timeoutMs: number): Promise<Reply<Body>> {
    if (this.closed) throw closedFault('connection');
    if (!this.connection?.usable || addressText(this.connection.address) !== addressText(address)) {
      this.connection?.close();
      this.connection = new Connection(address, this.settings);
    }
    return this.connection.send(request, timeoutMs);
  }

  close(): void {
    this.closed = true;
    this.connection?.close();
    this.onClose();
  }
}
