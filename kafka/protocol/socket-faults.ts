import { KafkaFault } from '../faults.ts';

export interface BrokerAddress {
  readonly host: string;
  readonly port: number;
  /** The cluster gave this address, and the manifest does not list it. */
  readonly advertised?: boolean;
}

export function addressText({ host, port }: BrokerAddress): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

const NETWORK_CAUSES: Readonly<Record<string, string>> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'the host name does not resolve',
  EAI_AGAIN: 'the host name does not resolve',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  ETIMEDOUT: 'it did not answer in time',
  ERR_SOCKET_BAD_PORT: 'no port has that number',
  EBADMSG: "what answers there does not speak Kafka's protocol",
};

const TLS_CAUSES: readonly (readonly [RegExp, string])[] = [
  [
    /^ERR_TLS_CERT_ALTNAME/,
    'its certificate is for another host name. Connect by a name that it lists, or set kafka.tls.serverName to one.',
  ],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/, 'its certificate has expired or is not valid yet. Renew it.'],
  [
    /^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA)/,
    'it wants a client certificate from a CA that it trusts. Set kafka.tls.certSecretRef and keySecretRef to one.',
  ],
  [
    /SELF_SIGNED|^UNABLE_TO_(VERIFY|GET_ISSUER)|^CERT_|^INVALID_(CA|PURPOSE)/,
    'its certificate is not signed by a trusted CA. Set kafka.tls.caSecretRef to the CA that signed it.',
  ],
  [/^ERR_(SSL|TLS)_|^EPROTO$/, 'the handshake broke down. Check that the listener uses TLS 1.2 or later.'],
];

export function tlsFault(address: BrokerAddress, cause: string): KafkaFault {
  return new KafkaFault('TlsFailed', `TLS with the Kafka broker at ${addressText(address)} failed: ${cause}`);
}

/** Explains a socket's error code. `unanswered` says that a request was on its way. */
export function socketFault(address: BrokerAddress, code: string, unanswered: boolean): KafkaFault {
  const tlsCause = TLS_CAUSES.find(([pattern]) => pattern.test(code));
  if (tlsCause) return tlsFault(address, tlsCause[1]);

  const cause = NETWORK_CAUSES[code] ?? 'the connection was lost';
  const message = address.advertised
    ? `Cannot reach the Kafka broker that advertises itself as ${addressText(address)}: ${cause}. ` +
      'Check that it is up, and that its advertised.listeners gives an address that can be reached from here.'
    : `Cannot reach the Kafka broker at ${addressText(address)}: ${cause}. ` +
      'Check kafka.bootstrapServers, and that the broker is up.';
  const how = code === 'ETIMEDOUT' ? 'timeout' : 'disconnect';
  return new KafkaFault('BrokerUnreachable', message, { transient: true, unanswered: unanswered ? how : undefined });
}

export function isTlsError(code: string): boolean {
  return TLS_CAUSES.some(([pattern]) => pattern.test(code));
}
