import net from 'node:net';
import { freePort } from '../../sandbox/index.ts';

export const Api = { produce: 0, fetch: 1, endTxn: 26 } as const;

/** Gives the bytes to pass on, or 'cut' to drop the connection instead. */
export type ReplyEdit = (reply: Buffer) => Buffer | 'cut';

function onFrames(socket: net.Socket, handle: (frame: Buffer) => void): void {
  let pending = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE(0)) {
      const frame = pending.subarray(0, 4 + pending.readInt32BE(0));
      pending = pending.subarray(frame.length);
      handle(frame);
    }
  });
}

/** Stands before brokers, counts each client's requests, and spoils chosen replies. */
export class Proxy {
  private readonly servers: net.Server[] = [];
  private readonly counts = new Map<string, number>();
  private readonly edits = new Map<string, ReplyEdit>();

  /** Gives the port that leads to the broker's. */
  async before(brokerPort: number): Promise<number> {
    const port = await freePort();
    const server = net.createServer((client) => this.relay(client, net.connect(brokerPort, '127.0.0.1')));
    this.servers.push(server.listen(port, '127.0.0.1').unref());
    return port;
  }

  editNextReply(clientId: string, api: number, edit: ReplyEdit): void {
    this.edits.set(`${api} ${clientId}`, edit);
  }

  count(clientId: string, api: number): number {
    return this.counts.get(`${api} ${clientId}`) ?? 0;
  }

  close(): void {
    for (const server of this.servers) server.close();
  }

  private relay(client: net.Socket, broker: net.Socket): void {
    const cut = () => [client, broker].forEach((socket) => socket.destroy());
    for (const socket of [client, broker]) socket.setNoDelay(true).on('error', cut).on('close', cut);
    const edits = new Map<number, ReplyEdit | undefined>();
    onFrames(client, (request) => {
      const key = `${request.readInt16BE(4)} ${request.toString('utf8', 14, 14 + request.readInt16BE(12))}`;
      this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
      edits.set(request.readInt32BE(8), this.edits.get(key));
      this.edits.delete(key);
      broker.write(request);
    });
    onFrames(broker, (reply) => {
      const edited = edits.get(reply.readInt32BE(4))?.(reply) ?? reply;
      if (edited === 'cut') cut();
      else client.write(edited);
    });
  }
}
