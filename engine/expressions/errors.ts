/** A fault found before the flow runs. The message does not repeat the column. */
export class ExpressionError extends Error {
  /** From 1, counted from the start of the expression. */
  readonly column: number;

  constructor(message: string, column: number) {
    super(message);
    this.column = column;
  }
}
