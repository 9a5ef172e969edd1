import { closedFault } from '../faults.ts';
import type { ConnectionSettings } from '../settings.ts';
import { Connection, type Throttle } from './connection.ts';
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
  private readonly throttle: Throttle = { until: 0 };
  private readonly lent = new Set<Connection>();
  private readonly idle: Connection[] = [];
  private readonly waiting = new Set<(connection: Connection) => void>();
  private closed = false;

  constructor(address: BrokerAddress, settings: ConnectionSettings) {
    this.address = address;
    this.settings = settings;
  }

  async send<Body>(request: Request<Body>, timeoutMs: number): Promise<Reply<Body>> {
    const connection = this.lent.size < MOST_CONNECTIONS ? this.lend() : await this.waitForTurn(timeoutMs);
    try {
      return await connection.send(request, timeoutMs);
    } finally {
      this.lent.delete(connection);
      this.idle.push(connection);
      const [next] = this.waiting;
      next?.(this.lend());
    }
  }

  close(): void {
    this.closed = true;
    for (const connection of [...this.lent, ...this.idle]) connection.close();
  }

  private lend(): Connection {
    let connection = this.idle.pop();
    while (connection && !connection.usable) {
      connection.close();
      connection = this.idle.pop();
    }
    connection ??= new Connection(this.address, this.settings, this.throttle);
    if (this.closed) connection.close();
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
