import type { FieldTree } from '../record.ts';
import { Refusal } from '../refusal.ts';
import { TypeValue, type Value } from '../values/value.ts';
import { buildMap, findField } from './access.ts';
import { calculate, negate } from './arithmetic.ts';
import { checkCall, nameAdvice, qualifiedName, unknownFunction, unknownVariable } from './checks.ts';
import { ExpressionError } from './errors.ts';
import { TYPE_NAMES, typeOf } from './functions/conversions.ts';
import { bindBuiltin, BUILTINS, type Operand } from './functions/library.ts';
import { itemsOf, MACROS, type Local, type Macro } from './macros.ts';
import { Meter } from './meter.ts';
import { BINARY_OPERATORS, truth, type Evaluate } from './operators.ts';
import { fieldsAt, mergeFields, NO_FIELDS, type Reads } from './reads.ts';
import { createScope, type Variable } from './scope.ts';
import type { Call, MapSyntax, Name, Syntax } from './syntax.ts';
import { KNOWN_FIELDS, readField, VARIABLES } from './variables.ts';

export interface CompileOptions {
  readonly variables: readonly Variable[];
  /** The fields of `result`. Without it, any name passes. */
  readonly resultNames?: readonly string[];
}

interface Path {
  readonly variable: Variable;
  readonly fields: readonly string[];
}

interface Node extends Operand {
  /** Set while the node is a chain of fields that may yet grow. */
  readonly path?: Path;
}

function constant(value: Value): Node {
  return { evaluate: () => value, constant: value };
}

