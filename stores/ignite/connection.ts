import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { TlsOptions } from '../../system/tls.ts';
import type { Login } from '../security.ts';
import { Reader, Writer } from './wire.ts';

/** The first version with transactions, which Ignite 2.8 brought. */
const PROTOCOL = [1, 5, 0];
const HANDSHAKE = 1;
const THIN_CLIENT = 2;
const FLAG = { error: 1, topologyChanged: 2 };
const MAX_HANDSHAKE_BYTES = 1 << 16;
const MAX_REPLY_BYTES = 1 << 30;

export const STATUS = {
  failed: 1,
  notReady: 10,
  recovering: 11,
  noCache: 1000,
  denied: 1012,
  tooManyTransactions: 1020,
  badLogin: 2000,
};

/** The server's refusal of one request. The connection stays usable. */
export class IgniteError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface ConnectionOptions extends Login {
  readonly host: string;
  readonly port: number;
  readonly tls: TlsOptions | undefined;
  readonly timeoutMs: number;
}

interface Waiter {
  resolve(reply: Reader): void;
  reject(error: Error): void;
}

function readRefusal(reply: Reader): IgniteError {
  const serverVersionBytes = 6;
  reply.skip(serverVersionBytes);
  const message = String(reply.value());
  return new IgniteError(reply.at < reply.buffer.length ? reply.int() : STATUS.failed, message);
}

/** One socket that speaks Ignite's thin protocol. Many requests may be under way on it. */
export class IgniteConnection {
  private readonly socket: Socket;
  private readonly waiters = new Map<number, Waiter>();
  private greeting: Waiter | undefined;
  private lastRequest = 0;
  private failure: Error | undefined;
  private chunks: Buffer[] = [];
  private buffered = 0;
  private wanted = 4;

  static async open({ host, port, tls, timeoutMs, username, password }: ConnectionOptions): Promise<IgniteConnection> {
    const socket = tls
      ? connectTls({ host, port, ...(!isIP(host) && { servername: host }), ...tls })
      : connect(port, host);
    const connection = new IgniteConnection(socket);
    const timer = setTimeout(
      () => connection.close(Object.assign(new Error('No greeting.'), { code: 'ETIMEDOUT' })),
      timeoutMs,
    );
    try {
      const reply = await new Promise<Reader>((resolve, reject) => {
        connection.greeting = { resolve, reject };
        // The password is not handed to the socket before the server has proved who it is.
        socket.once(tls ? 'secureConnect' : 'connect', () => connection.greet({ username, password }));
      });
      if (reply.byte() === 0) throw readRefusal(reply);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  constructor(socket: Socket) {
    this.socket = socket.setNoDelay().setKeepAlive(true, 30_000);
    socket.on('error', (error) => this.close(error));
    socket.on('close', () => this.close());
    socket.on('data', (chunk: Buffer) => {
      try {
        this.receive(chunk);
      } catch (error) {
        this.close(error as Error);
      }
    });
  }

  /** Gives the reply's body. */
  request(operation: number, writeBody: (out: Writer) => void): Promise<Reader> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      const id = ++this.lastRequest;
      this.send((out) => writeBody(out.short(operation).long(id)));
      this.waiters.set(id, { resolve, reject });
    });
  }

  close(reason: Error = Object.assign(new Error('The connection closed.'), { code: 'ECONNRESET' })): void {
    this.failure ??= reason;
    this.socket.destroy();
    for (const waiter of [this.greeting, ...this.waiters.values()]) waiter?.reject(this.failure);
    this.waiters.clear();
  }

  private greet({ username, password }: Login): void {
    this.send((out) => {
      out.byte(HANDSHAKE);
      for (const part of PROTOCOL) out.short(part);
      out.byte(THIN_CLIENT);
      if (username !== undefined) out.string(username).string(password ?? '');
    });
  }

  private send(write: (out: Writer) => void): void {
    const out = new Writer().int(0);
    write(out);
    out.buffer.writeInt32LE(out.length - 4);
    this.socket.write(out.finish());
  }

  /** Cuts frames out of the stream, wherever its chunks happen to end. */
  private receive(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.buffered += chunk.length;
    if (this.buffered < this.wanted) return;
    let rest = Buffer.concat(this.chunks);
    for (;;) {
      const size = rest.length < 4 ? 0 : rest.readUInt32LE();
      if (size > (this.greeting ? MAX_HANDSHAKE_BYTES : MAX_REPLY_BYTES)) throw new RangeError('Not a frame.');
      this.wanted = 4 + size;
      if (rest.length < this.wanted) break;
      this.dispatch(new Reader(rest.subarray(4, this.wanted)));
      rest = rest.subarray(this.wanted);
    }
    this.chunks = [rest];
    this.buffered = rest.length;
  }

  private dispatch(reply: Reader): void {
    if (this.greeting) {
      this.greeting.resolve(reply);
      this.greeting = undefined;
      return;
    }
    const id = reply.long();
    const flags = reply.short();
    const topologyVersionBytes = 12;
    if (flags & FLAG.topologyChanged) reply.skip(topologyVersionBytes);
    if (flags & FLAG.error) this.waiters.get(id)?.reject(new IgniteError(reply.int(), String(reply.value())));
    else this.waiters.get(id)?.resolve(reply);
    this.waiters.delete(id);
  }
}
