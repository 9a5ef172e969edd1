import type { Reader } from 'protobufjs/minimal.js';
import { ByteWriter, startsWith } from './writer.ts';

const MOST_NAMES = 16;

/** Hot code: a Protobuf string field that takes few values, such as a step's name. Their text and bytes are made once. */
export class RecentNames {
  private readonly names: string[] = [];
  private readonly encoded: ByteWriter[] = [];
  private oldest = 0;

  read(reader: Reader): string {
    const { encoded } = this;
    for (let at = 0; at < encoded.length; at++) {
      if (!startsWith(reader.buf, reader.pos, reader.len, encoded[at]!)) continue;
      reader.pos += encoded[at]!.length;
      return this.names[at]!;
    }
    return this.names[this.remember(reader.string())]!;
  }

  write(writer: ByteWriter, name: string): ByteWriter {
    const at = this.names.indexOf(name);
    return writer.append(this.encoded[at < 0 ? this.remember(name) : at]!);
  }

  private remember(name: string): number {
    const at = this.oldest;
    this.oldest = (at + 1) % MOST_NAMES;
    this.names[at] = name;
    (this.encoded[at] ??= new ByteWriter()).reset().string(name);
    return at;
  }
}
