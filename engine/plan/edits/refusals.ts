import { STRING_OR_COMMENT } from '../../expressions/syntax-errors.ts';
import { givesPanes, hasState, lookupSideOf, MAIN_PORT, OTHER_PORT, type Port, type Producer } from '../graph.ts';
import { producersOf, reachable, type SourceNode, type StepNode } from '../graph.ts';
import { feedersOf, isTable } from '../lookup-side.ts';
import { meaningOf, stepMeanings, updateMeanings } from '../shape.ts';
import { carriesRemovals, repeatsPanes } from '../updates.ts';
import { catchUpsOf, donorOf, newDirectLookups } from './current-rows.ts';
import { holdsEvents, type Lineage, lineagesAt } from './lineage.ts';
import { fieldOf, isDealtByKey, type Succession } from './succession.ts';

export interface EditRefusal {
  readonly field: string;
  /** Whole sentences: the cause, and then the way out. */
  readonly why: string;
}

type Refusals = Generator<EditRefusal, void>;

const AFRESH = 'Give the step a new name to start it empty, or set a new stateVersion.';
const READ_AGAIN = 'Add a second source for the same topics, and read from that.';

/** Each reason why state that is carried over an edit would give a wrong result. */
export function* refusalsOf(succession: Succession, widthChanges: boolean): Refusals {
  for (const source of succession.after.sources) yield* ofSource(source, succession.formerOf(source));
  for (const [step, former] of succession.keptSteps) {
    if (step.table !== undefined) continue;
    yield* ofUpdates(step, former, succession);
    yield* ofDefinition(step, former);
    for (const port of [MAIN_PORT, OTHER_PORT] as const) yield* ofInput(step, former, port, succession);
    yield* ofPlacement(step, former, succession, widthChanges);
  }
  for (const step of succession.after.steps.filter(hasState)) {
    if (succession.formerOf(step) === undefined) yield* ofNewStep(step, succession);
  }
  yield* ofCurrentRows(succession);
}

function* ofSource(source: SourceNode, former: SourceNode | undefined): Refusals {
  if (former === undefined) return;
  const [{ spec }, { spec: old }] = [source, former];
  const refusal = (field: string, cause: string): EditRefusal => ({
    field: `${fieldOf(source)}.${field}`,
    why: `${cause}. Put it back, or set a new stateVersion.`,
  });
  if (spec.time.domain !== old.time.domain) yield refusal('time.domain', 'Stored times are of the other domain');
  if (!spec.kafka !== !old.kafka && spec.topics.some((topic) => old.topics.includes(topic))) {
    yield refusal('kafka', "The source's positions are offsets in the cluster that it has been reading");
  }
  if (!spec.table !== !old.table) yield refusal('table', 'A stream and a table take the same records differently');
  if (!spec.table || !old.table) return;
  if (meaningOf(spec.table.key) !== meaningOf(old.table.key)) {
    yield refusal('table.key', 'The stored rows lie under the old key, so no change would find its row');
  }
  if (spec.table.version && old.table.version && meaningOf(spec.table.version) !== meaningOf(old.table.version)) {
    yield refusal('table.version', 'New versions would be compared with stored ones that mean something else');
  }
}

/** Fields in both. An aggregate that came or went is in only one. */
function changedFields(before: Record<string, unknown>, after: Record<string, unknown>): string[] {
  const differs = (field: string): boolean => JSON.stringify(before[field]) !== JSON.stringify(after[field]);
  return Object.keys(before).filter((field) => Object.hasOwn(after, field) && differs(field));
}

function* ofDefinition(step: StepNode, former: StepNode): Refusals {
  // A key may be handed down by other steps, so `ofInput` judges it.
  for (const field of changedFields(stepMeanings(former), stepMeanings(step)).filter((each) => each !== 'key')) {
    const way = field.startsWith('aggregates.') ? 'Give the aggregate a new name, or set a new stateVersion.' : AFRESH;
    yield { field: `${fieldOf(step)}.${field}`, why: `The step's state was built under the old definition. ${way}` };
  }
}

