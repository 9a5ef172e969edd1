import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { MULLION_MAIN } from '../mullion.ts';
import { freePort, Supervisor } from '../supervisor.ts';
import { withAdmin } from '../topics.ts';
import { waitFor } from '../wait.ts';
import { type Certificate, makeCertificate } from './certificates.ts';
import { launch, secretRef, type StoreServer } from './server.ts';

const TOKEN = 'sandbox-token';

export interface AdapterOptions {
  /** `mutual` also asks for the client certificate in `secrets.cert` and `secrets.key`. */
  tls?: 'server' | 'mutual';
  allowTopic?: string;
}

export interface Adapter extends StoreServer {
  readonly tokenFile: string;
}

/** grpc-js reads its certificate in the background, and drops each connection that comes before it has. */
function handshake(port: number, server: Certificate, { cert, key }: Certificate): Promise<unknown> {
  const socket = connect({ host: '127.0.0.1', port, ca: server.cert, cert, key, ALPNProtocols: ['h2'] });
  return once(socket, 'secureConnect').finally(() => socket.destroy());
}

/** `mullion adapter` in front of that Kafka cluster, with a token. */
export async function startAdapter(
  bootstrap: string,
  { tls, allowTopic = '*' }: AdapterOptions = {},
): Promise<Adapter> {
  const supervisor = new Supervisor('adapter');
  return supervisor.guard(async () => {
    const { dir } = supervisor;
    const port = await freePort();
    const endpoint = `127.0.0.1:${port}`;
    const [own, client] = await Promise.all([makeCertificate(dir, 'store'), makeCertificate(dir, 'client')]);
    const tokenFile = join(dir, 'token');
    writeFileSync(tokenFile, `${TOKEN}\n`);
    const argv = [
      ...[process.execPath, MULLION_MAIN, 'adapter', '--listen', endpoint],
      ...['--bootstrap-servers', bootstrap, '--allow-topic', allowTopic, '--token-file', tokenFile],
      ...(tls ? ['--tls-cert-file', own.certFile, '--tls-key-file', own.keyFile] : []),
      ...(tls === 'mutual' ? ['--tls-client-ca-file', client.certFile] : []),
    ];
    const server = await launch(
      supervisor,
      { token: TOKEN, ca: own.cert, cert: client.cert, key: client.key },
      () => supervisor.start('adapter', argv),
      (adapter) => adapter.log().includes('is listening') && (!tls || handshake(port, own, client)),
    );
    const identity = tls === 'mutual' && { certSecretRef: secretRef('cert'), keySecretRef: secretRef('key') };
    const access = {
      endpoint,
      tokenSecretRef: secretRef('token'),
      ...(tls && { tls: { caSecretRef: secretRef('ca'), ...identity } }),
    };
    return {
      ...server,
      kind: 'adapter',
      port,
      tokenFile,
      backend: (topic, fields) => ({ adapter: { ...access, topic, ...fields } }),
      wipe: (topic) =>
        withAdmin(bootstrap, async (admin) => {
          // Kafka trims no topic that is only compacted.
          const policy = (value: string): Promise<unknown> =>
            admin.alterConfigs({
              validateOnly: false,
              resources: [{ type: 2, name: topic, configEntries: [{ name: 'cleanup.policy', value }] }],
            });
          await policy('compact,delete');
          const partitions = (await admin.fetchTopicOffsets(topic)).map(({ partition }) => ({
            partition,
            offset: '-1',
          }));
          await waitFor(`the trimming of ${topic}`, () =>
            admin.deleteTopicRecords({ topic, partitions }).then(() => true),
          );
          await policy('compact');
        }),
    };
  });
}
