import type { ConnectionOptions } from 'node:tls';
import type { KafkaSpec } from '../api/kafka.ts';
import { type SecretReader, type SecretRef, signIn } from '../api/secrets.ts';
import { splitAddress } from '../system/address.ts';
import { KafkaFault } from './faults.ts';
import { TokenSource } from './oauth.ts';
import type { BrokerAddress } from './protocol/socket-faults.ts';
import type { Compression } from './records/compression.ts';
import { tlsOptions } from './tls.ts';

export type ConnectionSpec = Pick<KafkaSpec, 'bootstrapServers' | 'tls' | 'sasl' | 'clientId' | 'compression'>;

export interface PasswordCredentials {
  readonly mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512';
  readonly username: string;
  readonly password: string;
}

export interface TokenCredentials {
  readonly mechanism: 'OAUTHBEARER';
  readonly token: string;
  readonly extensions: Readonly<Record<string, string>>;
}

export type Credentials = PasswordCredentials | TokenCredentials;

/** All that one connection proves itself and checks the broker with. */
export interface Security {
  readonly tls: ConnectionOptions | undefined;
  readonly credentials: Credentials | undefined;
}

/** How to reach and sign in to a cluster, for our own connections and for kafkajs. Secrets are read at each use. */
export class ConnectionSettings {
  readonly bootstrap: readonly BrokerAddress[];
  readonly clientId: string;
  readonly compression: Compression | undefined;
  readonly usesSasl: boolean;
  private readonly spec: ConnectionSpec;
  private readonly secrets: SecretReader;
  private readonly tokens: TokenSource | undefined;

  constructor(spec: ConnectionSpec, secrets: SecretReader) {
    this.bootstrap = spec.bootstrapServers.map(splitAddress);
    this.clientId = spec.clientId ?? 'mullion';
    this.compression = spec.compression === 'None' ? undefined : spec.compression;
    this.usesSasl = spec.sasl !== undefined;
    this.spec = spec;
    this.secrets = secrets;
    this.tokens = spec.sasl?.oauth && new TokenSource(spec.sasl.oauth, secrets);
  }

  /** `connect` must fail unless the broker accepts what it is given. It may be called a second time. */
  signIn<T>(connect: (security: Security) => Promise<T>): Promise<T> {
    return signIn(this.secrets, this, async (secrets) => {
      const credentials = await this.credentials(secrets);
      return connect({ credentials, tls: this.spec.tls && (await tlsOptions(this.spec.tls, secrets)) });
    });
  }

  /** After a refusal, so that the next connection asks for a new one. */
  forgetToken(): void {
    this.tokens?.forget();
  }

  private async credentials(secrets: SecretReader): Promise<Credentials | undefined> {
    if (!this.spec.sasl) return undefined;
    const { mechanism, username, usernameSecretRef, passwordSecretRef, oauth } = this.spec.sasl;
    if (mechanism !== 'OAUTHBEARER') {
      return {
        mechanism,
        username: username ?? (await readLine(secrets, usernameSecretRef)),
        password: await readLine(secrets, passwordSecretRef),
      };
    }
    if (!this.tokens) throw new KafkaFault('AuthenticationFailed', 'OAUTHBEARER needs kafka.sasl.oauth. Set it.');
    return { mechanism, token: await this.tokens.token(), extensions: oauth?.extensions ?? {} };
  }
}

/** A Secret made from a file or with `echo` ends in a line break that is no part of it. */
async function readLine(secrets: SecretReader, ref: SecretRef | undefined): Promise<string> {
  return ref ? (await secrets(ref)).replace(/\r?\n$/, '') : '';
}