function* ofUpdates(step: StepNode, former: StepNode, succession: Succession): Refusals {
  for (const port of [MAIN_PORT, OTHER_PORT] as const) {
    const field = inputField(step, port);
    const [now, then] = [takesRows(step, port), takesRows(former, port)];
    const feeders = new Set(producersOf(former, port).flatMap(feedersOf));
    const current = new Set(producersOf(step, port).flatMap(feedersOf));
    if (now !== then) {
      const change = now ? 'would begin to take updates' : 'would stop taking updates';
      yield { field, why: `The step ${change}, and its state is of the other kind. ${AFRESH}` };
    } else if (
      now &&
      (current.size !== feeders.size || [...current].some((each) => !feeders.has(succession.formerOf(each)!)))
    ) {
      yield { field, why: `The step holds the current rows of its old inputs, and not those of the new. ${AFRESH}` };
    }
  }
  for (const field of changedFields(updateMeanings(former), updateMeanings(step))) {
    const cause = `It lies between updates and the step "${step.name}", which would take the wrong old rows out`;
    yield { field, why: `${cause}. Give "${step.name}" a new name to work it out again from the current rows.` };
  }
}

function takesRows(step: StepNode, port: Port): boolean {
  if (port === OTHER_PORT && lookupSideOf(step) !== 'events') return true;
  return step.inputs.some((edge) => edge.port === port && carriesRemovals(edge));
}

function inputField(step: StepNode, port: Port): string {
  return `${fieldOf(step)}.${port === MAIN_PORT ? 'from' : step.spec.join ? 'join.with' : 'lookup.with'}`;
}

/** Branches may come or go. What must not change is the way by which a source's events arrive, and under which key. */
function* ofInput(step: StepNode, former: StepNode, port: Port, succession: Succession): Refusals {
  const [now, then] = [lineagesAt(step, port), lineagesAt(former, port)];
  const field = inputField(step, port);
  const ofSource = (all: Lineage[], source: SourceNode | undefined): Lineage[] =>
    all.filter((each) => each.source === source);
  const pairs = succession.after.sources.map((each) => [
    ofSource(then, succession.formerOf(each)),
    ofSource(now, each),
  ]);
  const keysOf = (all: Lineage[]): string[] => all.map(({ key }) => JSON.stringify(key));
  if ([[then, now], ...pairs].some(([old, current]) => isReplaced(keysOf(old!), keysOf(current!)))) {
    const keyField = port === MAIN_PORT ? `${fieldOf(step)}.key` : field;
    yield { field: keyField, why: `Its events would come under another key than its state has. ${AFRESH}` };
  }
  // A new step that only holds events for a while hands on all that the old way did.
  const matters = (node: StepNode): boolean => givesPanes(node) || succession.formerOf(node) !== undefined;
  const namesOf = (nodes: readonly StepNode[]): string => nodes.map(({ name }) => `"${name}"`).join(', ');
  for (const [old, current] of pairs) {
    const before = old!.map(({ through }) => namesOf(through));
    const after = current!.map(({ through }) => namesOf(through.filter(matters)));
    if (!isReplaced(before, after)) continue;
    const wayOf = (ways: string[], others: string[]): string => {
      const way = ways.find((each) => !others.includes(each));
      return way ? `through ${way}` : 'directly';
    };
    const change = `Events came to it ${wayOf(before, after)} and would come ${wayOf(after, before)}`;
    yield { field, why: `${change}, so those under way would be lost or counted twice. ${AFRESH}` };
  }
  for (const earlier of new Set(now.flatMap(({ through }) => through))) {
    if (succession.formerOf(earlier) !== undefined || !leavesResultsOut(earlier, succession)) continue;
    const cause = `The new step "${earlier.name}" leaves out its first results, so this one's would lack events`;
    yield { field, why: `${cause}. ${AFRESH}` };
  }
  if (port !== MAIN_PORT || !holdsEvents(former)) return;
  for (const { source, through } of then) {
    if (through.some(givesPanes) || succession.successorOf(source) !== undefined) continue;
    const cause = `Records of the source "${source.name}" may be waiting in it, and only that source can read them`;
    yield { field, why: `${cause}. Keep the source with the filter "false", or give the step a new name.` };
  }
}

/** Whether something has gone and something else has come. */
function isReplaced(before: readonly string[], after: readonly string[]): boolean {
  return before.some((each) => !after.includes(each)) && after.some((each) => !before.includes(each));
}

/** Whether some of what these nodes would have given came before the edit. */
export function hasPast(nodes: readonly Producer[], succession: Succession): boolean {
  const upstream = nodes.flatMap((node) => [node, ...reachable(node, 'upstream')]);
  return upstream.some((node) => node.kind === 'source' && succession.formerReadersOf(node).length > 0);
}

/** Whether a new step gives no result for some time, since it would not be whole. `startTimesOf` says for how long. */
export function leavesResultsOut(step: StepNode, succession: Succession): boolean {
  const { window, lookup, join } = step.spec;
  if (join ?? lookup)
    return lookupSideOf(step) !== 'untimedTable' && hasPast(producersOf(step, OTHER_PORT), succession);
  const span = window?.tumbling ?? window?.calendar ?? window?.sliding ?? window?.session ?? window?.trailing?.size;
  return span !== undefined && hasPast(producersOf(step), succession);
}

