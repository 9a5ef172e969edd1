import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { freePort } from '../sandbox/index.ts';

export const Api = {
  Produce: 0,
  Fetch: 1,
  ListOffsets: 2,
  OffsetCommit: 8,
  JoinGroup: 11,
  SyncGroup: 14,
  DeleteRecords: 21,
  InitProducerId: 22,
  AddPartitionsToTxn: 24,
  EndTxn: 26,
} as const;

export interface Trap {
  /** Which clients, by their id. */
  client(id: string): boolean;
  api: number;
  /** Only a request that holds these bytes, such as a topic's name or id. */
  mentioning?: Buffer;
  /** Before the broker has the request, or before the client has the reply. */
  at: 'request' | 'reply';
  /** The frame is held until this ends, and then passed on or dropped with its connection. */
  spring(client: string): Promise<'pass' | 'cut'>;
}

interface Link {
  client: string;
  sockets: Socket[];
  stalled?: Promise<unknown>;
}

async function* frames(socket: Socket) {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of socket) {
    pending = pending.length === 0 ? chunk : Buffer.concat([pending, chunk]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE(0)) {
      const length = 4 + pending.readInt32BE(0);
      yield pending.subarray(0, length);
      pending = pending.subarray(length);
    }
  }
}

/** Stands in front of the brokers, and knows enough of the protocol to strike at one step of one client. */
export class KafkaProxy {
  private readonly servers: Server[] = [];
  private readonly links = new Set<Link>();
  private readonly traps = new Set<Trap>();

  /** Gives the port that leads to a broker's. */
  async front(brokerPort: number) {
    const port = await freePort();
    const server = createServer({ noDelay: true }, (socket) => this.link(socket, brokerPort));
    await once(server.listen(port, '127.0.0.1'), 'listening');
    this.servers.push(server);
    return port;
  }

  /** Gives whether the trap sprang in time. It springs once. */
  set(trap: Trap, patienceMs: number) {
    return new Promise<boolean>((resolve) => {
      const timer = setTimeout(() => this.traps.delete(armed) && resolve(false), patienceMs);
      const armed: Trap = {
        ...trap,
        spring: (client) => trap.spring(client).finally(() => (clearTimeout(timer), resolve(true))),
      };
      this.traps.add(armed);
    });
  }

  /** Resets a client's connections, and gives how many it had. */
  cut(client: string) {
    const links = [...this.links].filter((link) => link.client === client);
    for (const link of links) for (const socket of link.sockets) socket.destroy();
    return links.length;
  }

  /** Holds everything on a client's open connections until `ended`, then delivers it late. */
  stall(client: string, ended: Promise<unknown>) {
    const links = [...this.links].filter((link) => link.client === client);
    for (const link of links) link.stalled = ended;
    return links.length;
  }

  close() {
    for (const server of this.servers) server.close();
    for (const { sockets } of this.links) for (const socket of sockets) socket.destroy();
  }

  private link(client: Socket, brokerPort: number) {
    const broker = connect({ port: brokerPort, host: '127.0.0.1', noDelay: true });
    const link: Link = { client: '', sockets: [client, broker] };
    const requests = new Map<number, Buffer>();
    this.links.add(link);
    const relay = async (
      from: Socket,
      to: Socket,
      at: Trap['at'],
      requestOf: (frame: Buffer) => Buffer | undefined,
    ) => {
      for await (const frame of frames(from)) {
        const request = requestOf(frame);
        await link.stalled;
        if (request && (await this.spring(link.client, request, at)) === 'cut') return;
        to.write(frame);
      }
    };
    const noteRequest = (frame: Buffer) => {
      link.client = frame.toString('utf8', 14, 14 + Math.max(0, frame.readInt16BE(12)));
      requests.set(frame.readInt32BE(8), frame);
      return frame;
    };
    const takeRequest = (reply: Buffer) => {
      const request = requests.get(reply.readInt32BE(4));
      requests.delete(reply.readInt32BE(4));
      return request;
    };
    for (const socket of link.sockets) socket.on('error', () => undefined);
    void Promise.race([relay(client, broker, 'request', noteRequest), relay(broker, client, 'reply', takeRequest)])
      .catch(() => undefined)
      .then(() => {
        this.links.delete(link);
        client.destroy();
        broker.destroySoon();
      });
  }

  private async spring(client: string, request: Buffer, at: Trap['at']) {
    for (const trap of this.traps) {
      if (trap.at !== at || trap.api !== request.readInt16BE(4) || !trap.client(client)) continue;
      if (trap.mentioning && !request.includes(trap.mentioning)) continue;
      this.traps.delete(trap);
      return trap.spring(client);
    }
    return 'pass';
  }
}