/** Turns one expression's syntax into closures, and notes what they read. */
export class Compiler {
  readonly meter = new Meter();
  /** Whether the expression builds lists or maps, so that its value may be larger than what it read. */
  builds = false;
  /** Whether it does anything but read a field. */
  computes = false;
  private readonly options: CompileOptions;
  private readonly read = new Map<Variable, FieldTree>();
  private readonly locals: (readonly [name: string, local: Local])[] = [];
  private nodes = 0;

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
    return this.settle(this.node(syntax));
  }

  /** The whole of the node's value is used. */
  private settle(node: Node): Operand {
    if (!node.path) return node;
    const { variable, fields } = node.path;
    this.read.set(variable, mergeFields(this.read.get(variable) ?? NO_FIELDS, fieldsAt(fields)));
    return { evaluate: node.evaluate };
  }

  private node(syntax: Syntax): Node {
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
        return this.fold(items, (scope) => items.map((item) => item.evaluate(scope)));
      }
      case 'map':
        return this.map(syntax);
      case 'call':
        this.computes = true;
        return this.operator(syntax) ?? this.call(syntax);
    }
  }

  private name(syntax: Name): Node {
    const [, local] = this.locals.findLast(([name]) => name === syntax.name) ?? [];
    if (local) return { evaluate: () => local.value };
    const variable = this.options.variables.find((name) => name === syntax.name);
    if (variable) return { evaluate: VARIABLES[variable], path: { variable, fields: [] } };
    if (TYPE_NAMES.includes(syntax.name)) return constant(new TypeValue(syntax.name));
    throw unknownVariable(syntax, [...this.locals.map(([name]) => name), ...this.options.variables], this.options);
  }

  private field(target: Node, field: string, column: number): Node {
    const evaluate = readField(target.evaluate, field);
    if (!target.path) return { evaluate };
    const { variable, fields } = target.path;
    const known = variable === 'result' ? this.options.resultNames : KNOWN_FIELDS[variable];
    if (fields.length === 0 && known && !known.includes(field)) {
      throw new ExpressionError(`${variable} has no field "${field}"${nameAdvice(field, known)}`, column);
    }
    return { evaluate, path: { variable, fields: [...fields, field] } };
  }

  private map({ entries }: MapSyntax): Node {
    this.builds = this.computes = true;
    const pairs = entries.map(([key, value]) => [this.compile(key), this.compile(value)] as const);
    const names = pairs.map(([key]) => key.constant);
    if (!names.every((name) => typeof name === 'string')) {
      return this.fold(pairs.flat(), (scope) =>
        buildMap(pairs.map(([key, value]) => [key.evaluate(scope), value.evaluate(scope)])),
      );
    }
    const repeat = names.findIndex((name, position) => names.indexOf(name) < position);
    if (repeat >= 0)
      throw new ExpressionError(`the map has the key "${names[repeat]}" twice`, entries[repeat]![0].column);
    // The copy already owns every name, so even `__proto__` is assigned as data.
    const template: Record<string, Value> = Object.fromEntries(names.map((name) => [name, null]));
    const values = pairs.map(([, value]) => value.evaluate);
    return this.fold(pairs.flat(), (scope) => {
      const map = { ...template };
      for (let at = 0; at < names.length; at++) map[names[at]!] = values[at]!(scope);
      return map;
    });
  }

  private operator({ name, args }: Call): Node | undefined {
    const [first, second, third] = args as [Syntax, Syntax, Syntax];
    if (name === '_[_]' && second.kind === 'literal' && typeof second.value === 'string') {
      return this.field(this.node(first), second.value, second.column);
    }
    const binary = BINARY_OPERATORS.get(name);
    if (binary) {
      const left = this.compile(first);
      const right = this.compile(second);
      const special = this.nullTest(name, left, right) ?? this.doubleDivision(name, left, second);
      return this.fold([left, right], special ?? binary(left.evaluate, right.evaluate, this.meter));
    }
    if (name === '_?_:_') {
      const [test, yes, no] = [first, second, third].map((arg) => this.compile(arg).evaluate) as [
        Evaluate,
        Evaluate,
        Evaluate,
      ];
      return { evaluate: (scope) => (truth(test(scope)) ? yes(scope) : no(scope)) };
    }
    if (name !== '-_' && name !== '!_') return undefined;
    const operand = this.compile(first);
    const { evaluate } = operand;
    if (name === '-_') return this.fold([operand], (scope) => negate(evaluate(scope)));
    return this.fold([operand], (scope) => {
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
    if (macro && target) return this.macro(syntax, target, macro);
    const special = target ? undefined : this.specialForm(syntax);
    if (special) return special;

    const qualified = target?.kind === 'name' ? `${target.name}.${syntax.name}` : '';
    const name = BUILTINS.has(qualified) ? qualified : syntax.name;
    const builtin = BUILTINS.get(name);
    if (!builtin) throw unknownFunction(syntax);
    const receiver = target && name !== qualified ? [target] : [];
    checkCall(name, builtin, receiver.length > 0, args.length, column);
    const operands = [...receiver, ...args].map((arg) => this.compile(arg));
    try {
      const evaluate = bindBuiltin(name, builtin, operands, this.meter);
      return operands.every(isConstant) ? constant(evaluate(createScope())) : { evaluate };
    } catch (error) {
      throw error instanceof Refusal ? new ExpressionError(error.message, column) : error;
    }
  }

  /** The functions that see a null instead of spreading it. */
  private specialForm({ name, args, column }: Call): Node | undefined {
    const [first] = args;
    if (name === 'has') {
      if (first?.kind !== 'select' || args.length > 1) {
        throw new ExpressionError(
          'has() takes a field, as in has(event.id); for other names write "a-b" in event',
          column,
        );
      }
      const target = this.node(first.target);
      this.settle(this.field(target, first.field, first.column));
      return { evaluate: (scope) => findField(target.evaluate(scope), first.field) !== undefined };
    }
    if (name === 'type') {
      if (!first || args.length > 1) throw new ExpressionError('type() takes 1 argument', column);
      const { evaluate } = this.compile(first);
      return { evaluate: (scope) => typeOf(evaluate(scope)) };
    }
    if (name !== 'coalesce') return undefined;
    if (!first) throw new ExpressionError('coalesce() takes at least 1 argument', column);
    const choices = args.map((arg) => this.compile(arg).evaluate);
    return { evaluate: choices.reduceRight((rest, choice) => (scope) => choice(scope) ?? rest(scope)) };
  }

  private macro({ name, args, column }: Call, target: Syntax, macro: Macro): Node {
    const [variable, ...rest] = args;
    if (variable?.kind !== 'name' || !macro.bodies.includes(rest.length)) {
      throw new ExpressionError(`${name}() takes a name and an expression, as in items.${name}(item, ...)`, column);
    }
    this.builds = true;
    const range = this.compile(target).evaluate;
    const local: Local = { value: null };
    this.locals.push([variable.name, local]);
    const [first, second] = rest.map((body) => this.metered(body));
    this.locals.pop();
    return {
      evaluate: (scope) => {
        const items = range(scope);
        return items === null ? null : macro.run(itemsOf(items, name, this.meter), local, scope, first!, second);
      },
    };
  }

  private metered(body: Syntax): Evaluate {
    const { meter, nodes: before } = this;
    const { evaluate } = this.compile(body);
    const steps = this.nodes - before;
    return (scope) => {
      meter.charge(steps);
      return evaluate(scope);
    };
  }

  /** An operator that fails on constants is left to fail when it runs, as in `false && 1 / 0 > 0` it never does. */
  private fold(operands: readonly Operand[], evaluate: Evaluate): Node {
    if (!operands.every(isConstant)) return { evaluate };
    try {
      return constant(evaluate(createScope()));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { evaluate };
    }
  }
}

function isConstant(operand: Operand): boolean {
  return operand.constant !== undefined;
}
