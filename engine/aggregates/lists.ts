import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag, createReader, endOfField } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { compareValues } from '../values/order.ts';
import type { Cut, Fold } from './aggregate.ts';
import { decodeItem, earliestFirst, encodeItem, highestFirst, itemOf } from './item.ts';
import type { Item, Ranked } from './item.ts';
import { encodeParts } from './parts.ts';
import { unknownField } from './wire.ts';

const ITEM = bytesTag(1);

interface List {
  items: Item[];
  /** Those of `items` that are in no part. */
  unsaved: Item[];
  /** How many items the parts hold, counting those that have since lost their place. */
  stored: number;
  /** For `topK`: nothing that ranks after this can be in the result. */
  cutoff: Item | null;
}

/** What sets one kind of list apart. */
interface ListRule {
  readonly compare: (a: Item, b: Item) => number;
  readonly keepsAll?: boolean;
  /** Whether an item may be in the result. It may drop others to make room. */
  admit(list: List, item: Item): boolean;
  /** Drops the items that `admit` let stay only to save time. */
  trim(list: List): void;
}

const byTime = (a: Item, b: Item): number => earliestFirst(a, a, b);
const byRank = (a: Item, b: Item): number => highestFirst(a, a, b);

export const collectFold = listFold({ compare: byTime, keepsAll: true, admit: () => true, trim() {} });

export const allMaxByFold = listFold({
  compare: byRank,
  admit(list, item) {
    const [leader] = list.items;
    const order = leader === undefined ? 0 : compareValues(item.by, leader.by);
    if (order > 0) list.items.length = list.unsaved.length = 0;
    return order >= 0;
  },
  trim() {},
});

/** Sorting once for every `k` items admitted costs the same as a heap, and leaves them ready to report. */
export function topKFold(k: number): Fold<List, Ranked> {
  function trim(list: List): void {
    if (list.items.length <= k) return;
    const cutoff = list.items.sort(byRank)[k - 1] as Item;
    list.items.length = k;
    list.unsaved = list.unsaved.filter((item) => byRank(item, cutoff) <= 0);
    list.cutoff = cutoff;
  }
  return listFold({
    compare: byRank,
    admit(list, item) {
      if (list.items.length >= 2 * k) trim(list);
      return list.cutoff === null || byRank(item, list.cutoff) < 0;
    },
    trim,
  });
}

function listFold(rule: ListRule): Fold<List, Ranked> {
  const create = (): List => ({ items: [], unsaved: [], stored: 0, cutoff: null });

  function offer(list: List, item: Item): void {
    if (!rule.admit(list, item)) return;
    list.items.push(item);
    list.unsaved.push(item);
  }

  function cut(list: List): Cut | null {
    if (list.unsaved.length === 0) return null;
    rule.trim(list);
    // Items that lost their place do no harm in a part, so parts are rewritten only once those are the most of them.
    const replaces = list.stored > 0 && list.stored + list.unsaved.length > 2 * list.items.length;
    if (replaces) {
      list.unsaved = [...list.items];
      list.stored = 0;
    }
    const parts = encodeParts(list.unsaved, writeItem);
    if (parts.length === 0) return replaces ? { replaces, parts } : null;
    list.stored += list.unsaved.length;
    list.unsaved = [];
    return { replaces, parts };
  }

  return {
    scalar: false,
    small: false,
    ordered: true,
    create,
    add: (list, input, order) => offer(list, itemOf(input, order)),
    merge(into, from) {
      for (const item of from.items) offer(into, item);
    },
    result(list) {
      rule.trim(list);
      return list.items.sort(rule.compare).map((item) => item.value);
    },
    encode(list, writer) {
      rule.trim(list);
      writeItems(list.items, writer);
    },
    decode(reader, end) {
      const list = create();
      for (const item of readItems(reader, end)) offer(list, item);
      return list;
    },
    parts: {
      appends: rule.keepsAll === true,
      cut,
      encodeRest: (list, writer) => writeItems(list.unsaved, writer),
      restore(list, part) {
        for (const item of readItems(createReader(part), part.length)) {
          list.stored++;
          if (rule.admit(list, item)) list.items.push(item);
        }
      },
    },
  };
}

function writeItem(item: Item, writer: ByteWriter, previous: Item | undefined): void {
  const start = writer.uint32(ITEM).open();
  encodeItem(item, writer, previous?.topic);
  writer.close(start);
}

function writeItems(items: readonly Item[], writer: ByteWriter): void {
  let previous: Item | undefined;
  for (const item of items) {
    writeItem(item, writer, previous);
    previous = item;
  }
}

function readItems(reader: Reader, end: number): Item[] {
  const items: Item[] = [];
  while (reader.pos < end) {
    const found = reader.uint32();
    if (found !== ITEM) throw unknownField(found);
    items.push(decodeItem(reader, endOfField(reader), items.at(-1)?.topic));
  }
  return items;
}
