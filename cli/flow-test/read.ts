import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { isPair, isScalar, visit } from 'yaml';
import type { FlowSpec } from '../../api/flow.ts';
import type { FieldPath, Problem } from '../../api/problem.ts';
import { isObject } from '../../api/schema.ts';
import { fileFault, readText } from '../../api/text-file.ts';
import { formatDiagnostic, parseYaml } from '../../api/yaml-file.ts';
import type { YamlDocument } from '../../api/yaml-file.ts';
import { fromBigInt, isList } from '../../engine/values/value.ts';
import type { Value, ValueList } from '../../engine/values/value.ts';
import { readWrittenNumeral } from '../../engine/values/written-number.ts';
import { EXIT_USAGE, Failure } from '../failure.ts';
import type { FileRecord } from '../input/batch.ts';
import type { InputFlags } from '../input/read.ts';
import { loadManifests, oneFlow } from '../load.ts';
import { type AssignedFile, type InputTarget, onlyTarget, targetsOf, unknownInput } from '../run/inputs.ts';
import { readScriptStep, ScriptError, scriptSources } from '../run/script.ts';
import type { ScriptSources, ScriptStep } from '../run/script.ts';
import { Selection } from '../run/selection.ts';
import type { Pacing } from '../run/trial.ts';
import { checkTestFile } from './schema.ts';
import type { FlowTest } from './schema.ts';

const NUMERAL = /^[+-]?\d*\.?\d+(?:e[+-]?\d+)?$/i;

/** What a test gives a source: a file, or the events that it lists. */
export type TestInput = AssignedFile | { readonly source: string; readonly records: readonly FileRecord[] };

export type TestStep =
  | ScriptStep
  | { readonly scriptFile: string; readonly sources: ScriptSources }
  | { readonly inputs: readonly TestInput[]; readonly flags: InputFlags }
  | { readonly expect: ValueList; readonly place: string };

export interface TestCase {
  readonly name: string;
  /** `file:line`. */
  readonly place: string;
  readonly selection: Selection;
  readonly pacing: Pacing;
  readonly steps: readonly TestStep[];
  readonly deadLetters: readonly string[];
}

/** Ends the command if the file or its flow is invalid. */
export async function readTests(file: string): Promise<TestCase[]> {
  const text = await readText(file).catch((error: unknown) => {
    throw new Failure(`${file}: ${fileFault(error)}`, EXIT_USAGE);
  });
  const cases: TestCase[] = [];
  for (const document of parseYaml(file, text, { exactIntegers: true })) cases.push(...(await readDocument(document)));
  if (cases.length === 0) throw new Failure(`${file} holds no tests.`, EXIT_USAGE);
  return cases;
}

async function readDocument(document: YamlDocument): Promise<TestCase[]> {
  visit(document.tree, (_, node, above) => {
    if (!isScalar(node)) return;
    if (typeof node.value === 'bigint') node.value = fromBigInt(node.value);
    else if (typeof node.value === 'number' && NUMERAL.test(node.source ?? '') && above.some(holdsEvents)) {
      node.value = readWrittenNumeral(node.source ?? '');
    }
  });
  const content = document.read();
  if ('fault' in content) throw new Failure(formatDiagnostic(content.fault), EXIT_USAGE);
  if (content.value === null) return [];
  if (isObject(content.value) && 'apiVersion' in content.value) {
    throw invalid(document, {
      path: [],
      message: 'This is a manifest, not a test file. "mullion test --help" shows one.',
    });
  }
  const checked = checkTestFile(content.value);
  if (Array.isArray(checked)) throw invalid(document, ...checked);
  const manifests = await loadManifests([nearbyFile(document, ['flow'], checked.flow)], {
    finite: true,
    offline: true,
  });
  const { spec } = oneFlow(manifests, checked.flowName);
  return checked.tests.map((test, index) => readCase(document, ['tests', index], test, spec));
}

function holdsEvents(node: unknown): boolean {
  return isPair(node) && isScalar(node.key) && ['event', 'events', 'inputs'].includes(String(node.key.value));
}

