import { ClosedPipe, LineWriter } from '../run/line-writer.ts';
import { count, inColumns } from '../words.ts';
import { connect } from '../kafka/connection.ts';
import { chosenLetters, type LetterFlags, letterTopicOf } from './choice.ts';
import type { Letter } from './letter.ts';
import { bytesExcerpt, excerpt, letterJson, placeText } from './text.ts';

export interface ListFlags extends LetterFlags {
  readonly show: number;
  readonly output: 'text' | 'json';
}

interface Group {
  readonly reason: string;
  readonly step: string | undefined;
  readonly shown: string[];
  letters: number;
}

export async function listLetters(files: readonly string[], flags: ListFlags): Promise<void> {
  const connection = await connect(files, flags);
  const output = new LineWriter(1, 'standard output');
  try {
    const letters = chosenLetters(connection, flags);
    if (flags.output === 'json') for await (const letter of letters) output.write(letterJson(letter));
    else output.write(summary(await grouped(letters, flags.show), letterTopicOf(connection.flow)));
    output.flush();
  } catch (error) {
    if (!(error instanceof ClosedPipe)) throw error;
  } finally {
    await connection.close();
  }
}

/** The largest first. */
async function grouped(letters: AsyncIterable<Letter>, show: number): Promise<Group[]> {
  const groups = new Map<string, Group>();
  for await (const letter of letters) {
    const [reason, step] = [excerpt(letter.reason), letter.step && excerpt(letter.step)];
    const key = `${reason}\n${step ?? ''}`;
    const group = groups.get(key) ?? { reason, step, shown: [], letters: 0 };
    groups.set(key, group);
    if (++group.letters <= show) group.shown.push(...describe(letter));
  }
  return [...groups.values()].sort((a, b) => b.letters - a.letters);
}

function describe({ place, message, damage, key, value }: Letter): string[] {
  return [
    `  ${placeText(place)}: ${excerpt(message)}`,
    ...(damage === undefined ? [] : [`    not whole: ${damage}`]),
    ...(key === null ? [] : [`    key: ${bytesExcerpt(key)}`]),
    `    value: ${bytesExcerpt(value)}`,
  ];
}

function summary(groups: readonly Group[], topic: string): string {
  const total = groups.reduce((sum, { letters }) => sum + letters, 0);
  const heading = `${count(total, 'letter')} in ${topic}.`;
  if (total === 0) return heading;
  const rows = groups.map(({ reason, step, letters }) => [reason, step ?? '-', String(letters)]);
  const examples = groups
    .filter(({ shown }) => shown.length > 0)
    .flatMap(({ reason, step, shown }) => ['', step ? `${reason}, in step ${step}:` : `${reason}:`, ...shown]);
  return [heading, '', ...inColumns([['REASON', 'STEP', 'LETTERS'], ...rows]), ...examples].join('\n');
}
