import { openSync } from 'node:fs';
import { sourcesOf } from '../../api/endpoints.ts';
import type { FlowSpec } from '../../api/flow.ts';
import type { Manifests } from '../../api/manifests.ts';
import { sourcePath } from '../../api/paths.ts';
import { fileFault } from '../../api/text-file.ts';
import { buildGraph } from '../../engine/plan/graph.ts';
import { holdsEventsForWatermark } from '../../engine/plan/waits.ts';
import { EXIT_USAGE, Failure, requireNode } from '../failure.ts';
import type { InputFlags } from '../input/read.ts';
import type { KafkaSample, SampleFlags } from '../kafka/sample.ts';
import { loadManifests, oneFlow } from '../load.ts';
import { openPlot } from '../plot/plot.ts';
import type { PlotFlags } from '../plot/plot.ts';
import { count } from '../words.ts';
import { deadLetterLine, RefusalTally } from './dead-letters.ts';
import { feedEvents, feedScript, type FileInput, fileInputs, type OnProgress } from './feed.ts';
import { assignInputs, checkReadable, statOf } from './inputs.ts';
import { ClosedPipe, LineWriter } from './line-writer.ts';
import { ProgressBar } from './progress.ts';
import { scriptSources } from './script.ts';
import { Selection, type SelectionFlags } from './selection.ts';
import { explainDiskFault, spillTo } from './spill.ts';
import { Trial } from './trial.ts';

export interface RunOptions extends InputFlags, PlotFlags, SampleFlags, SelectionFlags {
  readonly fromKafka?: boolean;
  readonly secrets?: readonly string[];
  readonly input?: readonly string[];
  readonly stream?: boolean;
  readonly script?: string;
  readonly deadLetter?: string;
  readonly flow?: string;
  readonly stateDir?: string;
}

export async function run(flowPath: string, options: RunOptions): Promise<void> {
  checkCall(flowPath, options);
  const manifestPaths = [flowPath, ...(options.secrets ?? [])];
  const manifests = await loadManifests(manifestPaths, { finite: true, offline: !options.fromKafka });
  const flow = oneFlow(manifests, options.flow);
  const { spec } = flow;
  const files = assignInputs(spec, options.input ?? []);
  const paths = options.script === undefined ? files.map(({ path }) => path) : [options.script];
  checkReadable(paths);
  const selection = new Selection(spec, options);
  const sample = options.fromKafka ? await openSample(manifests, selection, options) : undefined;
  const spill = spillTo(options.stateDir);
  const plot = openPlot(options, { ...flow, spec: selection.spec });
  const progress = new ProgressBar(process.stderr);
  const results = new LineWriter(1, 'standard output', () => progress.clear());
  const deadLetters =
    options.deadLetter === undefined ? undefined : openOutput(options.deadLetter, [...manifestPaths, ...paths]);
  const refused = new RefusalTally(paths.length > 1);
  const trial = await Trial.start(selection, {
    spill,
    trace: plot,
    decoders: sample?.decoders,
    pacing: options.script !== undefined ? 'script' : options.stream && !sample ? 'stream' : 'batch',
    result: (result) => results.write(selection.line(result)),
    deadLetter: (letter) => {
      refused.add(letter);
      deadLetters?.write(deadLetterLine(letter));
    },
  });
  const flush = (): void => [deadLetters, results].forEach((writer) => writer?.flush());
  const onProgress: OnProgress = (batch) => {
    flush();
    if (batch) progress.update({ ...batch, records: trial.records });
  };

  const inputs = fileInputs(trial, files, options);
  if (options.script === undefined && !sample) warnOfUnfed(trial, inputs);
  try {
    const live = options.stream && paths.some(isPipe);
    const feeding = sample
      ? sample.feed(trial)
      : options.script === undefined
        ? feedEvents(trial, inputs, { live, onProgress })
        : feedScript(trial, scriptSources(spec), options.script, onProgress);
    await feeding.finally(flush);
  } catch (error) {
    if (error instanceof ClosedPipe) return;
    throw explainDiskFault(error, options.stateDir);
  } finally {
    progress.clear();
    // A writer that is still there would keep the process alive.
    if (paths.includes('-')) process.stdin.destroy();
  }
  await plot?.save();
  for (const line of sample?.report() ?? []) console.error(line);
  warn(trial, inputs);
  conclude(spec, trial, refused, options);
}