function readCase(document: YamlDocument, path: FieldPath, test: FlowTest, spec: FlowSpec): TestCase {
  const { name, script, scriptFile, expect, deadLetters } = test;
  const placeOf = (...rest: FieldPath): string => `${document.file}:${lineOf(document, [...path, ...rest])}`;
  const sources = scriptSources(spec);
  const steps = (script ?? []).map((line: Record<string, unknown>, index): TestStep => {
    const linePath = [...path, 'script', index];
    if (!('expect' in line)) return scriptStep(document, linePath, line as Value, sources);
    const expected = line.expect as Value;
    if (isList(expected) && Object.keys(line).length === 1)
      return { expect: expected, place: placeOf('script', index) };
    throw invalid(document, {
      path: linePath,
      message: '"expect" stands alone in its line, and is a list of results. For none, write [].',
    });
  });
  if (expect === undefined && !steps.some((step) => 'expect' in step)) {
    throw invalid(document, {
      path,
      message: 'The test expects nothing. Add "expect", with [] if there should be no results.',
    });
  }
  if (scriptFile) steps.push({ scriptFile: nearbyFile(document, [...path, 'scriptFile'], scriptFile), sources });
  const pacing = script || scriptFile ? 'script' : test.stream ? 'stream' : 'batch';
  const flags = { inputFormat: test.inputFormat, textColumn: test.textColumns };
  if (pacing !== 'script') steps.push({ inputs: readInputs(document, path, test, spec), flags });
  steps.push({ expect: expect ?? [], place: placeOf('expect') });
  return { name, place: placeOf(), selection: readSelection(document, path, test, spec), pacing, steps, deadLetters };
}

function readSelection(document: YamlDocument, path: FieldPath, test: FlowTest, spec: FlowSpec): Selection {
  try {
    return new Selection(spec, test);
  } catch (error) {
    const field = test.step === undefined ? 'sink' : 'step';
    throw error instanceof Failure ? invalid(document, { path: [...path, field], message: error.message }) : error;
  }
}

function readInputs(document: YamlDocument, path: FieldPath, test: FlowTest, spec: FlowSpec): TestInput[] {
  const sources = scriptSources(spec);
  const read = (at: FieldPath, given: unknown, target: InputTarget): TestInput => {
    if (typeof given === 'string') return { ...target, path: nearbyFile(document, at, given) };
    if (!Array.isArray(given))
      throw invalid(document, { path: at, message: "Give a file's path, or a list of events." });
    const steps = given.map((event: Value, index) =>
      scriptStep(document, [...at, index], { ...target, event }, sources),
    );
    return { source: target.source, records: steps.flatMap((step) => ('record' in step ? step.record : [])) };
  };
  if (test.inputs === undefined) {
    const field = test.events ? 'events' : 'inputFile';
    const target = onlyTarget(spec);
    if (target) return [read([...path, field], test[field], target)];
    const message = `The flow has several sources. Use "inputs", with the events or the file of each under its name.`;
    throw invalid(document, { path: [...path, field], message });
  }
  return Object.entries(test.inputs).flatMap(([name, given]) => {
    const at = [...path, 'inputs', name];
    const targets = targetsOf(spec, name);
    if (targets.length === 0) throw invalid(document, { path: at, message: unknownInput(spec, name) });
    return targets.map((target) => read(at, given, target));
  });
}

function scriptStep(document: YamlDocument, path: FieldPath, line: Value, sources: ScriptSources): ScriptStep {
  try {
    return readScriptStep(line, lineOf(document, path), sources);
  } catch (error) {
    throw error instanceof ScriptError ? invalid(document, { path, message: error.message }) : error;
  }
}

function nearbyFile(document: YamlDocument, path: FieldPath, name: string): string {
  const file = isAbsolute(name) ? name : join(dirname(document.file), name);
  if (!existsSync(file)) throw invalid(document, { path, message: `There is no file ${file}.` });
  return file;
}

function lineOf(document: YamlDocument, path: FieldPath): number {
  return document.locate({ path, message: '' }).position?.line ?? 1;
}

function invalid(document: YamlDocument, ...problems: Problem[]): Failure {
  return new Failure(problems.map((problem) => formatDiagnostic(document.locate(problem))).join('\n'), EXIT_USAGE);
}
