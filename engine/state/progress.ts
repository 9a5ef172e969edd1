import type { Reader } from 'protobufjs/minimal.js';
import { ByteWriter } from '../bytes/writer.ts';
import { bytesTag, createReader, doubleTag, endOfField, readVersion, varintTag, VERSION } from '../bytes/wire.ts';

/** `Progress` in proto/mullion/v1/entry.proto. */
export interface StageProgress {
  outputWatermark: number;
  marksBytes: boolean;
  steps: StepProgress[];
  /** Empty until state has been moved. */
  sourceRanks: readonly number[];
  lateBefore: readonly { readonly name: string; readonly watermark: number }[];
}

export interface StepProgress {
  name: string;
  watermark: number;
  clock: number;
  finiteWatermark: number;
  panes: number;
  expired: number;
  wholeAfter: number;
  paneRank: number | undefined;
}

export const UNSTARTED: Readonly<StepProgress> = {
  name: '',
  watermark: -Infinity,
  clock: -Infinity,
  finiteWatermark: -Infinity,
  panes: 0,
  expired: -Infinity,
  wholeAfter: -Infinity,
  paneRank: undefined,
};

const PROGRESS_VERSION = 1;

const OUTPUT_WATERMARK = doubleTag(2);
const STEP = bytesTag(3);
const MARKS_BYTES = varintTag(4);
const SOURCE_RANKS = bytesTag(5);
const LATE_BEFORE = bytesTag(6);

const NAME = bytesTag(1);
const WATERMARK = doubleTag(2);
const CLOCK = doubleTag(3);
const FINITE_WATERMARK = doubleTag(4);
const PANES = doubleTag(5);
const EXPIRED = doubleTag(6);
const WHOLE_AFTER = doubleTag(7);
const PANE_RANK = varintTag(8);

export function encodeProgress({ outputWatermark, marksBytes, steps, sourceRanks, lateBefore }: StageProgress): Buffer {
  const writer = new ByteWriter().uint32(VERSION).uint32(PROGRESS_VERSION);
  writer.uint32(OUTPUT_WATERMARK).double(outputWatermark);
  for (const step of steps) {
    const start = writer.uint32(STEP).open();
    writer.uint32(NAME).string(step.name);
    writer.uint32(WATERMARK).double(step.watermark).uint32(CLOCK).double(step.clock);
    writer.uint32(FINITE_WATERMARK).double(step.finiteWatermark).uint32(PANES).double(step.panes);
    writer.uint32(EXPIRED).double(step.expired);
    if (step.wholeAfter !== -Infinity) writer.uint32(WHOLE_AFTER).double(step.wholeAfter);
    if (step.paneRank !== undefined) writer.uint32(PANE_RANK).uint32(step.paneRank);
    writer.close(start);
  }
  if (marksBytes) writer.uint32(MARKS_BYTES).byte(1);
  if (sourceRanks.length > 0) {
    const start = writer.uint32(SOURCE_RANKS).open();
    for (const rank of sourceRanks) writer.uint32(rank);
    writer.close(start);
  }
  for (const { name, watermark } of lateBefore) {
    const start = writer.uint32(LATE_BEFORE).open();
    writer.uint32(NAME).string(name).uint32(WATERMARK).double(watermark).close(start);
  }
  return writer.contents();
}

/** No bytes stand for a stage that has not started. */
export function decodeProgress(bytes: Buffer): StageProgress {
  const [sourceRanks, lateBefore]: [number[], StepProgress[]] = [[], []];
  const progress: StageProgress = {
    outputWatermark: -Infinity,
    marksBytes: bytes.length === 0,
    steps: [],
    sourceRanks,
    lateBefore,
  };
  if (bytes.length === 0) return progress;
  const reader = createReader(bytes);
  readVersion(reader, "a stage's progress", PROGRESS_VERSION);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === OUTPUT_WATERMARK) progress.outputWatermark = reader.double();
    else if (tag === MARKS_BYTES) progress.marksBytes = reader.bool();
    else if (tag === STEP) progress.steps.push(readStep(reader));
    else if (tag === LATE_BEFORE) lateBefore.push(readStep(reader));
    else if (tag === SOURCE_RANKS)
      for (const end = endOfField(reader); reader.pos < end;) sourceRanks.push(reader.uint32());
    else reader.skipType(tag & 7);
  }
  return progress;
}

function readStep(reader: Reader): StepProgress {
  const step = { ...UNSTARTED, watermark: 0, clock: 0, finiteWatermark: 0, expired: 0 };
  for (const end = endOfField(reader); reader.pos < end;) {
    const tag = reader.uint32();
    if (tag === NAME) step.name = reader.string();
    else if (tag === WATERMARK) step.watermark = reader.double();
    else if (tag === CLOCK) step.clock = reader.double();
    else if (tag === FINITE_WATERMARK) step.finiteWatermark = reader.double();
    else if (tag === PANES) step.panes = reader.double();
    else if (tag === EXPIRED) step.expired = reader.double();
    else if (tag === WHOLE_AFTER) step.wholeAfter = reader.double();
    else if (tag === PANE_RANK) step.paneRank = reader.uint32();
    else reader.skipType(tag & 7);
  }
  return step;
}
