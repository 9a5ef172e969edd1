// Why a lookup or a join gives nothing.
import type { TaskReport } from '../../../api/worker-report.ts';
import { type Evidence, no, type Production } from './evidence.ts';

export function tableLoading({ tasks }: Evidence): Production | undefined {
  const names = [...new Set(tasks.flatMap(({ awaitedTables = [] }) => awaitedTables))].sort();
  if (names.length === 0) return undefined;
  const tables = names.length === 1 ? `The table ${names[0]} is` : `The tables ${names.join(', ')} are`;
  return no(
    'TableLoading',
    `${tables} still loading, and no event is looked up until that is done. \`mullion status\` shows how many records are left.`,
  );
}

/** One task may just have keys with no match, so its stage's other tasks must agree, unless the keys' types differ. */
export function neverMatched({ tasks }: Evidence): Production | undefined {
  const witnesses = tasks.filter((task) => task.counts.records > 0 || task.neverMatched !== undefined);
  for (const { stage, neverMatched = [] } of witnesses) {
    for (const { step, typesDiffer, message } of neverMatched) {
      const agrees = (other: TaskReport): boolean =>
        other.stage !== stage || other.neverMatched?.some((each) => each.step === step) === true;
      if (typesDiffer || witnesses.every(agrees)) return no('NeverMatched', message);
    }
  }
  return undefined;
}
