import { LIMITS } from '../../api/limits.ts';
import type { FieldPath, Problem } from '../../api/problem.ts';
import type { Aggregate } from '../aggregates/aggregate.ts';
import { compileAggregate } from '../aggregates/compile.ts';
import { compileCondition, compileExpression, type CompileOptions, type Expression } from '../expressions/compile.ts';
import { ExpressionError } from '../expressions/errors.ts';
import type { Reads } from '../expressions/reads.ts';
import { isTimeZone } from '../time/zone.ts';

/**
 * A place in a manifest at which things are compiled. A fault becomes a problem and gives undefined,
 * so that one pass finds them all.
 */
export class Site {
  readonly path: FieldPath;
  /** What the expressions compiled here and below have read. */
  readonly reads: Reads[];
  private readonly problems: Problem[];

  constructor(path: FieldPath, problems: Problem[], reads: Reads[] = []) {
    this.path = path;
    this.problems = problems;
    this.reads = reads;
  }

  at(...path: FieldPath): Site {
    return new Site([...this.path, ...path], this.problems, this.reads);
  }

  /** The same place, with a list of reads of its own. */
  apart(): Site {
    return new Site(this.path, this.problems);
  }

  refuse(message: string): void {
    this.problems.push({ path: this.path, message });
  }

  warn(message: string): void {
    this.problems.push({ path: this.path, message, warning: true });
  }

  expression(source: string | undefined, options: CompileOptions): Expression | undefined {
    return this.note(this.compile(source, (text) => compileExpression(text, this.warning(options))));
  }

  condition(source: string | undefined, options: CompileOptions): Expression<boolean> | undefined {
    return this.note(this.compile(source, (text) => compileCondition(text, this.warning(options))));
  }

  aggregate(source: string, options: CompileOptions): Aggregate | undefined {
    const aggregate = this.compile(source, (text) => compileAggregate(text, this.warning(options)));
    for (const expression of aggregate?.expressions ?? []) this.note(expression);
    return aggregate;
  }

  timeZone(name: string | undefined): string | undefined {
    if (name === undefined || isTimeZone(name)) return name;
    this.refuse(`There is no time zone ${JSON.stringify(name)}. Use an IANA name, such as Europe/Paris.`);
    return undefined;
  }

  private warning(options: CompileOptions): CompileOptions {
    const warn = (fault: string, column: number): void => {
      const message = `${fault}. A record that reaches this part is dead-lettered`;
      this.problems.push({ path: this.path, message, column, warning: true });
    };
    return { ...options, warn };
  }

  private note<T extends Expression>(expression: T | undefined): T | undefined {
    if (expression !== undefined) this.reads.push(expression.reads);
    return expression;
  }

  private compile<T>(source: string | undefined, compile: (source: string) => T): T | undefined {
    if (source === undefined) return undefined;
    const bytes = Buffer.byteLength(source);
    if (bytes > LIMITS.expressionBytes) {
      this.refuse(`The expression takes ${bytes} bytes, over the limit of 8 KiB. Split it over several steps.`);
      return undefined;
    }
    try {
      return compile(source);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      this.problems.push({ path: this.path, message: error.message, column: error.column });
      return undefined;
    }
  }
}
