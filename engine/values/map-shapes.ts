import type { ByteWriter } from '../bytes/writer.ts';
import { generate, literalKey } from './accessors.ts';
import { setField, type Value, type ValueMap } from './value.ts';

/** Maps whose names come from data must not fill the memory. Past any of these, a map has no shape. */
const MOST_SHAPES = 4096;
const MOST_FIELDS = 64;
const MOST_BRANCHES = 128;
const LONGEST_NAME = 64;
/** A shape that has been built this often gets code of its own. */
const WARM_BUILDS = 100;

type Build = (values: readonly Value[], at: number) => ValueMap;

/**
 * Hot code: the names that a map has had so far, as a node in a tree of all the orders in which names have come. A flow's
 * maps have few shapes, so their names are encoded once, and a map is made in one step.
 */
export class Shape {
  private static count = 0;
  readonly names: readonly string[];
  /** The last of them. */
  readonly name: string;
  /** The stored form of its last name, once the codec has needed that. */
  label: ByteWriter | undefined = undefined;
  /** What the last map that started with this shape took when it was stored. */
  mapBytes = 0;
  /** The shape that most recently followed it in a stored map that was read, and in any other. */
  nextRead: Shape | undefined = undefined;
  private next: Shape | undefined = undefined;
  private readonly branches = new Map<string, Shape>();
  private generated: Build | undefined = undefined;
  private builds = 0;

  constructor(names: readonly string[]) {
    this.names = names;
    this.name = names.at(-1) ?? '';
  }

  followedBy(name: string): Shape | undefined {
    if (this.next?.name === name) return this.next;
    return (this.next = this.branches.get(name) ?? this.branch(name));
  }

  /** Its fields' values lie in order from `at` on. Of a name that comes twice, the later counts. */
  build(values: readonly Value[], at: number): ValueMap {
    if (this.generated !== undefined) return this.generated(values, at);
    if (++this.builds === WARM_BUILDS) {
      const fields = this.names.map((name, index) => `${literalKey(name)}: values[at + ${index}]`);
      this.generated = generate(`return (values, at) => ({ ${fields.join(', ')} })`, {});
    }
    const map: Record<string, Value> = {};
    this.names.forEach((name, index) => setField(map, name, values[at + index] as Value));
    return map;
  }

  private branch(name: string): Shape | undefined {
    const { names, branches } = this;
    const isFull = Shape.count === MOST_SHAPES || names.length === MOST_FIELDS || branches.size === MOST_BRANCHES;
    if (isFull || name.length > LONGEST_NAME) return undefined;
    const shape = new Shape([...names, name]);
    Shape.count++;
    branches.set(name, shape);
    return shape;
  }
}

export const NO_FIELDS = new Shape([]);

/** As `{ ...map, [name]: value }`, which V8 builds a field at a time. */
export function extended(map: ValueMap, name: string, value: Value): ValueMap {
  const values: Value[] = [];
  const shape = follow(NO_FIELDS, map, values)?.followedBy(name);
  values.push(value);
  return shape?.build(values, 0) ?? { ...map, [name]: value };
}

/** As `{ ...map, ...more }`. */
export function merged(map: ValueMap, more: ValueMap): ValueMap {
  const values: Value[] = [];
  return follow(follow(NO_FIELDS, map, values), more, values)?.build(values, 0) ?? { ...map, ...more };
}

function follow(from: Shape | undefined, map: ValueMap, values: Value[]): Shape | undefined {
  let shape = from;
  for (const name in map) {
    shape = shape?.followedBy(name);
    if (shape === undefined) break;
    values.push(map[name] as Value);
  }
  return shape;
}
