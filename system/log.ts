export type LogFields = Readonly<Record<string, string | number | boolean | null | undefined | readonly string[]>>;

/** Writes JSON lines. Fields are flat on purpose: an error or a settings object, which may hold a secret, does not fit. */
export class Log {
  private readonly fields: LogFields;
  private readonly write: (line: string) => void;

  constructor(fields: LogFields = {}, write: (line: string) => void = (line) => process.stderr.write(line)) {
    this.fields = fields;
    this.write = write;
  }

  with(fields: LogFields): Log {
    return new Log({ ...this.fields, ...fields }, this.write);
  }

  info(message: string, fields?: LogFields): void {
    this.line('info', message, fields);
  }

  warn(message: string, fields?: LogFields): void {
    this.line('warn', message, fields);
  }

  error(message: string, fields?: LogFields): void {
    this.line('error', message, fields);
  }

  private line(level: string, message: string, fields?: LogFields): void {
    this.write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...this.fields, ...fields })}\n`);
  }
}
