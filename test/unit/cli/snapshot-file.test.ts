import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { fromFrames, toFrames } from '../../../cli/snapshot/file.ts';

const RECORDS = [0, 1, 2].map((partition) => ({
  partition,
  key: Buffer.from([partition]),
  value: Buffer.alloc(20, partition),
}));

const fileOf = async (records) => Buffer.concat(await Array.fromAsync(toFrames(Readable.from(records))));

function read(file: Buffer, chunkBytes = 7) {
  const starts = Array.from({ length: Math.ceil(file.length / chunkBytes) }, (_, n) => n * chunkBytes);
  return Array.fromAsync(fromFrames(Readable.from(starts.map((at) => file.subarray(at, at + chunkBytes))), 'f'));
}

describe('an exported snapshot', () => {
  it('gives its records back, however it is read', async () => {
    for (const size of [1, 7, 1000]) expect(await read(await fileOf(RECORDS), size)).toMatchObject(RECORDS);
  });

  it('is refused if it is cut short anywhere', async () => {
    const file = await fileOf(RECORDS);
    for (let length = 0; length < file.length; length++)
      await expect(read(file.subarray(0, length))).rejects.toThrow(`f is cut short after ${length} bytes`);
  });

  it('is refused if any byte after its version is changed, if a frame is missing, or if anything follows it', async () => {
    const file = await fileOf(RECORDS);
    for (let at = 12; at < file.length; at++)
      await expect(read(Buffer.from(file).fill(file[at]! ^ 4, at, at + 1))).rejects.toThrow(/damaged|cut short/);
    const frames = await Array.fromAsync(toFrames(Readable.from(RECORDS)));
    await expect(read(Buffer.concat(frames.toSpliced(2, 1)))).rejects.toThrow('damaged');
    await expect(read(Buffer.concat([file, file]))).rejects.toThrow(`damaged at byte ${file.length}`);
  });

  it('is told from another file, and from one of a later version', async () => {
    await expect(read(Buffer.from('{"a": 1}\n'))).rejects.toThrow('is not a file of mullion snapshot export');
    const later = Buffer.from(await fileOf([])).fill(9, 11, 12);
    await expect(read(later)).rejects.toThrow('format version 9');
  });
});
