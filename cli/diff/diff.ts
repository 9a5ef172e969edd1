import type { InspectFlags } from '../inspect/command.ts';
import { EXIT_USAGE, Failure, requireNode } from '../failure.ts';
import { count } from '../words.ts';
import { type Effect, type FlowChange, judgeFlow } from './change.ts';
import { pairFiles } from './files.ts';
import type { Pair } from './side.ts';

export interface DiffFlags extends InspectFlags {
  readonly cluster?: boolean;
}

const HEADLINES: Record<Effect, string> = {
  None: 'no worker restarts',
  Restart: 'the workers restart',
  Move: 'the state moves',
  Switch: 'it goes to another stateVersion',
  Refusal: 'REFUSED',
  Create: 'it is new',
  Delete: 'it is deleted',
};

const OPEN_WINDOWS = {
  Kept: 'Open windows are kept.',
  SomeDropped: 'Some open windows are dropped.',
  Dropped: 'Open windows give no result.',
};

export async function showDiff(paths: readonly string[], flags: DiffFlags): Promise<void> {
  const changes = await diffFlows(paths, flags);
  for (const change of changes) console.log(flags.output === 'json' ? JSON.stringify(change) : textOf(change));
  const refused = changes.filter(({ effect }) => effect === 'Refusal').length;
  if (refused > 0) throw new Failure(`The edit of ${count(refused, 'flow')} will be refused.`);
}

export async function diffFlows(paths: readonly string[], flags: Omit<DiffFlags, 'output'>): Promise<FlowChange[]> {
  const pairs = await pairsOf(paths, flags);
  if (pairs.length === 0)
    throw new Failure(`No AggregationFlow is in, or uses what is in, ${paths.join(' or ')}.`, EXIT_USAGE);
  return Promise.all(pairs.map(judgeFlow));
}

async function pairsOf(paths: readonly string[], flags: Omit<DiffFlags, 'output'>): Promise<Pair[]> {
  if (flags.cluster) {
    requireNode(24, 'diff --cluster');
    return (await import('./cluster.ts')).pairWithCluster(paths, flags);
  }
  if (paths.length !== 2)
    throw new Failure('Give the old manifests and the new, or --cluster and the new.', EXIT_USAGE);
  if (paths.every((path) => path === '-')) throw new Failure('Only one side can be standard input.', EXIT_USAGE);
  if ((flags.namespace ?? flags.kubeconfig ?? flags.context) !== undefined) {
    throw new Failure('--namespace, --kubeconfig and --context need --cluster.', EXIT_USAGE);
  }
  return pairFiles(paths[0]!, paths[1]!);
}

function textOf({ namespace, name, effect, fields, openWindows, resultsRepeat, notes }: FlowChange): string {
  const runsOn = effect === 'Restart' || effect === 'Move' || effect === 'Switch';
  const outlook = `${OPEN_WINDOWS[openWindows]} ${resultsRepeat ? 'Results will repeat.' : 'No result repeats.'}`;
  const cause = fields.length > 0 ? ` (${fields.join(', ')})` : '';
  return [`${namespace}/${name}: ${HEADLINES[effect]}${cause}`, ...(runsOn ? [outlook] : []), ...notes].join('\n  ');
}
