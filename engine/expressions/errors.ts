import { Refusal } from '../refusal.ts';

/** A fault found before the flow runs. The message does not repeat the column. */
export class ExpressionError extends Error {
  /** From 1, counted from the start of the expression. */
  readonly column: number;

  constructor(message: string, column: number) {
    super(message);
    this.column = column;
  }
}

export function refuse(message: string): never {
  throw new Refusal('Expression', message);
}

/** A piece of data, short enough for a message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text);
}
