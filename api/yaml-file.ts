import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, Scalar } from 'yaml';
import type { Document, Node, Pair, YAMLError, YAMLMap } from 'yaml';
import { formatPath } from './problem.ts';
import type { FieldPath, Problem } from './problem.ts';
import { quotingHint, syntaxMessage } from './yaml-traps.ts';

/** A problem, with its place in a file. */
export interface Diagnostic extends Problem {
  readonly file: string;
  /** Both from 1. Absent when the whole file is at fault. */
  readonly position?: { readonly line: number; readonly col: number };
  /** The text that `column` points into. Never a line of the file, which might hold a secret. */
  readonly excerpt?: string;
}

const EXCERPT_REACH = 60;

export function formatDiagnostic({ file, position, warning, path, message, excerpt, column }: Diagnostic): string {
  const place = position ? `${file}:${position.line}:${position.col}` : file;
  const line = [place, warning ? 'warning' : 'error', formatPath(path), message].filter(Boolean).join(': ');
  if (excerpt === undefined || column === undefined) return line;
  const start = Math.max(0, column - 1 - EXCERPT_REACH);
  const shown = excerpt.slice(start, column + EXCERPT_REACH).replace(/\p{Cc}/gu, ' ');
  return `${line}\n    ${shown}\n    ${' '.repeat(column - 1 - start)}^`;
}

/** One document of a YAML or JSON file, which can tell where each of its fields is written. */
export class YamlDocument {
  readonly file: string;
  readonly tree: Document;
  private readonly text: string;
  private readonly lines: LineCounter;
  private readonly firstLine: number;

  constructor(file: string, tree: Document, source: { text: string; lines: LineCounter; firstLine: number }) {
    this.file = file;
    this.tree = tree;
    this.text = source.text;
    this.lines = source.lines;
    this.firstLine = source.firstLine;
  }

  read(): { value: unknown } | { fault: Diagnostic } {
    const fault = this.syntaxError();
    if (fault) return { fault };
    try {
      const value: unknown = this.tree.toJS({ maxAliasCount: 10_000 });
      // An alias inside its own anchor makes a cycle, which this refuses.
      JSON.stringify(value, (_, field: unknown) => (typeof field === 'bigint' ? null : field));
      return { value };
    } catch {
      const message = 'An alias (*name) has no anchor (&name) before it in this document, or expands without end.';
      return { fault: this.locate({ path: [], message }) };
    }
  }

  /** The first only, since one slip confuses the parser about all that follows. */
  private syntaxError(): Diagnostic | undefined {
    const tags = this.tree.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED');
    const [error] = [...tags, ...this.tree.errors].sort((a, b) => a.pos[0] - b.pos[0]);
    return error && this.at(error.pos[0], { path: [], message: syntaxMessage(error, this.lineOf(error)) });
  }

  at(offset: number, problem: Problem): Diagnostic {
    const { line, col } = this.lines.linePos(offset);
    return { ...problem, file: this.file, position: { line: line + this.firstLine, col } };
  }

  /** Points at the field, or else at the nearest one above it that is written. `base` is where `problem.path` starts. */
  locate(problem: Problem, base: FieldPath = []): Diagnostic {
    const { offset, value } = this.find([...base, ...problem.path]);
    if (problem.column === undefined || !isScalar(value) || typeof value.value !== 'string')
      return this.at(offset, problem);
    const message = problem.message + quotingHint(value);
    return { ...this.at(this.offsetWithin(value, problem.column), { ...problem, message }), excerpt: value.value };
  }

  nodeAt(path: FieldPath): Node | undefined {
    return this.find(path).value;
  }

  private find(path: FieldPath): { offset: number; value?: Node } {
    let value = this.resolve(this.tree.contents);
    let offset = value?.range?.[0] ?? 0;
    for (const part of path) {
      const pair = isMap(value) ? this.field(value, String(part)) : undefined;
      const written: unknown = isSeq(value) ? value.items[Number(part)] : pair?.key;
      if (!isNode(written)) return { offset };
      offset = written.range?.[0] ?? offset;
      value = this.resolve(pair ? pair.value : written);
    }
    return { offset, value };
  }

  private field(map: YAMLMap, name: string): Pair | undefined {
    const named = (wanted: string): Pair | undefined =>
      map.items.find(({ key }) => isScalar(key) && key.source === wanted);
    const merged = this.resolve(named('<<')?.value);
    const parents = isSeq(merged) ? merged.items.map((item) => this.resolve(item)) : [merged];
    return named(name) ?? parents.map((parent) => isMap(parent) && this.field(parent, name)).find((pair) => !!pair);
  }

  private resolve(node: unknown): Node | undefined {
    if (isAlias(node)) return node.resolve(this.tree);
    return isNode(node) ? node : undefined;
  }

  /** Follows a scalar's characters through its source, past quotes, escapes and folded lines. */
  private offsetWithin(scalar: Scalar, column: number): number {
    const [start = 0, end = 0] = scalar.range ?? [];
    const isBlock = scalar.type === Scalar.BLOCK_FOLDED || scalar.type === Scalar.BLOCK_LITERAL;
    let offset = isBlock ? this.text.indexOf('\n', start) : start - (scalar.type === Scalar.PLAIN ? 1 : 0);
    for (const character of String(scalar.value).slice(0, column).replace(/\s/g, '').split('')) {
      offset = this.text.indexOf(character, offset + 1);
      if (offset === -1 || offset >= end) return start;
    }
    return Math.max(start, offset);
  }

  private lineOf({ pos: [offset] }: YAMLError): string {
    return this.text.slice(offset - this.lines.linePos(offset).col + 1).split('\n', 1)[0] ?? '';
  }
}

/** `exactIntegers` reads every integer as a bigint. */
export function parseYaml(file: string, content: string, { exactIntegers = false } = {}): YamlDocument[] {
  let firstLine = 0;
  return splitJsonStream(content.replace(/\r\n?/g, '\n')).flatMap((text) => {
    const lines = new LineCounter();
    const source = { text, lines, firstLine };
    const options = { lineCounter: lines, merge: true, prettyErrors: false, intAsBigInt: exactIntegers };
    const trees = parseAllDocuments(text, { ...options, schema: 'core', logLevel: 'error' });
    firstLine += text.split('\n').length - 1;
    return trees.map((tree) => new YamlDocument(file, tree, source));
  });
}

/** kubectl takes JSON objects one after another, as jq prints them. YAML does not. */
function splitJsonStream(text: string): string[] {
  if (!/^\s*\{\s*"/.test(text) || /^---/m.test(text)) return [text];
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[{}]/g)) {
    if (token === '{') depth++;
    if (token !== '}' || --depth !== 0) continue;
    parts.push(text.slice(start, index + 1));
    start = index + 1;
  }
  return /^\s*(\{|$)/.test(text.slice(start)) ? [...parts, text.slice(start)] : [text];
}
