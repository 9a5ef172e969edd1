import type { FieldTree } from '../record.ts';
import { Refusal } from '../refusal.ts';
import { generate, literalKey } from '../values/accessors.ts';
import { TypeValue } from '../values/value.ts';
import { buildMap } from './access.ts';
import { calculate, negate } from './arithmetic.ts';
import { checkCall, nameAdvice, NAMESPACES, qualifiedName, unknownFunction, unknownVariable } from './checks.ts';
import type { Context, LocalName, Node } from './context.ts';
import { ExpressionError } from './errors.ts';
import { TYPE_NAMES } from './functions/conversions.ts';
import { bindBuiltin, BUILTINS, doubtsAbout } from './functions/library.ts';
import { compileMacro, MACROS } from './macros.ts';
import { Meter } from './meter.ts';
import { choice, constant, fromData, isConstant, keepingDigits, type Operand } from './operand.ts';
import { BINARY_OPERATORS, truth, type Evaluate } from './operators.ts';
import { fieldsAt, mergeFields, NO_FIELDS, type Reads } from './reads.ts';
import { createScope, type Variable } from './scope.ts';
import { SPECIAL_FUNCTIONS, SPECIAL_METHODS } from './special-forms.ts';
import type { Call, MapSyntax, Name, Syntax } from './syntax.ts';
import { KNOWN_FIELDS, readField, VARIABLES } from './variables.ts';

export interface CompileOptions {
  readonly variables: readonly Variable[];
  /** The fields of `result`. Without it, any name passes. */
  readonly resultNames?: readonly string[];
  /** The most that it may cost, if that is less than `MAX_STEPS`. */
  readonly steps?: number;
  /** Hears of a part that fails whenever it runs. The expression still compiles, since it may never run. */
  readonly warn?: (message: string, column: number) => void;
}

/** Turns one expression's syntax into closures, and notes what they read. */
export class Compiler implements Context {
  readonly meter = new Meter();
  builds = false;
  /** Whether it does anything but read a field. */
  computes = false;
  private readonly options: CompileOptions;
  private readonly read = new Map<Variable, FieldTree>();
  private readonly locals: LocalName[] = [];
  private nodes = 0;
  /** How many of the enclosing parts may never run. */
  private conditions = 0;

  constructor(options: CompileOptions) {
    this.options = options;
  }

  get reads(): Reads {
    const fields = (variable: Variable): FieldTree => this.read.get(variable) ?? NO_FIELDS;
    const variables = new Set(this.read.keys());
    return {
      variables,
      event: fields('event'),
      parent: fields('parent'),
      record: fields('record'),
      result: fields('result'),
    };
  }

  compile(syntax: Syntax): Operand {
    return this.readWhole(this.node(syntax));
  }

  readWhole(node: Node): Operand {
    if (!node.path) return node;
    const { variable, fields } = node.path;
    this.read.set(variable, mergeFields(this.read.get(variable) ?? NO_FIELDS, fieldsAt(fields)));
    return { evaluate: node.evaluate, asWritten: node.asWritten };
  }

  node(syntax: Syntax): Node {
    this.nodes++;
    switch (syntax.kind) {
      case 'literal':
        return constant(syntax.value);
      case 'name':
        return this.name(syntax);
      case 'select': {
        const name = qualifiedName(syntax) ?? '';
        if (TYPE_NAMES.includes(name)) return constant(new TypeValue(name));
        return this.field(this.node(syntax.target), syntax.field, syntax.column);
      }
      case 'list': {
        this.builds = this.computes = true;
        const items = syntax.items.map((item) => this.compile(item));
        const readers = items.map(keepingDigits);
        return { ...this.fold(items, syntax.column, (scope) => readers.map((read) => read(scope))), items };
      }
      case 'map':
        return this.map(syntax);
      case 'call':
        this.computes = true;
        return this.operator(syntax) ?? this.call(syntax);
    }
  }

  private name(syntax: Name): Node {
    const local = this.local(syntax.name);
    if (local) return local;
    const variable = this.options.variables.find((name) => name === syntax.name);
    if (variable) return { ...fromData(VARIABLES[variable]), path: { variable, fields: [] } };
    if (TYPE_NAMES.includes(syntax.name)) return constant(new TypeValue(syntax.name));
    throw unknownVariable(syntax, [...this.locals.map(([name]) => name), ...this.options.variables], this.options);
  }

  field(target: Node, field: string, column: number): Node {
    const operand = readField(keepingDigits(target), field);
    if (!target.path) return operand;
    const { variable, fields } = target.path;
    const known = variable === 'result' ? this.options.resultNames : KNOWN_FIELDS[variable];
    if (fields.length === 0 && known && !known.includes(field)) {
      throw new ExpressionError(`${variable} has no field "${field}"${nameAdvice(field, known)}`, column);
    }
    return { ...operand, path: { variable, fields: [...fields, field] } };
  }

  private map({ entries, column }: MapSyntax): Node {
    this.builds = this.computes = true;
    const pairs = entries.map(([key, value]) => [this.compile(key), this.compile(value)] as const);
    const values = pairs.map(([, value]) => keepingDigits(value));
    const names = pairs.map(([key]) => key.constant);
    if (!names.every((name) => typeof name === 'string')) {
      return this.fold(pairs.flat(), column, (scope) =>
        buildMap(pairs.map(([key], at) => [key.evaluate(scope), values[at]!(scope)])),
      );
    }
    const repeat = names.findIndex((name, position) => names.indexOf(name) < position);
    if (repeat >= 0)
      throw new ExpressionError(`the map has the key "${names[repeat]}" twice`, entries[repeat]![0].column);
    const fields = names.map((name, at) => `${literalKey(name)}: values[${at}](scope)`);
    return this.fold(pairs.flat(), column, generate(`return (scope) => ({ ${fields.join(', ')} })`, { values }));
  }

