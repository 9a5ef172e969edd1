import { setTimeout as sleep } from 'node:timers/promises';
import type { InputRecord } from '../../engine/record.ts';
import { Refusal } from '../../engine/refusal.ts';
import { parseJson } from '../../engine/values/json.ts';
import { Failure } from '../failure.ts';
import { readInput } from '../input/read.ts';
import type { InputBatch, InputFlags } from '../input/read.ts';
import { readScriptStep, ScriptError } from './script.ts';
import type { ScriptStep } from './script.ts';
import type { Trial } from './trial.ts';

const TICK_MS = 100;

/** Called after each batch, and with none while a live input is silent. */
export type OnProgress = (batch?: InputBatch) => void;

export interface EventFile extends InputFlags {
  readonly path: string;
  /** The clock follows the wall's. Otherwise it stands still, so that a file always gives the same results. */
  readonly live?: boolean;
}

export async function feedEvents(trial: Trial, { live, ...file }: EventFile, onProgress?: OnProgress): Promise<void> {
  const batches = readInput({ ...file, text: trial.source.text, topic: trial.source.topic, fields: trial.fields });
  for await (const batch of live ? withTicks(batches) : batches) {
    if (live) trial.setClock(Date.now());
    if (batch) eachRecord(batch, trial, (record) => trial.push(record));
    onProgress?.(batch);
  }
  trial.setWatermark(Infinity);
}

export async function feedScript(trial: Trial, path: string, onProgress?: OnProgress): Promise<void> {
  for await (const batch of readInput({ path, text: false, inputFormat: 'json' })) {
    const [broken] = batch.broken;
    for (const line of batch.records) {
      if (broken === undefined || line.offset < broken.record.offset) trial.play(scriptStep(trial, path, line));
    }
    if (broken) throw new Failure(`${path}:${broken.record.offset}: ${broken.refusal.message}`);
    onProgress?.(batch);
  }
}

/** In the order of the file's lines, so that dead letters are too. */
function eachRecord({ records, broken }: InputBatch, trial: Trial, use: (record: InputRecord) => void): void {
  let next = 0;
  const refuseBefore = (line: number): void => {
    for (let bad = broken[next]; bad && bad.record.offset < line; bad = broken[++next])
      trial.refuse(bad.record, bad.refusal);
  };
  for (const record of records) {
    refuseBefore(record.offset);
    use(record);
  }
  refuseBefore(Infinity);
}

function scriptStep(trial: Trial, path: string, { buffer, valueStart, valueEnd, offset }: InputRecord): ScriptStep {
  try {
    return readScriptStep(parseJson(buffer.toString('utf8', valueStart, valueEnd)), offset, trial.source);
  } catch (error) {
    if (error instanceof ScriptError || error instanceof Refusal)
      throw new Failure(`${path}:${offset}: ${error.message}`);
    throw error;
  }
}

/** Gives undefined for each tick in which nothing came. */
async function* withTicks<T>(source: AsyncIterator<T>): AsyncGenerator<T | undefined> {
  for (let next = source.next(); ;) {
    const came = await Promise.race([next, sleep(TICK_MS, undefined, { ref: false })]);
    if (came?.done) return;
    yield came?.value;
    if (came) next = source.next();
  }
}
