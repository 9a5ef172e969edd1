import { formatPath } from '../../api/problem.ts';
import type { FieldTree } from '../record.ts';
import { getField, isMap, MixedMap, type Value } from '../values/value.ts';

/** Finds the fields that expressions read and no event has: usually typos. Once all are seen it costs nothing. */
export class FieldWatch {
  /** Only the watch changes these two. It replaces the list when it does. */
  unseen: readonly (readonly string[])[];
  sawAny = false;
  private readonly variable: string;

  constructor(variable: 'event' | 'parent', fields: FieldTree) {
    this.variable = variable;
    this.unseen = pathsOf(fields).filter((path) => path.length > 0);
  }

  get hasSeenAll(): boolean {
    return this.unseen.length === 0;
  }

  see(value: Value): void {
    if (this.unseen.length > 0) this.strikeOff(value);
  }

  neverSeen(): string[] {
    return this.sawAny ? this.unseen.map((path) => formatPath([this.variable, ...path])) : [];
  }

  private strikeOff(value: Value): void {
    this.sawAny = true;
    if (this.unseen.some((path) => has(value, path))) this.unseen = this.unseen.filter((path) => !has(value, path));
  }
}

function pathsOf(fields: FieldTree): string[][] {
  if (fields === true || fields.size === 0) return [[]];
  return [...fields].flatMap(([name, below]) => pathsOf(below).map((path) => [name, ...path]));
}

function has(root: Value, path: readonly string[]): boolean {
  let value: Value | undefined = root;
  for (const name of path) {
    if (value instanceof MixedMap) value = value.entries.get(name);
    else value = isMap(value) ? getField(value, name) : undefined;
    if (value === undefined) return false;
  }
  return true;
}
