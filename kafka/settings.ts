import type { ConnectionOptions } from 'node:tls';
import type { KafkaSpec } from '../api/kafka.ts';
import type { SecretReader, SecretRef } from '../api/secrets.ts';
import { KafkaFault } from './faults.ts';
import { TokenSource } from './oauth.ts';
import type { BrokerAddress } from './protocol/socket-faults.ts';
import { tlsOptions } from './tls.ts';

export type ConnectionSpec = Pick<KafkaSpec, 'bootstrapServers' | 'tls' | 'sasl' | 'clientId'>;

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

/** How to reach and sign in to a cluster, for our own connections and for kafkajs. Secrets are read at each use. */
export class ConnectionSettings {
  readonly bootstrap: readonly BrokerAddress[];
  readonly clientId: string;
  readonly usesSasl: boolean;
  private readonly spec: ConnectionSpec;
  private readonly secrets: SecretReader;
  private readonly tokens: TokenSource | undefined;

  constructor(spec: ConnectionSpec, secrets: SecretReader) {
    this.bootstrap = spec.bootstrapServers.map(parseAddress);
    this.clientId = spec.clientId ?? 'mullion';
    this.usesSasl = spec.sasl !== undefined;
    this.spec = spec;
    this.secrets = secrets;
    this.tokens = spec.sasl?.oauth && new TokenSource(spec.sasl.oauth, secrets);
  }

  async tls(): Promise<ConnectionOptions | undefined> {
    return this.spec.tls && tlsOptions(this.spec.tls, this.secrets);
  }

  async credentials(): Promise<Credentials | undefined> {
    if (!this.spec.sasl) return undefined;
    const { mechanism, username, usernameSecretRef, passwordSecretRef, oauth } = this.spec.sasl;
    if (mechanism !== 'OAUTHBEARER') {
      return {
        mechanism,
        username: username ?? (await this.line(usernameSecretRef)),
        password: await this.line(passwordSecretRef),
      };
    }
    if (!this.tokens) throw new KafkaFault('AuthenticationFailed', 'OAUTHBEARER needs kafka.sasl.oauth. Set it.');
    return { mechanism, token: await this.tokens.token(), extensions: oauth?.extensions ?? {} };
  }

  /** After a refusal, so that the next connection asks for a new one. */
  forgetToken(): void {
    this.tokens?.forget();
  }

  /** A Secret made from a file or with `echo` ends in a line break that is no part of it. */
  private async line(ref: SecretRef | undefined): Promise<string> {
    return ref ? (await this.secrets(ref)).replace(/\r?\n$/, '') : '';
  }
}

function parseAddress(text: string): BrokerAddress {
  const colon = text.lastIndexOf(':');
  return { host: text.slice(0, colon).replace(/^\[|\]$/g, ''), port: Number(text.slice(colon + 1)) };
}
