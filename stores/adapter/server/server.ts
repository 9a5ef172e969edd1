import { setTimeout as sleep } from 'node:timers/promises';
import grpc from '@grpc/grpc-js';
import type { Log } from '../../../system/log.ts';
import type { SecretReader } from '../../../api/secrets.ts';
import { Cluster } from '../../../kafka/cluster.ts';
import type { ConnectionSpec } from '../../../kafka/settings.ts';
import { MESSAGE_LIMITS, STREAM_ADAPTER } from '../protocol.ts';
import type { AccessRules } from './access.ts';
import { serveHealth } from './health.ts';
import { AdapterService } from './service.ts';
import { Topics } from './topics.ts';

const DRAIN_MS = 5_000;
const CERTIFICATE_REFRESH_MS = 60_000;

export interface AdapterTls {
  readonly certFile: string;
  readonly keyFile: string;
  /** With this, a client must show a certificate. */
  readonly clientCaFile: string | undefined;
}

export interface AdapterOptions extends AccessRules {
  /** `host:port` */
  readonly listen: string;
  readonly tls: AdapterTls | undefined;
  readonly kafka: ConnectionSpec;
  readonly secrets: SecretReader;
  readonly log: Log;
}

export interface RunningAdapter {
  readonly port: number;
  /** Lets calls finish for a few seconds, and then cuts them off. Clients repeat what was not acknowledged. */
  stop(): Promise<void>;
}

/** The files are read again now and then, so a renewed certificate needs no restart. */
function credentialsOf(tls: AdapterTls | undefined): grpc.ServerCredentials {
  if (!tls) return grpc.ServerCredentials.createInsecure();
  const { FileWatcherCertificateProvider, createCertificateProviderServerCredentials } = grpc.experimental;
  const files = new FileWatcherCertificateProvider({
    certificateFile: tls.certFile,
    privateKeyFile: tls.keyFile,
    caCertificateFile: tls.clientCaFile,
    refreshIntervalMs: CERTIFICATE_REFRESH_MS,
  });
  const mutual = tls.clientCaFile !== undefined;
  return createCertificateProviderServerCredentials(files, mutual ? files : null, mutual);
}

export async function startAdapter(options: AdapterOptions): Promise<RunningAdapter> {
  const cluster = new Cluster(options.kafka, options.secrets);
  const server = new grpc.Server({
    ...MESSAGE_LIMITS,
    'grpc.max_concurrent_streams': 1024,
    // Frees the streams of a worker whose machine has vanished.
    'grpc.keepalive_time_ms': 60_000,
  });
  server.addService(STREAM_ADAPTER, new AdapterService(new Topics(cluster), options, options.log).handlers());
  const endHealth = serveHealth(server);
  const port = await new Promise<number>((resolve, reject) => {
    server.bindAsync(`dns:${options.listen}`, credentialsOf(options.tls), (error, bound) =>
      error ? reject(error) : resolve(bound),
    );
  });
  return {
    port,
    async stop() {
      endHealth();
      await Promise.race([
        new Promise((resolve) => server.tryShutdown(resolve)),
        sleep(DRAIN_MS, undefined, { ref: false }),
      ]);
      server.forceShutdown();
      await cluster.close();
    },
  };
}
