import type { Path } from '../../events/chain.ts';
import type { FieldWatch } from '../../events/field-watch.ts';
import type { Origin } from '../../events/origin.ts';
import { IN_PLACE_BYTES, InPlaceCode, PLAIN_WAY } from '../../expressions/in-place.ts';
import type { FieldSlots } from '../../field-slots.ts';
import type { CompiledSource } from '../../plan/compiled.ts';
import type { InputRecord } from '../../record.ts';
import { Refusal } from '../../refusal.ts';
import { generate } from '../../values/accessors.ts';
import type { StageContext } from '../context.ts';
import { BranchCode } from './branch.ts';
import { watchCode } from './watch.ts';

/** Gives the record's event time, or -Infinity if it has none. NaN means that nothing was done, and it must go the plain way. */
export type Shortcut = (record: InputRecord) => number;

/** What a running source lends its shortcut. */
export interface SourceParts {
  readonly plan: CompiledSource;
  readonly branches: readonly Path[];
  readonly watch: FieldWatch;
  readonly origin: Origin;
}

/**
 * Hot code: one function, written for this flow, that takes the usual record from its slots and builds no event. It
 * drops what the filters reject, and takes what a single branch keeps to that branch's fold, shuffle or sink. It changes
 * nothing before its last act, so it can leave any record to the plain way. Undefined if it would leave them all.
 */
export function compileShortcut(
  { plan, branches, watch, origin }: SourceParts,
  slots: FieldSlots,
  { counts, now }: StageContext,
): Shortcut | undefined {
  if ((plan.table ?? plan.flatMap) !== undefined || branches.length === 0) return undefined;
  const code = new InPlaceCode(slots);
  const time = code.withoutGaps(() => timeCode(plan, code));
  if (time === undefined) return undefined;
  const filter = plan.filter ? code.condition(plan.filter.syntax) : 'true';
  const written = branches.map((path) => new BranchCode(path, code, origin));
  const isUseful = plan.filter ?? (written.some(({ rest }) => rest) || written.every(({ drops }) => drops));
  if (!isUseful) return undefined;

  const othersDrop = (branch?: BranchCode): string =>
    ['true', ...written.flatMap((other) => (other === branch ? [] : `${other.passes} === false`))].join(' && ');
  const finish = (branch: BranchCode): string => `if (${othersDrop(branch)}) {
    branch: { ${branch.rest ?? PLAIN_WAY} }
    counts.filtered += ${written.length - 1};
    return time;
  }`;
  const body = `
    ${watchCode(watch, code)}
    const passes = ${filter};
    if (passes === false) { counts.filtered++; return -Infinity; }
    if (passes !== true) ${PLAIN_WAY}
    ${time}
    ${written.map(({ lead }) => lead).join('\n')}
    if (${othersDrop()}) { counts.filtered += ${written.length}; return time; }
    ${written.map(finish).join('\n')}
    ${PLAIN_WAY}`;
  return generate(
    `return (record) => {
      if (record.valueEnd - record.valueStart > ${IN_PLACE_BYTES} || !slots.fill(record)) ${PLAIN_WAY}
      ${code.declarations}
      try { ${body} } catch (error) {
        if (error instanceof Refusal) ${PLAIN_WAY}
        throw error;
      }
    }`,
    { ...code.names, counts, now, Refusal },
  );
}

function timeCode({ from, time, readTime }: CompiledSource, code: InPlaceCode): string {
  if (time.domain === 'Processing') return 'const time = now.clock;';
  const read =
    from === undefined
      ? `const time = record.timestamp ?? -1; if (time < 0) ${PLAIN_WAY}`
      : `const stamp = ${code.value(from.syntax)}; if (stamp === undefined) ${PLAIN_WAY}
        const time = ${code.nameOf(readTime)}(stamp);`;
  return `${read} if (!(time - now.clock <= ${time.maxFuture})) ${PLAIN_WAY}`;
}
