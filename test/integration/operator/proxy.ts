import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** A loopback port that passes connections on to `target`. With no target it accepts them and never answers. */
export async function startProxy(target?: number, port = 0) {
  const sockets = new Set<Socket>();
  const track = (socket: Socket): Socket => {
    sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  };
  const server = createServer((socket) => {
    track(socket);
    if (target !== undefined) socket.pipe(track(connect(target, '127.0.0.1'))).pipe(socket);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    /** The connections that are open stay open, and carry nothing more. */
    stall(): void {
      for (const socket of sockets) socket.unpipe().pause();
    },
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
