import { suggest as nearest } from '../../api/suggest.ts';

/** The end of a message about an unknown name: the nearest known one, or else all of them if they are few. */
export function suggest(name: string, known: readonly string[]): string {
  const match = nearest(name, known);
  if (match !== undefined) return `; did you mean "${match}"?`;
  return known.length > 0 && known.length <= 12 ? `; known here: ${known.join(', ')}` : '';
}
