import net from 'node:net';
import tls from 'node:tls';
import { closedFault, type KafkaFault } from '../faults.ts';
import { borrowBuffer } from '../../engine/bytes/spare-buffers.ts';
import { type BrokerAddress, socketFault, tlsFault } from './socket-faults.ts';

const SIZE_BYTES = 4;
const HEADER_BYTES = 8;
const SMALL_REPLY_BYTES = 4096;
const LARGEST_REPLY_BYTES = 1 << 30;
const LAST_PORT = 65535;
const TLS_ALERT = 0x1503;

interface Waiter {
  readonly resolve: (reply: Buffer) => void;
  readonly reject: (fault: KafkaFault) => void;
  readonly timer: NodeJS.Timeout;
}

/**
 * Exchanges size-prefixed frames with a broker, one at a time, which is how a broker serves a connection anyway.
 * Once a reply's size is known, the kernel writes the rest of it straight into its final buffer.
 */
export class FrameSocket {
  private readonly address: BrokerAddress;
  private readonly head = Buffer.allocUnsafeSlow(SMALL_REPLY_BYTES);
  private socket: net.Socket | undefined;
  private frame: Buffer | undefined;
  private filled = 0;
  private correlationId = 0;
  private waiter: Waiter | undefined;
  private fault: KafkaFault | undefined;
  private inHandshake = false;

  constructor(address: BrokerAddress) {
    this.address = address;
  }

  get open(): boolean {
    return this.fault === undefined;
  }

  async connect(security: tls.ConnectionOptions | undefined, timeoutMs: number): Promise<void> {
    if (this.fault) throw this.fault;
    const { host, port } = this.address;
    if (port > LAST_PORT) throw socketFault(this.address, 'ERR_SOCKET_BAD_PORT', false);
    const onread = {
      buffer: () => (this.frame ?? this.head).subarray(this.filled),
      callback: (count: number) => this.received(count),
    };
    const options = { host, port, onread };
    const socket = security
      ? tls.connect({ ...options, servername: net.isIP(host) ? undefined : host, ...security })
      : net.connect(options);
    this.socket = socket;
    // A request's deadline keeps the process alive; an idle connection should not.
    socket.setNoDelay(true).setKeepAlive(true, 30_000).unref();
    socket.once('connect', () => (this.inHandshake = security !== undefined));
    socket.once(security ? 'secureConnect' : 'connect', () => {
      this.inHandshake = false;
      this.takeWaiter()?.resolve(this.head);
    });
    socket.on('error', (error: NodeJS.ErrnoException) => this.failWith(error.code ?? ''));
    socket.on('end', () => this.failWith('ECONNRESET'));
    socket.on('close', () => this.failWith('ECONNRESET'));
    await this.wait(timeoutMs);
  }

  /**
   * `header` leaves room for the frame's size and the correlation id. Gives the reply, after those two. Nothing is copied,
   * so the request's bytes must stay as they are until then.
   */
  exchange(header: Buffer, payload: readonly Buffer[], timeoutMs: number): Promise<Buffer> {
    if (this.fault) return Promise.reject(this.fault);
    if (!this.socket || this.waiter) throw new Error('A connection carries one request at a time.');
    const size = payload.reduce((sum, { length }) => sum + length, header.length);
    this.correlationId = (this.correlationId + 1) & 0x7fffffff;
    header.writeInt32BE(size - SIZE_BYTES, 0);
    header.writeInt32BE(this.correlationId, 8);
    this.socket.cork();
    for (const part of [header, ...payload]) this.socket.write(part);
    this.socket.uncork();
    return this.wait(timeoutMs);
  }

  close(fault = closedFault('connection')): void {
    this.fault ??= fault;
    this.socket?.destroy();
    this.takeWaiter()?.reject(this.fault);
  }

  private wait(timeoutMs: number): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const waiter = { resolve, reject, timer: setTimeout(() => setImmediate(expire), timeoutMs) };
      // After a long pause of this process, the reply may be there already: the socket is read first.
      const expire = (): void => {
        if (this.waiter === waiter) this.failWith('ETIMEDOUT');
      };
      this.waiter = waiter;
    });
  }

  private takeWaiter(): Waiter | undefined {
    const waiter = this.waiter;
    this.waiter = undefined;
    clearTimeout(waiter?.timer);
    return waiter;
  }

  private failWith(code: string): void {
    if (this.fault) return;
    if (this.inHandshake && code === 'ECONNRESET') {
      this.close(tlsFault(this.address, 'it hung up on the handshake. If the listener has no TLS, remove kafka.tls.'));
    } else {
      this.close(socketFault(this.address, code, this.waiter !== undefined && this.correlationId > 0));
    }
  }

  private received(count: number): boolean {
    this.filled += count;
    const frame = this.frame ?? this.startFrame();
    if (frame?.length === this.filled) {
      this.frame = undefined;
      this.filled = 0;
      this.takeWaiter()?.resolve(frame.subarray(HEADER_BYTES));
    }
    return true;
  }

  private startFrame(): Buffer | undefined {
    if (this.correlationId === 1 && this.filled >= 2 && this.head.readUInt16BE(0) === TLS_ALERT) {
      this.close(tlsFault(this.address, 'the listener expects TLS. Set kafka.tls.'));
      return undefined;
    }
    if (this.filled < HEADER_BYTES) return undefined;
    const size = this.head.readInt32BE(0) + SIZE_BYTES;
    const expected = this.waiter !== undefined && this.head.readInt32BE(SIZE_BYTES) === this.correlationId;
    if (!expected || size < this.filled || size > LARGEST_REPLY_BYTES) {
      this.failWith('EBADMSG');
      return undefined;
    }
    this.frame = borrowBuffer(size);
    this.head.copy(this.frame, 0, 0, this.filled);
    return this.frame;
  }
}
