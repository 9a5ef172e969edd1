// The framing of an exported snapshot, which `proto/mullion/v1/cut.proto` describes.
import { crc32 } from 'node:zlib';
import { checkFormatVersion } from '../../engine/format-version.ts';
import { decodeFileRecord, encodeFileRecord, type FileRecord } from '../../generations/cut-format.ts';
import { Failure } from '../failure.ts';

const MAGIC = Buffer.from('MULLSNAP');
const FILE_VERSION = 1;
/** Far more than a mark or a piece takes. It keeps a damaged length from filling the memory. */
const MOST_FRAME_BYTES = 16 << 20;

export async function* toFrames(records: AsyncIterable<FileRecord>): AsyncGenerator<Buffer> {
  let checksum = 0;
  const frame = (record: Partial<FileRecord>): Buffer => {
    const body = encodeFileRecord(record);
    checksum = crc32(body, checksum);
    return Buffer.concat([word(body.length), word(checksum), body]);
  };
  yield Buffer.concat([MAGIC, word(FILE_VERSION)]);
  for await (const record of records) yield frame(record);
  yield frame({ end: true });
}

/** It ends only if the file is whole. */
export async function* fromFrames(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<FileRecord> {
  const input = chunks[Symbol.asyncIterator]();
  let rest = Buffer.alloc(0);
  let position = 0;
  const fill = async (length: number): Promise<boolean> => {
    const parts: Buffer[] = [rest];
    for (let size = rest.length; size < length;) {
      const next = await input.next();
      if (next.done === true) break;
      parts.push(next.value);
      size += next.value.length;
    }
    if (parts.length > 1) rest = Buffer.concat(parts);
    return rest.length >= length;
  };
  const take = async (length: number): Promise<Buffer> => {
    if (!(await fill(length)))
      throw new Failure(`${name} is cut short after ${position + rest.length} bytes. Copy or export it again.`);
    const bytes = rest.subarray(0, length);
    rest = rest.subarray(length);
    position += length;
    return bytes;
  };
  const damaged = (at: number): Failure => new Failure(`${name} is damaged at byte ${at}. Copy or export it again.`);

  await fill(MAGIC.length);
  if (!MAGIC.subarray(0, rest.length).equals(rest.subarray(0, MAGIC.length)))
    throw new Failure(`${name} is not a file of mullion snapshot export. If it was compressed, unpack it first.`);
  checkFormatVersion(name, (await take(MAGIC.length + 4)).readUInt32BE(MAGIC.length), FILE_VERSION);
  for (let checksum = 0; ;) {
    const start = position;
    const head = await take(8);
    if (head.readUInt32BE(0) > MOST_FRAME_BYTES) throw damaged(start);
    const body = await take(head.readUInt32BE(0));
    checksum = crc32(body, checksum);
    if (body.length === 0 || checksum !== head.readUInt32BE(4)) throw damaged(start);
    const record = decodeFileRecord(body);
    if (record.end) break;
    yield record;
  }
  if (await fill(1)) throw damaged(position);
}

function word(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
