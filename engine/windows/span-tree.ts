import type { KeyId } from '../steps/key.ts';
import { type OpenWindow, Span } from './open-window.ts';

/** The bounds of one key's window, and a node of that key's tree. */
export class KeySpan extends Span {
  window!: OpenWindow;
  left: KeySpan | undefined = undefined;
  right: KeySpan | undefined = undefined;
  /** It shapes the tree, and no result depends on it. */
  readonly priority = (Math.random() * 2 ** 30) | 0;

  collect(into: OpenWindow[]): void {
    into.push(this.window);
  }
}

type Tree = KeySpan | undefined;

/**
 * Each key's windows, which do not overlap, in order of time. They form a treap, so a key with very many stays
 * logarithmic and a key with one needs no container. Bounds may change in place while the order holds.
 */
export class SpanTrees<S extends KeySpan> {
  private readonly roots = new Map<KeyId, KeySpan>();

  insert(span: S): void {
    const { keyId } = span.window;
    const [before, after] = split(this.roots.get(keyId), span.start);
    this.roots.set(keyId, join(join(before, span), after)!);
  }

  remove(span: S): void {
    const { keyId } = span.window;
    const root = without(this.roots.get(keyId)!, span);
    span.left = span.right = undefined;
    if (root === undefined) this.roots.delete(keyId);
    else this.roots.set(keyId, root);
  }

  /** The key's spans that overlap [start, end), in order. */
  overlapping(keyId: KeyId, start: number, end: number): S[] {
    const found: KeySpan[] = [];
    collect(this.roots.get(keyId), start, end, found);
    return found as S[];
  }

  /** The key's first span that ends after a time. */
  firstEndingAfter(keyId: KeyId, time: number): S | undefined {
    let found: Tree;
    for (let node = this.roots.get(keyId); node !== undefined; node = node.end > time ? node.left : node.right) {
      if (node.end > time) found = node;
    }
    return found as S | undefined;
  }
}

function collect(node: Tree, start: number, end: number, into: KeySpan[]): void {
  if (node === undefined) return;
  if (node.start > start) collect(node.left, start, end, into);
  if (node.start < end && node.end > start) into.push(node);
  if (node.end < end) collect(node.right, start, end, into);
}

function split(node: Tree, time: number): [before: Tree, after: Tree] {
  if (node === undefined) return [undefined, undefined];
  if (node.start < time) {
    const [before, after] = split(node.right, time);
    node.right = before;
    return [node, after];
  }
  const [before, after] = split(node.left, time);
  node.left = after;
  return [before, node];
}

function join(before: Tree, after: Tree): Tree {
  if (before === undefined || after === undefined) return before ?? after;
  if (before.priority > after.priority) {
    before.right = join(before.right, after);
    return before;
  }
  after.left = join(before, after.left);
  return after;
}

function without(node: KeySpan, span: KeySpan): Tree {
  if (node === span) return join(node.left, node.right);
  if (span.start < node.start) node.left = without(node.left!, span);
  else node.right = without(node.right!, span);
  return node;
}
