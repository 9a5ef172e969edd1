export type FieldPath = readonly (string | number)[];

/** Something wrong with a manifest. */
export interface Problem {
  /** From the manifest's root, such as `['spec', 'steps', 0, 'key']`. */
  readonly path: FieldPath;
  /** The cause and the fix. It does not repeat the path. */
  readonly message: string;
  /** Where in the field's text the fault is, from 1. */
  readonly column?: number;
  /** The manifest works, but probably not as its author meant. */
  readonly warning?: boolean;
}

/** As kubectl writes it: `spec.steps[0].key`. */
export function formatPath(path: FieldPath): string {
  const parts = path.map((part) =>
    typeof part === 'string' && /^[\w-]+$/.test(part) ? `.${part}` : `[${JSON.stringify(part)}]`,
  );
  return parts.join('').replace(/^\./, '');
}

export function formatProblem({ path, message, column }: Problem): string {
  if (path.length === 0) return message;
  return `${formatPath(path)}${column === undefined ? '' : `, column ${column}`}: ${message}`;
}