function* ofPlacement(step: StepNode, former: StepNode, succession: Succession, widthChanges: boolean): Refusals {
  const { layoutBefore, layoutAfter } = succession;
  if (isDealtByKey(step, layoutAfter) && isDealtByKey(former, layoutBefore)) return;
  const root = layoutAfter.roots[succession.stageOf(step)]!;
  const formerRoot = layoutBefore.roots[succession.formerStageOf(former)]!;
  const cause = `The state of "${step.name}" is prePartitioned, so it cannot leave the tasks that hold it`;
  const why = `${cause}. Give that step a new name to start it empty, or set a new stateVersion.`;
  if (
    succession.formerOf(root) !== formerRoot ||
    isDealtByKey(step, layoutAfter) ||
    isDealtByKey(former, layoutBefore)
  ) {
    yield { field: `${fieldOf(step)}.from`, why };
  } else if (root.kind === 'step') {
    if (widthChanges) yield { field: 'spec.shufflePartitions', why };
  } else if (succession.formerOf(root)!.spec.topics.some((topic) => !root.spec.topics.includes(topic))) {
    yield { field: `${fieldOf(root)}.topics`, why };
  }
}

function* ofNewStep(step: StepNode, succession: Succession): Refusals {
  const { window, lookup } = step.spec;
  const field = fieldOf(step);
  if (step.table !== undefined && hasPast(producersOf(step), succession)) {
    const cause = "So far the table has only been looked up, so the flow has not kept its rows' times and places";
    yield { field, why: `${cause}. ${READ_AGAIN}` };
  }
  if (window?.session?.gapFrom !== undefined && hasPast(producersOf(step), succession)) {
    const cause = 'With no fixed gap, any new session might be the rest of one that began before the edit';
    yield { field: `${field}.window.session.gapFrom`, why: `${cause}. ${READ_AGAIN}` };
  }
  if (lookup === undefined || lookup.within !== undefined || lookupSideOf(step) !== 'events') return;
  const isGiven = (node: Producer): boolean =>
    node.kind === 'step' &&
    (succession.formerOf(node) === undefined || isTable(node) || (repeatsPanes(node) && !!node.spec.window?.global));
  if (
    producersOf(step, OTHER_PORT)
      .flatMap(feedersOf)
      .some((node) => !isGiven(node) && hasPast([node], succession))
  ) {
    const cause = `The flow has not kept each key's last value of "${lookup.with}"`;
    yield {
      field: `${field}.lookup.with`,
      why: `${cause}. Set lookup.within, or look up a second source of the same topics.`,
    };
  }
}

function* ofCurrentRows(succession: Succession): Refusals {
  for (const lookup of newDirectLookups(succession)) {
    if (donorOf(lookup, succession) !== undefined) continue;
    const why = `No step has kept all the rows of "${lookup.spec.lookup!.with}". ${READ_AGAIN}`;
    yield { field: `${fieldOf(lookup)}.lookup.with`, why };
  }
  for (const { step, from, edges } of catchUpsOf(succession)) {
    const reader = from === 'rows' ? [...edges].map(({ to }) => to).find(({ spec }) => readsRecord(spec)) : undefined;
    if (reader !== undefined) {
      const field = reader.kind === 'sink' ? 'spec.sinks' : fieldOf(reader);
      yield { field, why: `It reads record, and a table's stored rows do not have their records. ${READ_AGAIN}` };
    }
    const { aggregates: known = {} } = succession.formerOf(step)!.spec;
    const added = Object.keys(step.spec.aggregates ?? {}).find((name) => !Object.hasOwn(known, name));
    if (from !== 'panes' || added === undefined) continue;
    const why =
      "A new step is given this one's last panes, which lack it. Add the aggregate first, and the step in a later edit.";
    yield { field: `${fieldOf(step)}.aggregates.${added}`, why };
  }
}

/** Fields that hold a name, which may be `record`, and no expression. */
const NAMING_FIELDS = new Set(['name', 'from', 'topic', 'with', 'as']);

function readsRecord(spec: unknown): boolean {
  if (typeof spec === 'string') return /(?<![\w.-])record(?![\w-])/.test(spec.replace(STRING_OR_COMMENT, ' '));
  if (typeof spec !== 'object' || spec === null) return false;
  const isName = (field: string, value: unknown): boolean =>
    NAMING_FIELDS.has(field) && [value].flat().includes('record');
  return Object.entries(spec).some(([field, value]) => !isName(field, value) && readsRecord(value));
}