  private operator({ name, args, column }: Call): Node | undefined {
    const [first, second, third] = args as [Syntax, Syntax, Syntax];
    if (name === '_[_]' && second.kind === 'literal' && typeof second.value === 'string') {
      return this.field(this.node(first), second.value, second.column);
    }
    const binary = BINARY_OPERATORS.get(name);
    if (binary) {
      const compileSides = (): [Operand, Operand] => [this.compile(first), this.compile(second)];
      const [left, right] = name === '_&&_' || name === '_||_' ? this.conditionally(compileSides) : compileSides();
      const dividesByZero = (name === '_/_' || name === '_%_') && second.kind === 'literal' && second.value === 0;
      if (dividesByZero && !second.isDouble && !isConstant(left) && this.conditions === 0)
        this.options.warn?.('division by zero', column);
      const special = this.nullTest(name, left, right) ?? this.doubleDivision(name, left, second);
      const result = this.fold([left, right], column, special ?? binary(left.evaluate, right.evaluate, this.meter));
      return name === '_[_]' && !isConstant(result) ? fromData(result.evaluate) : result;
    }
    if (name === '_?_:_') {
      const test = this.compile(first).evaluate;
      const branches = this.conditionally(() => [this.compile(second), this.compile(third)]);
      return choice(branches, (yes, no) => (scope) => (truth(test(scope)) ? yes(scope) : no(scope)));
    }
    if (name !== '-_' && name !== '!_') return undefined;
    const operand = this.compile(first);
    const { evaluate } = operand;
    if (name === '-_') return this.fold([operand], column, (scope) => negate(evaluate(scope)));
    return this.fold([operand], column, (scope) => {
      const value = truth(evaluate(scope));
      return value === null ? null : !value;
    });
  }

  private nullTest(name: string, left: Operand, right: Operand): Evaluate | undefined {
    if ((name !== '_==_' && name !== '_!=_') || (left.constant !== null && right.constant !== null)) return undefined;
    const { evaluate } = left.constant === null ? right : left;
    return name === '_==_' ? (scope) => evaluate(scope) === null : (scope) => evaluate(scope) !== null;
  }

  /** Dividing by a literal `0.0` is CEL's way to write an infinity or NaN. Any other zero is an error. */
  private doubleDivision(name: string, left: Operand, divisor: Syntax): Evaluate | undefined {
    if (name !== '_/_' || divisor.kind !== 'literal' || !divisor.isDouble || divisor.value !== 0) return undefined;
    const zero = divisor.value;
    return (scope) => {
      const dividend = left.evaluate(scope);
      return typeof dividend === 'number' ? dividend / zero : calculate('/', dividend, zero, this.meter);
    };
  }

  private call(syntax: Call): Node {
    const { target, args, column } = syntax;
    const macro = MACROS.get(syntax.name);
    if (macro && target) return compileMacro(this, syntax, target, macro);
    const name = this.functionName(syntax);
    const receiver = target && name === syntax.name ? [target] : [];
    const special = (receiver.length > 0 ? SPECIAL_METHODS : SPECIAL_FUNCTIONS).get(name);
    if (special) return special(this, syntax);

    const builtin = BUILTINS.get(name);
    if (!builtin || this.isNamespace(receiver[0])) throw unknownFunction(syntax);
    checkCall(name, builtin, receiver.length > 0, args.length, column);
    const operands = [...receiver, ...args].map((arg) => this.compile(arg));
    try {
      const evaluate = bindBuiltin(name, builtin, operands, this.meter);
      if (operands.every(isConstant)) return constant(evaluate(createScope()));
      for (const message of doubtsAbout(builtin, operands)) this.options.warn?.(message, column);
      return fromData(evaluate);
    } catch (error) {
      throw error instanceof Refusal ? new ExpressionError(error.message, column) : error;
    }
  }

  /** The name with its namespace, as in `math.abs`. In `items.map(sets, sets.contains("a"))` there is none. */
  private functionName({ name, target }: Call): string {
    if (target?.kind !== 'name' || (BUILTINS.has(name) && this.local(target.name))) return name;
    const qualified = `${target.name}.${name}`;
    return BUILTINS.has(qualified) || SPECIAL_FUNCTIONS.has(qualified) ? qualified : name;
  }

  private isNamespace(syntax: Syntax | undefined): boolean {
    return syntax?.kind === 'name' && NAMESPACES.has(syntax.name) && !this.local(syntax.name);
  }

  private local(name: string): Node | undefined {
    return this.locals.findLast(([localName]) => localName === name)?.[1];
  }

  withLocals<Result>(locals: readonly LocalName[], compile: () => Result): Result {
    this.locals.push(...locals);
    const result = compile();
    this.locals.length -= locals.length;
    return result;
  }

  conditionally<Result>(compile: () => Result): Result {
    this.conditions++;
    const result = compile();
    this.conditions--;
    return result;
  }

  metered(body: Syntax): Evaluate {
    const { meter, nodes: before } = this;
    const evaluate = keepingDigits(this.compile(body));
    const steps = this.nodes - before;
    return (scope) => {
      meter.charge(steps);
      return evaluate(scope);
    };
  }

  /** An operator that fails on constants is a mistake, unless it may never run, as in `false && 1 / 0 > 0`. */
  private fold(operands: readonly Operand[], column: number, evaluate: Evaluate): Operand {
    if (!operands.every(isConstant)) return { evaluate };
    try {
      return constant(evaluate(createScope()));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (this.conditions === 0) this.options.warn?.(error.message, column);
      return { evaluate };
    }
  }
}
