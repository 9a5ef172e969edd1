import { Failure } from '../failure.ts';
import { connect, type FlowConnection } from '../kafka/connection.ts';
import { count } from '../words.ts';
import { chosenLetters, type LetterFlags } from './choice.ts';
import { type Forecast, forecast } from './forecast.ts';
import type { Place } from './letter.ts';
import { gatherRecords, type ReplayRecord } from './records.ts';
import { risksOf } from './risks.ts';
import { describeTarget, obstacle, sendBack, type TargetTopic } from './send.ts';
import { placeText } from './text.ts';

export interface ReplayFlags extends LetterFlags {
  readonly skipLate: boolean;
  readonly yes: boolean;
}

const PLACES_SHOWN = 20;

/** What is to be said of the letters, with the places that each remark is about. */
class Remarks {
  private readonly places = new Map<string, (Place | undefined)[]>();

  add(remark: string, place: Place | undefined): void {
    if (!this.places.has(remark)) this.places.set(remark, []);
    this.places.get(remark)!.push(place);
  }

  print(noun: string): void {
    for (const [remark, places] of this.places) {
      const known = places.filter((place) => place !== undefined);
      const more = known.length > PLACES_SHOWN ? ` and ${known.length - PLACES_SHOWN} more` : '';
      console.log(`${count(places.length, noun)} ${remark}.`);
      if (known.length > 0) console.log(`  ${known.slice(0, PLACES_SHOWN).map(placeText).join(', ')}${more}`);
    }
  }
}

export async function replayLetters(files: readonly string[], flags: ReplayFlags): Promise<void> {
  const connection = await connect(files, flags);
  try {
    const records = await explainReplay(connection, flags);
    if (records.length === 0) return console.log('There is nothing to send.');
    console.log(
      'Every reader of the source topics gets these records again, and another replay would send them again.',
    );
    if (!flags.yes) return console.log(`Nothing was sent. Add --yes to send ${count(records.length, 'record')}.`);
    await sendAll(records);
    console.log(`Sent ${count(records.length, 'record')}.`);
  } finally {
    await connection.close();
  }
}

/** Prints what a replay would do, and gives the records that it would send. */
async function explainReplay(connection: FlowConnection, flags: ReplayFlags): Promise<ReplayRecord[]> {
  const { records, unfit } = await gatherRecords(connection, chosenLetters(connection, flags));
  const [ofLetters, ofRecords] = [new Remarks(), new Remarks()];
  for (const { why, place } of unfit) ofLetters.add(`cannot be replayed: ${why}`, place);
  const letters = records.reduce((sum, record) => sum + record.letters.length, unfit.length);
  console.log(`${count(letters, 'letter')} chosen, of ${count(records.length, 'source record')}.`);
  ofLetters.print('letter');
  if (records.length === 0) return [];

  const { watermarks, refusals } = await forecast(connection, records);
  printWatermarks(watermarks, records);
  const targets = new Map<string, TargetTopic>();
  const toSend: ReplayRecord[] = [];
  for (const [record, risks] of risksOf(connection.flow.spec, records)) {
    const { place, cluster, sources } = record;
    const target = targets.get(place.topic) ?? (await describeTarget(cluster, place.topic));
    targets.set(place.topic, target);
    const refusal = refusals.get(record);
    const inStep = refusal?.step === undefined ? '' : ` in step ${refusal.step}`;
    const why = obstacle(record, target);
    if (why !== undefined) ofRecords.add(`cannot be replayed: ${why}`, place);
    else if (refusal?.reason === 'Late' && flags.skipLate) ofRecords.add(`left out as late${inStep}`, place);
    else {
      toSend.push(record);
      if (refusal?.reason === 'Late') ofRecords.add(`would be late${inStep}`, place);
      else if (refusal) ofRecords.add(`would be refused again${inStep}, as ${refusal.reason}`, place);
      for (const risk of risks) ofRecords.add(risk, place);
      if (target.restamps && sources.some(({ time }) => time.from?.includes('record.timestamp') ?? true))
        ofRecords.add('would count at the time of the replay: its topic has LogAppendTime', place);
    }
  }
  ofRecords.print('record');
  return toSend;
}

function printWatermarks(watermarks: Forecast['watermarks'], records: readonly ReplayRecord[]): void {
  for (const name of new Set(records.flatMap(({ sources }) => sources.map((source) => source.name)))) {
    const watermark = watermarks.get(name) ?? -Infinity;
    const subject = watermarks.size === 1 ? 'The flow' : `The source ${name}`;
    if (watermark === Infinity) console.log(`${subject} has reached its stopAt, and reads no more.`);
    else if (watermark > -Infinity) console.log(`${subject} has the watermark ${new Date(watermark).toISOString()}.`);
    else console.log(`${subject} has published no watermark, so which of its records would be late is unknown.`);
  }
}

async function sendAll(records: readonly ReplayRecord[]): Promise<void> {
  for (const [sent, record] of records.entries()) {
    try {
      await sendBack(record);
    } catch (error) {
      const progress = `${count(sent, 'record')} had been sent, in the order of their offsets`;
      const stop = `It stopped at ${placeText(record.place)}, which may have arrived.`;
      throw new Failure(`${(error as Error).message}\n${progress}. ${stop}`);
    }
  }
}
