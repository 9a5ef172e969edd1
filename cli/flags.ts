// Flags that commands share, and parsers for values. Commander turns a parser's error into a usage message.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DURATION_PATTERN, parseDuration } from '../api/duration.ts';

const LONGEST_MS = 24 * 3_600_000;

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export const portNumber = wholeNumber(0, 65_535);

/** For a flag that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** Its value is in milliseconds. */
export function durationOption(flag: string, description: string, byDefault: string, least = '100ms'): Option {
  const parse = (text: string): number => {
    const ms = new RegExp(DURATION_PATTERN).test(text) ? parseDuration(text) : NaN;
    if (ms >= parseDuration(least) && ms <= LONGEST_MS) return ms;
    throw new InvalidArgumentError(`It must be a duration from ${least} to 1d, such as ${byDefault}.`);
  };
  return new Option(`${flag} <duration>`, description).argParser(parse).default(parse(byDefault), byDefault);
}

export function addClusterOptions(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, or ~/.kube/config')
    .option('--context <name>', 'a context of the kubeconfig')
    .addOption(new Option('-o, --output <format>', 'json gives JSON Lines').choices(['text', 'json']).default('text'));
}
