import { Option } from 'commander';
import type { Command } from 'commander';
import type { RunOptions } from '../run/run.ts';

const MORE_HELP = `
A script is JSON Lines, and only its lines move time:
  {"event": {"team": "red", "time": "2024-01-01T12:00:30Z"}}
  {"clock": "2024-01-01T12:01:00Z"}        an RFC 3339 time or epoch ms; it starts at 0
  {"watermark": "end"}                     the same, or "end" to close every window

Examples:
  mullion run flow.yaml --input events.jsonl
  mullion run flow.yaml --input orders.csv.gz --dead-letter refused.jsonl
  kcat -C -b kafka:9092 -t scores -u | mullion run flow.yaml --input - --stream
  mullion run flow.yaml --script late-score.jsonl`;

export function register(program: Command): void {
  const notInScript = (flags: string, description: string): Option => new Option(flags, description).conflicts('script');
  program
    .command('run')
    .summary('run a flow over a file, with no Kafka and no cluster')
    .description('Runs a flow over a file or a script, with the engine that workers use, and prints a result per line.')
    .argument('<flow>', "the flow's manifest")
    .addOption(notInScript('-i, --input <file>', 'events as JSON Lines, JSON, CSV or TSV, gzipped or not; - is standard input'))
    .addOption(notInScript('--input-format <format>', 'where the input does not make it plain').choices(['jsonl', 'json', 'csv', 'tsv']))
    .addOption(notInScript('--stream', 'let the watermark follow maxOutOfOrder, so events can be late; by default it waits for the end'))
    .option('-s, --script <file>', 'replay events, watermarks and clock moves; - is standard input')
    .option('--dead-letter <file>', 'write a JSON line for each refused record; by default they are summed up')
    .option('--records', 'print each result as the sink gets it: {key, headers, value}')
    .option('--flow <name>', 'which flow, if the manifest holds several')
    .addHelpText('after', MORE_HELP)
    .action(async (path: string, options: RunOptions) => (await import('../run/run.ts')).run(path, options));
}
