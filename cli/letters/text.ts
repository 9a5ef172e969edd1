import { isUtf8 } from 'node:buffer';
import type { Letter, Place } from './letter.ts';

const LONGEST_TEXT = 300;

/** Writes as `\u001b` what a terminal would act on. JSON stays valid. */
function escapeControls(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The start of a text from a user's data. */
export function excerpt(text: string): string {
  return escapeControls(text.slice(0, LONGEST_TEXT)) + (text.length > LONGEST_TEXT ? '...' : '');
}

export function bytesExcerpt(bytes: Buffer | null): string {
  if (bytes === null) return 'null';
  const text = isUtf8(bytes) ? bytes.toString() : `base64 ${bytes.toString('base64', 0, LONGEST_TEXT)}`;
  return excerpt(text) + (text.length > LONGEST_TEXT ? ` (${bytes.length} bytes)` : '');
}

export function placeText(place: Place | undefined): string {
  return place ? `${excerpt(place.topic)}/${place.partition}@${place.offset}` : 'no source record';
}

export function letterJson({ reason, message, step, place, damage, key, value, headers }: Letter): string {
  const own = headers.map((header) => ({ name: header.name, ...bytesField('value', header.value) }));
  const contents = { ...bytesField('key', key), ...bytesField('value', value), headers: own };
  return escapeControls(JSON.stringify({ reason, message, step, ...place, damage, ...contents }));
}

function bytesField(name: string, bytes: Buffer | null): Record<string, string | null> {
  if (bytes === null || isUtf8(bytes)) return { [name]: bytes?.toString() ?? null };
  return { [`${name}Base64`]: bytes.toString('base64') };
}
