import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { freePort } from './supervisor.ts';

export const Api = {
  Produce: 0,
  Fetch: 1,
  ListOffsets: 2,
  OffsetCommit: 8,
  SyncGroup: 14,
  CreateTopics: 19,
  DeleteTopics: 20,
  DeleteRecords: 21,
  InitProducerId: 22,
  AddPartitionsToTxn: 24,
  EndTxn: 26,
} as const;

/** What becomes of a frame: it is passed on, dropped with its connection, or replaced by these bytes. */
export type Fate = 'pass' | 'cut' | Buffer;

export interface Trap {
  /** Which clients, by their id. */
  client(id: string): boolean;
  api: number;
  /** Only a request that holds these bytes, such as a topic's name or id. */
  mentioning?: Buffer;
  /** Before the broker has the request, or before the client has the reply. */
  at: 'request' | 'reply';
  /** The frame is held until this ends. */
  spring(client: string, frame: Buffer): Promise<Fate>;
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
  private readonly counts = new Map<string, number>();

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
        spring: (client, frame) => trap.spring(client, frame).finally(() => (clearTimeout(timer), resolve(true))),
      };
      this.traps.add(armed);
    });
  }

  /** Decides the fate of the next reply of that kind to a client. */
  editNextReply(client: string, api: number, edit: (reply: Buffer) => Fate) {
    this.traps.add({ client: (id) => id === client, api, at: 'reply', spring: async (_, reply) => edit(reply) });
  }

  /** How many requests of that kind a client has sent. */
  count(client: string, api: number) {
    return this.counts.get(`${api} ${client}`) ?? 0;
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
        const fate = request ? await this.spring(link.client, request, at, frame) : 'pass';
        if (fate === 'cut') return;
        to.write(fate === 'pass' ? frame : fate);
      }
    };
    const noteRequest = (frame: Buffer) => {
      link.client = frame.toString('utf8', 14, 14 + Math.max(0, frame.readInt16BE(12)));
      const api = frame.readInt16BE(4);
      this.counts.set(`${api} ${link.client}`, this.count(link.client, api) + 1);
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

  private async spring(client: string, request: Buffer, at: Trap['at'], frame: Buffer): Promise<Fate> {
    for (const trap of this.traps) {
      if (trap.at !== at || trap.api !== request.readInt16BE(4) || !trap.client(client)) continue;
      if (trap.mentioning && !request.includes(trap.mentioning)) continue;
      this.traps.delete(trap);
      return trap.spring(client, frame);
    }
    return 'pass';
  }
}
