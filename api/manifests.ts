import { resolve } from 'node:path';
import { checkConnection, checkFlow, checkSnapshot, checkStore } from './check.ts';
import type { Check, CheckOptions } from './check.ts';
import { API_VERSION, GROUP } from './fields.ts';
import type { AggregationFlow, WrittenFlow } from './flow.ts';
import type { KafkaConnection, KafkaConnectionSpec } from './kafka.ts';
import { CONNECTION_KIND, FLOW_KIND, KINDS, SNAPSHOT_KIND, STORE_KIND } from './kinds.ts';
import { namespaceOf, servesNamespace } from './metadata.ts';
import type { FieldPath, Problem } from './problem.ts';
import { connectionsOf, resolveFlow } from './resolve-kafka.ts';
import { isObject } from './schema.ts';
import { SecretManifests, type SecretValues } from './secret-manifests.ts';
import type { FlowSnapshot } from './snapshot.ts';
import type { WindowStore } from './store.ts';
import { didYouMean, suggest } from './suggest.ts';
import { expandFolder, fileFault, readText } from './text-file.ts';
import { parseYaml } from './yaml-file.ts';
import type { Diagnostic, YamlDocument } from './yaml-file.ts';
import { findTraps, readBooleansAsKubectl } from './yaml-traps.ts';

const NOT_A_MAP = 'This is plain text, not a manifest. A manifest has apiVersion, kind, metadata and spec.';
const KIND_NAMES = KINDS.map(({ kind }) => kind);

/** What some files hold. A manifest that fails the schema's check is in `diagnostics` only. */
export class Manifests {
  readonly stores: WindowStore[] = [];
  readonly connections: KafkaConnection[] = [];
  readonly snapshots: FlowSnapshot[] = [];
  readonly diagnostics: Diagnostic[] = [];
  private readonly writtenFlows: WrittenFlow[] = [];
  private resolvedFlows: AggregationFlow[] | undefined;
  private readonly secrets = new SecretManifests();
  private readonly places = new Map<object, { document: YamlDocument; base: FieldPath }>();
  private readonly options: CheckOptions;

  constructor(options: CheckOptions = {}) {
    this.options = options;
  }

  get valid(): boolean {
    return this.diagnostics.every(({ warning }) => warning);
  }

  /** Each with the settings of the connections that it names, as far as these files hold them. */
  get flows(): AggregationFlow[] {
    this.resolvedFlows ??= this.writtenFlows.map((written) => {
      const flow = resolveFlow(written, (name) => this.connectionOf(written, name));
      this.places.set(flow, this.places.get(written)!);
      return flow;
    });
    return this.resolvedFlows;
  }

  /** Notes an error for each connection that a flow names and that these files lack. */
  requireConnections(): void {
    for (const flow of this.writtenFlows) {
      const missing = connectionsOf(flow.spec).filter(({ name }) => !this.connectionOf(flow, name));
      const problems = missing.map(({ name, path }) => ({
        path,
        message: `The KafkaConnection "${name}" of namespace "${namespaceOf(flow)}" is in none of the files. Add its manifest to the call.`,
      }));
      this.report(flow, problems);
    }
  }

  secretsIn(namespace: string): SecretValues {
    return this.secrets.inNamespace(namespace);
  }

  /** Notes problems that a later check found in one of these flows or stores, each at its line. */
  report(manifest: WrittenFlow | WindowStore, problems: readonly Problem[]): void {
    const place = this.places.get(manifest);
    if (place === undefined) throw new Error(`${manifest.metadata.name} did not come from these files.`);
    this.note(place.document, place.base, problems);
  }

  addText(file: string, text: string): void {
    this.resolvedFlows = undefined;
    for (const document of parseYaml(file, text)) {
      if (document.tree.contents) readBooleansAsKubectl(document.tree.contents);
      const content = document.read();
      if ('fault' in content) this.diagnostics.push(content.fault);
      else if (typeof content.value === 'string') this.note(document, [], [{ path: [], message: NOT_A_MAP }]);
      else this.addObject(document, [], content.value);
    }
  }

  private connectionOf(flow: WrittenFlow, name: string): KafkaConnectionSpec | undefined {
    const namespace = namespaceOf(flow);
    return this.connections.findLast((each) => each.metadata.name === name && servesNamespace(each, namespace))?.spec;
  }

  private addObject(document: YamlDocument, base: FieldPath, value: unknown): void {
    if (Array.isArray(value)) return value.forEach((item, index) => this.addObject(document, [...base, index], item));
    if (!isObject(value)) return;
    const { kind } = value;
    if (typeof kind === 'string' && kind.endsWith('List'))
      return this.addObject(document, [...base, 'items'], value.items);
    if (kind === FLOW_KIND.kind) return this.addChecked(document, base, value, checkFlow, this.writtenFlows);
    if (kind === CONNECTION_KIND.kind) return this.addChecked(document, base, value, checkConnection, this.connections);
    if (kind === SNAPSHOT_KIND.kind) return this.addChecked(document, base, value, checkSnapshot, this.snapshots);
    if (kind === STORE_KIND.kind) return this.addChecked(document, base, value, checkStore, this.stores);
    this.note(document, base, kind === 'Secret' ? this.secrets.add(value) : mistakenKind(value));
  }

  private addChecked<T extends object>(
    document: YamlDocument,
    base: FieldPath,
    value: object,
    check: Check<T>,
    found: T[],
  ): void {
    const node = document.nodeAt(base);
    const traps = node ? findTraps(node) : [];
    this.diagnostics.push(...traps.map(({ offset, ...trap }) => document.at(offset, { path: [], ...trap })));
    if (traps.some(({ warning }) => !warning)) return;
    const checked = check(value, this.options);
    if (Array.isArray(checked)) return this.note(document, base, checked);
    found.push(checked);
    this.places.set(checked, { document, base });
  }

  private note(document: YamlDocument, base: FieldPath, problems: readonly Problem[]): void {
    const located = problems.map((problem) => document.locate(problem, base));
    this.diagnostics.push(...located.sort((a, b) => (a.position?.line ?? 0) - (b.position?.line ?? 0)));
  }
}

/** Other kinds are passed over, but not what was plainly meant to be one of ours. */
function mistakenKind({ apiVersion, kind, spec }: Record<string, unknown>): Problem[] {
  const ours =
    (typeof apiVersion === 'string' && apiVersion.startsWith(`${GROUP}/`)) ||
    (typeof kind === 'string' ? suggest(kind, KIND_NAMES) !== undefined : isObject(spec) && 'steps' in spec);
  if (!ours) return [];
  const hint = typeof kind === 'string' ? didYouMean(kind, KIND_NAMES) : '';
  return [{ path: ['kind'], message: `It must be ${KIND_NAMES.join(' or ')}, with apiVersion ${API_VERSION}.${hint}` }];
}

/** A path is a file, a folder of YAML and JSON files, or `-` for standard input. Faults go to `diagnostics`. */
export async function readManifests(paths: readonly string[], options?: CheckOptions): Promise<Manifests> {
  const manifests = new Manifests(options);
  const files = (await Promise.all(paths.map((path) => expandFolder(path, /\.(ya?ml|json)$/i)))).flat();
  for (const path of new Map(files.map((file) => [resolve(file), file])).values()) {
    const file = path === '-' ? '(standard input)' : path;
    try {
      manifests.addText(file, await readText(path));
    } catch (error) {
      manifests.diagnostics.push({ file, path: [], message: fileFault(error) });
    }
  }
  return manifests;
}
