import type { FieldTree } from '../record.ts';
import type { Variable } from './scope.ts';

/** What an expression reads of its scope. */
export interface Reads {
  readonly variables: ReadonlySet<Variable>;
  /** `NO_FIELDS` where the variable is not read. */
  readonly event: FieldTree;
  readonly parent: FieldTree;
  readonly record: FieldTree;
  readonly result: FieldTree;
}

export const NO_FIELDS: FieldTree = new Map();

export function mergeFields(...trees: readonly FieldTree[]): FieldTree {
  const merged = new Map<string, FieldTree>();
  for (const tree of trees) {
    if (tree === true) return true;
    for (const [name, below] of tree) merged.set(name, mergeFields(merged.get(name) ?? NO_FIELDS, below));
  }
  return merged;
}

export function mergeReads(all: readonly Reads[]): Reads {
  return {
    variables: new Set(all.flatMap((reads) => [...reads.variables])),
    event: mergeFields(...all.map((reads) => reads.event)),
    parent: mergeFields(...all.map((reads) => reads.parent)),
    record: mergeFields(...all.map((reads) => reads.record)),
    result: mergeFields(...all.map((reads) => reads.result)),
  };
}

/** The tree that reads all of the value at `path`. */
export function fieldsAt(path: readonly string[]): FieldTree {
  return path.reduceRight<FieldTree>((below, name) => new Map([[name, below]]), true);
}
