import { ExpressionError } from './errors.ts';

export const STRING_OR_COMMENT =
  /\/\/.*|\b[bB]?[rR](?:"[^"\n]*"|'[^'\n]*')|("""|''')[^]*?\1|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;

const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/["']/, 'this string is never closed'],
  [/[!=]==/, 'write "==" or "!=" to compare'],
  [/(?<![=!<>])=(?!=)/, 'write "==" to compare'],
  [/<>/, 'write "!=" instead of "<>"'],
  [/(?<![.\w])and\b/i, 'write "&&" instead of "and"'],
  [/(?<![.\w])or\b/i, 'write "||" instead of "or"'],
  [/(?<![.\w])not\b/i, 'write "!" instead of "not"'],
  [/(?<=\(\s*)\*(?=\s*\))/, 'leave out the "*", as in count()'],
  [/`|(?<=\.)(?:[@$]|(?:in|true|false|null)\b)/, 'write a field with an unusual name as event["the-name"]'],
  [/\?\.|\.\?|\?\?/, 'a missing field is already null; write coalesce(event.a.b, fallback) for a default'],
  [/[-+*/%<>=&|!.?:](?=\s*(?:$|[)\]},]))/, 'something is missing after this'],
];

/**
 * The parser backtracks, so it blames the start of the outermost part that failed. The usual slips are
 * looked for here instead, to point at the right place.
 */
export function explainSyntaxError(source: string, error: Error): ExpressionError {
  const code = source.replace(STRING_OR_COMMENT, (text) => (text.startsWith('//') ? ' ' : '0').repeat(text.length));
  if (code.trim() === '') return new ExpressionError('the expression is empty', 1);
  for (const [pattern, advice] of SLIPS) {
    const found = pattern.exec(code);
    if (found) return new ExpressionError(`syntax error: ${advice}`, found.index + 1);
  }
  return unbalanced(code) ?? fromParser(source, error);
}

function unbalanced(code: string): ExpressionError | undefined {
  const open: number[] = [];
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    if ('([{'.includes(bracket)) open.push(index);
    else if (code[open.pop() ?? -1] !== '([{'[')]}'.indexOf(bracket)]) {
      return new ExpressionError(`syntax error: unexpected "${bracket}"`, index + 1);
    }
  }
  const last = open.pop();
  return last === undefined
    ? undefined
    : new ExpressionError(`syntax error: "${code[last]}" is never closed`, last + 1);
}

function fromParser(source: string, error: Error): ExpressionError {
  if (error instanceof RangeError) return new ExpressionError('the expression is nested too deeply', 1);
  const { location, rawMessage } = error as { location?: { start: { offset: number } }; rawMessage?: string };
  if (!location) return new ExpressionError(`syntax error: ${error.message}`, 1);
  const { offset } = location.start;
  const cause = rawMessage?.startsWith('found ') ? '' : ` (${rawMessage})`;
  return new ExpressionError(`syntax error at or after "${source.slice(offset, offset + 20)}"${cause}`, offset + 1);
}
