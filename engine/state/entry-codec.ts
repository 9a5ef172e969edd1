import type { Reader } from 'protobufjs/minimal.js';
import { RecentNames } from '../bytes/recent-names.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { readValue, writeValue } from '../values/codec.ts';
import type { Value } from '../values/value.ts';
import { bytesTag, createReader, doubleTag, endOfField, readVersion, varintTag, VERSION } from '../bytes/wire.ts';

export const Kind = { window: 0, part: 1, retraction: 2, events: 3, mark: 4, row: 5 } as const;

/** `Entry` in proto/mullion/v1/entry.proto, which explains the fields. */
export interface StoredEntry {
  kind: number;
  step: string;
  key: string;
  start: number | null;
  end: number | null;
  windowId: number;
  columns: string[];
  /** Views of the bytes that were decoded. */
  states: Uint8Array[];
  summary: string | null;
  unreported: number;
  paneIndex: number;
  waitingSince: number | null;
  flags: number;
  seen: number;
  deadline: number | null;
  times: number[];
  text: string | null;
  result: Value;
  table: string;
  order: number;
  name: string;
}

/** Version 2 added the kind `row`. The other kinds are still written as version 1, which every release reads. */
const ENTRY_VERSION = 2;

const KIND = varintTag(2);
const STEP = bytesTag(3);
const KEY = bytesTag(4);
const START = doubleTag(5);
const END = doubleTag(6);
const WINDOW_ID = doubleTag(7);
export const COLUMN = bytesTag(8);
export const STATE = bytesTag(9);
const SUMMARY = bytesTag(10);
const UNREPORTED = doubleTag(11);
const PANE_INDEX = doubleTag(12);
const WAITING_SINCE = doubleTag(13);
const FLAGS = varintTag(14);
const SEEN = doubleTag(15);
const DEADLINE = doubleTag(16);
const TIMES = bytesTag(17);
const TEXT = bytesTag(18);
const RESULT = bytesTag(19);
const TABLE = bytesTag(20);
const ORDER = doubleTag(21);
const NAME = bytesTag(22);

const [steps, columns, tables] = [new RecentNames(), new RecentNames(), new RecentNames()];

export function blankEntry(kind: number, step: string, key: string): StoredEntry {
  return {
    kind,
    step,
    key,
    start: null,
    end: null,
    windowId: 0,
    columns: [],
    states: [],
    summary: null,
    unreported: 0,
    paneIndex: 0,
    waitingSince: null,
    flags: 0,
    seen: 0,
    deadline: null,
    times: [],
    text: null,
    result: null,
    table: '',
    order: 0,
    name: '',
  };
}

/** The caller may add `COLUMN` and `STATE` fields of its own after it. */
export function writeEntry(writer: ByteWriter, entry: StoredEntry): void {
  writer.uint32(VERSION).uint32(entry.kind === Kind.row ? ENTRY_VERSION : 1);
  if (entry.kind !== Kind.window) writer.uint32(KIND).uint32(entry.kind);
  steps.write(writer.uint32(STEP), entry.step).uint32(KEY).string(entry.key);
  if (entry.start !== null) writer.uint32(START).double(entry.start);
  if (entry.end !== null) writer.uint32(END).double(entry.end);
  if (entry.windowId !== 0) writer.uint32(WINDOW_ID).double(entry.windowId);
  for (const column of entry.columns) writer.uint32(COLUMN).string(column);
  for (const state of entry.states) writer.uint32(STATE).bytes(state);
  if (entry.summary !== null) writer.uint32(SUMMARY).string(entry.summary);
  if (entry.unreported !== 0) writer.uint32(UNREPORTED).double(entry.unreported);
  if (entry.paneIndex !== 0) writer.uint32(PANE_INDEX).double(entry.paneIndex);
  if (entry.waitingSince !== null) writer.uint32(WAITING_SINCE).double(entry.waitingSince);
  if (entry.flags !== 0) writer.uint32(FLAGS).uint32(entry.flags);
  if (entry.seen !== 0) writer.uint32(SEEN).double(entry.seen);
  if (entry.deadline !== null) writer.uint32(DEADLINE).double(entry.deadline);
  if (entry.times.length > 0) writer.uint32(TIMES).uint32(8 * entry.times.length);
  for (const time of entry.times) writer.double(time);
  if (entry.text !== null) writer.uint32(TEXT).string(entry.text);
  if (entry.result !== null) writeValue(writer.uint32(RESULT), entry.result);
  if (entry.table !== '') tables.write(writer.uint32(TABLE), entry.table);
  if (entry.order !== 0) writer.uint32(ORDER).double(entry.order);
  if (entry.name !== '') writer.uint32(NAME).string(entry.name);
}

export function decodeEntry(bytes: Uint8Array): StoredEntry {
  const reader = createReader(bytes);
  readVersion(reader, 'a state entry', ENTRY_VERSION);
  const entry = blankEntry(Kind.window, '', '');
  while (reader.pos < reader.len) readField(reader, entry);
  return entry;
}

function readField(reader: Reader, entry: StoredEntry): void {
  const tag = reader.uint32();
  if (tag === KIND) entry.kind = reader.uint32();
  else if (tag === STEP) entry.step = steps.read(reader);
  else if (tag === KEY) entry.key = reader.string();
  else if (tag === START) entry.start = reader.double();
  else if (tag === END) entry.end = reader.double();
  else if (tag === WINDOW_ID) entry.windowId = reader.double();
  else if (tag === COLUMN) entry.columns.push(columns.read(reader));
  else if (tag === STATE) entry.states.push(reader.bytes());
  else if (tag === SUMMARY) entry.summary = reader.string();
  else if (tag === UNREPORTED) entry.unreported = reader.double();
  else if (tag === PANE_INDEX) entry.paneIndex = reader.double();
  else if (tag === WAITING_SINCE) entry.waitingSince = reader.double();
  else if (tag === FLAGS) entry.flags = reader.uint32();
  else if (tag === SEEN) entry.seen = reader.double();
  else if (tag === DEADLINE) entry.deadline = reader.double();
  else if (tag === TIMES) for (const end = endOfField(reader); reader.pos < end;) entry.times.push(reader.double());
  else if (tag === TEXT) entry.text = reader.string();
  else if (tag === RESULT) entry.result = readValue(reader);
  else if (tag === TABLE) entry.table = tables.read(reader);
  else if (tag === ORDER) entry.order = reader.double();
  else if (tag === NAME) entry.name = reader.string();
  else reader.skipType(tag & 7);
}