async function openSample(manifests: Manifests, { spec }: Selection, options: RunOptions): Promise<KafkaSample> {
  requireNode(24, 'run --from-kafka');
  const { KafkaSample } = await import('../kafka/sample.ts');
  return KafkaSample.open(manifests, oneFlow(manifests, options.flow), spec, options);
}

function checkCall(flowPath: string, { input = [], script, fromKafka }: RunOptions): void {
  const inputs = script === undefined ? input : [script];
  if (inputs.length === 0 && !fromKafka)
    throw new Failure(
      'Say what to run the flow over, with --input FILE or --script FILE, or --from-kafka.',
      EXIT_USAGE,
    );
  if (flowPath === '-' && inputs.some((each) => /(^|=)-$/.test(each)))
    throw new Failure('Standard input can hold the flow or the events, not both.', EXIT_USAGE);
}

function isPipe(path: string): boolean {
  return !statOf(path)?.isFile();
}

/** Opens a file to write, unless that would wipe one of the run's inputs. */
function openOutput(path: string, inputs: readonly string[]): LineWriter {
  if (path === '-') throw new Failure('Standard output is for results. Name a file, or /dev/stderr.', EXIT_USAGE);
  try {
    const target = statOf(path);
    const isInput =
      target?.isFile() && inputs.map(statOf).some((input) => input?.ino === target.ino && input.dev === target.dev);
    if (isInput) throw new Error('The run reads this file. Name another.');
    return new LineWriter(openSync(path, 'w'), path);
  } catch (error) {
    throw new Failure(`Cannot write to ${path}. ${fileFault(error)}`, EXIT_USAGE);
  }
}

function warnOfUnfed({ sources }: Trial, inputs: readonly FileInput[]): void {
  for (const { name } of sources.filter((source) => !inputs.some((input) => input.source === source))) {
    console.error(`warning: the source ${name} has no input, so it is empty. Add --input ${name}=FILE.`);
  }
}

/** Says on standard error what a look at the results would not show. */
function warn(trial: Trial, inputs: readonly FileInput[]): void {
  const notes = (kind: 'warnings' | 'hints'): string[] => inputs.flatMap(({ files }) => [...files[kind]]);
  for (const warning of [...notes('warnings'), ...trial.warnings()]) console.error(`warning: ${warning}`);
  if (trial.results > 0 && trial.fieldsNeverSeen().length === 0) return;
  for (const hint of [...notes('hints'), ...trial.hints()]) console.error(`hint: ${hint}`);
}

function conclude(
  spec: FlowSpec,
  trial: Trial,
  refused: RefusalTally,
  { deadLetter, script, inputFormat, fromKafka }: RunOptions,
): void {
  if (refused.total > 0) {
    console.error(
      deadLetter === undefined ? refused.summary() : `${count(refused.total, 'record')} refused: see ${deadLetter}.`,
    );
  }
  if (trial.results > 0) return;
  if (trial.records === 0 || refused.total < trial.records)
    return console.error(`No results: ${whyNoResults(spec, trial)}`);
  const untimed = sourcesOf(spec).findIndex(({ time, table }) => !table && !time.from && time.domain === 'Event');
  const advice =
    untimed >= 0 && script === undefined && inputFormat !== 'kcat' && !fromKafka
      ? ` A file's lines have no Kafka timestamp, so set ${sourcePath(spec, untimed)}.time.from.`
      : '';
  const message = `No results: every record was refused.${advice}`;
  if (deadLetter === undefined && script === undefined) throw new Failure(message);
  console.error(message);
}

function whyNoResults(spec: FlowSpec, { records, counts, hasEnded, openWindows }: Trial): string {
  if (records === 0) return 'the input has no events.';
  if (!hasEnded && openWindows > 0) {
    return `the script left ${count(openWindows, 'window')} open. To close them, end it with {"watermark": "end"}.`;
  }
  if (!hasEnded && buildGraph(spec).steps.some(holdsEventsForWatermark)) {
    return 'events may still be waiting for the watermark. To release them, end the script with {"watermark": "end"}.';
  }
  if (spec.steps.some(({ lookup, join }) => lookup ?? join)) {
    return `${count(records, 'record')} read, and ${counts.filtered} filtered out or unmatched. To see how far they get, add --step NAME.`;
  }
  return counts.filtered > 0
    ? `${count(records, 'record')} read, and ${counts.filtered} dropped by a filter.`
    : `${count(records, 'record')} read, and no window had a result that passed its "having".`;
}
