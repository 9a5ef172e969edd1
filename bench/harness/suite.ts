import type { Session } from './session.ts';
import { table } from './usage.ts';

export type Row = Record<string, unknown>;

export interface Suite {
  /** Gives a report in Markdown. `cases` are those that the command line picked, or else all. */
  (session: Session, cases: readonly string[]): Promise<string>;
  readonly cases?: readonly string[];
}

/** A table with a row for each case. One that fails does not keep the others from running. */
export function suiteOf<Case>(cases: Record<string, Case>, run: (session: Session, each: Case) => Promise<Row>): Suite {
  const suite = async (session: Session, picked: readonly string[]) => {
    const rows = [];
    for (const name of picked) {
      const row = await run(session, cases[name]!).catch(failure);
      rows.push({ Case: name, ...session.note(name, row) });
    }
    return table(rows);
  };
  return Object.assign(suite, { cases: Object.keys(cases) });
}

export function failure(error: Error): { Results: string } {
  console.error(error);
  return { Results: `FAILED (${error.message.split('\n')[0]})` };
}
