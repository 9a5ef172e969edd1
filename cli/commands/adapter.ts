import { type Command, Option } from 'commander';
import type { AdapterFlags } from '../adapter.ts';
import { collect } from '../flags.ts';

export function register(program: Command): void {
  const mechanisms = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'];
  program
    .command('adapter')
    .description('serve the gRPC stream adapter, for stores that reach Kafka through it')
    .option('--listen <host:port>', 'where to listen', '127.0.0.1:9090')
    .requiredOption('--bootstrap-servers <host:port,...>', 'the Kafka cluster behind it')
    .requiredOption('--allow-topic <name>', 'a topic that clients may use, or a prefix and *; repeat for more', collect)
    .option('--token-file <file>', 'the tokens that clients may present, one to a line')
    .option('--no-token', 'ask clients for no token')
    .option('--tls-cert-file <file>', 'serve TLS with this PEM certificate')
    .option('--tls-key-file <file>', 'its private key')
    .option('--tls-client-ca-file <file>', 'ask clients for a certificate from this authority')
    .option('--kafka-tls', 'reach Kafka over TLS; any of the next three implies it')
    .option('--kafka-ca-file <file>', "the authorities to trust, in place of the system's")
    .option('--kafka-cert-file <file>', 'a client certificate for Kafka')
    .option('--kafka-key-file <file>', 'its private key')
    .addOption(new Option('--kafka-sasl-mechanism <name>', 'log in to Kafka with SASL').choices(mechanisms))
    .option('--kafka-username-file <file>', 'the SASL user')
    .option('--kafka-password-file <file>', 'its password')
    .action(async (flags: AdapterFlags) => (await import('../adapter.ts')).serveAdapter(flags));
}
