// Usage: relay.ts LISTEN CONNECT, each HOST:PORT or the path of a Unix socket.
// Two of these, joined by a Unix socket, carry a port into or out of the cluster's network namespace.
import { connect, createServer, type NetConnectOpts } from 'node:net';

function endpoint(text: string): NetConnectOpts {
  const [host, port] = text.split(':');
  return text.startsWith('/') ? { path: text } : { host, port: Number(port), noDelay: true };
}

const [from, to] = process.argv.slice(2).map(endpoint) as [NetConnectOpts, NetConnectOpts];

createServer({ noDelay: true }, (client) => {
  const server = connect(to);
  client.on('error', () => server.destroy()).pipe(server);
  server.on('error', () => client.destroy()).pipe(client);
}).listen(from, () => console.log('listening'));
