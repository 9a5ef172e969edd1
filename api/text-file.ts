import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';

const MAX_BYTES = 64 * 1024 * 1024;

const FILE_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: 'There is no such file or folder.',
  ENOTDIR: 'There is no such file or folder.',
  EISDIR: 'This is a folder, not a file.',
  EACCES: 'Permission is denied.',
  ENOSPC: 'The disk is full.',
};

/** Why a file could not be read or written, as a sentence that does not repeat its name. */
export function fileFault(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return FILE_FAULTS[code] ?? message;
}

/** The whole of a small file, or of standard input for `-`, in UTF-8 or UTF-16. */
export async function readText(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BYTES) throw new Error('This is over 64 MiB, too large for a manifest.');
    chunks.push(chunk);
  }
  const text = decode(Buffer.concat(chunks));
  if (text.includes('\0')) throw new Error('This is not text in UTF-8 or UTF-16. Save it as UTF-8.');
  // Files that were joined with cat keep a byte order mark each.
  return text.replace(/^\ufeff+/gm, '');
}

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if (first === 0x1f && second === 0x8b) throw new Error('This file is gzipped. Unpack it first.');
  if (bytes.length % 2 === 0) {
    if ((first === 0xff && second === 0xfe) || second === 0) return bytes.toString('utf16le');
    if ((first === 0xfe && second === 0xff) || first === 0) return bytes.swap16().toString('utf16le');
  }
  const text = bytes.toString();
  if (isUtf8(bytes)) return text;
  const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
  throw new Error(`Line ${line} is not UTF-8. Save the file as UTF-8.`);
}

/** A folder stands for the files in and under it whose names match. Any other path stands for itself. */
export async function expandFolder(path: string, names: RegExp): Promise<string[]> {
  if (path === '-' || !(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const files: string[] = [];
  for (const entry of await readdir(path, { withFileTypes: true })) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory()) files.push(...(await expandFolder(join(path, entry.name), names)));
    else if (names.test(entry.name)) files.push(join(path, entry.name));
  }
  return files.sort();
}
