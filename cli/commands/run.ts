import { type Command, InvalidArgumentError, Option } from 'commander';
import { DURATION_PATTERN, parseDuration } from '../../api/duration.ts';
import { isRfc3339 } from '../../api/rfc3339.ts';
import { collect, wholeNumber } from '../flags.ts';
import { INPUT_FORMATS } from '../input/formats.ts';
import type { RunOptions } from '../run/run.ts';

const FILE_ONLY = ['input', 'inputFormat', 'encoding', 'delimiter', 'decimalMark', 'textColumn'];

const MORE_HELP = `
A script is JSON Lines, and only its lines move time:
  {"event": {"team": "red", "time": "2024-01-01T12:00:30Z"}}
  {"clock": "2024-01-01T12:01:00Z"}        ISO 8601 or epoch ms; it starts at 0
  {"watermark": "end"}                     the same, or "end" to close every window
An event or a watermark may name its "source". {"event": null, "key": "a"} is a tombstone.

Examples:
  mullion run flow.yaml --input events.jsonl
  mullion run flow.yaml --input orders.csv.gz --dead-letter refused.jsonl
  mullion run flow.yaml --input monday.avro --input tuesday.avro
  mullion run flow.yaml --input payments=today.jsonl --input customers=all.csv --step enriched
  kcat -C -b kafka:9092 -t scores -u -J | mullion run flow.yaml --input - --input-format kcat --stream
  mullion run flow.yaml --from-kafka --secrets secrets.yaml --since 15m
  mullion run flow.yaml --script late-score.jsonl`;

export function register(program: Command): void {
  const command = program
    .command('run')
    .summary('run a flow over a file, or over a sample of its topics')
    .description(
      'Runs a flow over a file, a script or a sample of its topics, with the engine that workers use, and prints a result per line.',
    )
    .argument('<flow>', "the flow's manifest")
    .option(
      '-i, --input <[name=]file>',
      'events as JSON Lines, JSON, CSV, TSV or Avro; - is standard input; repeat it for several; name is a source or a topic',
      collect,
    )
    .option('--stream', 'let the watermark follow maxOutOfOrder, so events can be late (default: it waits for the end)')
    .addOption(
      new Option('-s, --script <file>', 'replay events, watermarks and clock moves; - is standard input').conflicts([
        ...FILE_ONLY,
        'stream',
      ]),
    )
    .option('--dead-letter <file>', 'write a JSON line for each refused record (default: sum them up)')
    .option('--records', 'print each result as the sink gets it: {key, headers, value}')
    .option('--sink <topic>', "print only this sink's results (default, with several: {topic, value} for each)")
    .addOption(new Option('--step <name>', "print this step's outputs, and run nothing after it").conflicts('sink'))
    .option('--state-dir <dir>', 'where state goes when it outgrows memory (default: the temporary folder)')
    .option('--flow <name>', 'which flow, if the manifest holds several');
  addPlotOptions(addKafkaOptions(addInputOptions(command)))
    .addHelpText('after', MORE_HELP)
    .action(async (path: string, options: RunOptions) => (await import('../run/run.ts')).run(path, options));
}

function addInputOptions(command: Command): Command {
  return command
    .addOption(new Option('--input-format <format>', 'what the input is, if not what it seems').choices(INPUT_FORMATS))
    .option('--encoding <name>', "the input's encoding, if it is neither UTF-8 nor UTF-16, such as windows-1252")
    .option(
      '--delimiter <character>',
      "what parts a table's cells, if not a comma, tab, semicolon or |",
      parseDelimiter,
    )
    .addOption(
      new Option('--decimal-mark <mark>', "a table's decimal mark, where 1,234 leaves doubt").choices(['.', ',']),
    )
    .option('--text-column <name>', "read a table's column as text, whatever it holds; may be repeated", collect);
}

function addKafkaOptions(command: Command): Command {
  const records = wholeNumber(1, Number.MAX_SAFE_INTEGER);
  const options = [
    new Option('--from-kafka', "read a sample of the flow's own topics, and write nothing there"),
    new Option('--sample <records>', 'the most records to read, tables apart').argParser(records).default(10_000),
    new Option('--table-sample <records>', 'the most records to read of each table')
      .argParser(records)
      .default(1_000_000),
    new Option('--since <time>', 'start the sample at an RFC 3339 time, or this long ago, as 15m').argParser(
      parseSince,
    ),
    new Option('--secrets <file>', "manifests of the flow's Secrets; may be repeated").argParser(collect),
    new Option('--secrets-dir <dir>', "read a Secret's key from the file <dir>/<name>/<key>"),
  ];
  for (const option of options) command.addOption(option.conflicts([...FILE_ONLY, 'script']));
  return command;
}

function parseSince(text: string): number {
  if (isRfc3339(text)) return Date.parse(text);
  if (new RegExp(DURATION_PATTERN).test(text)) return Date.now() - parseDuration(text);
  throw new InvalidArgumentError('It must be a time such as 2024-01-31T00:00:00Z, or a duration such as 15m.');
}

function parseDelimiter(text: string): string {
  if (text === '\\t' || text === 'tab') return '\t';
  if (/^[^"\r\n]$/.test(text)) return text;
  throw new InvalidArgumentError('It must be one character other than a quote, or "tab".');
}

function addPlotOptions(command: Command): Command {
  return command
    .option('--plot <file.svg>', 'draw the events, watermark and panes, in event time against processing time')
    .option('--plot-step <name>', 'the step to draw (default: the first with a window)')
    .option('--plot-key <key>', 'draw this key only');
}
