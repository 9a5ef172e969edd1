import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { checkFlow, checkStore } from '../../../api/check.ts';
import { FlowSpec, SourceSpec } from '../../../api/flow.ts';
import { WrittenKafka } from '../../../api/kafka.ts';
import { Manifests } from '../../../api/manifests.ts';
import { PACKAGE_ROOT, packagePath } from '../../../api/package-root.ts';
import { formatProblem } from '../../../api/problem.ts';
import type { Problem } from '../../../api/problem.ts';
import { isObject } from '../../../api/schema.ts';
import { StepSpec } from '../../../api/step.ts';
import { StoreSpec } from '../../../api/store.ts';
import { expandFolder } from '../../../api/text-file.ts';
import { formatDiagnostic } from '../../../api/yaml-file.ts';
import { checkManifests } from '../../../cli/load.ts';
import { flowManifest, storeManifest } from '../../support/flows.ts';

const under = (folder: string, names: RegExp) => expandFolder(packagePath(folder), names);
const pages = [packagePath('README.md'), ...(await under('docs', /\.md$/)), ...(await under('examples', /\.md$/))].map(
  (path) => ({ path, name: relative(PACKAGE_ROOT, path), text: readFileSync(path, 'utf8') }),
);

const FENCE = /^( *)```(\w*)\n(.*?)^ *```$/gms;

/** Blocks of YAML, and the here-documents of shell blocks, each padded so that it keeps its line numbers. */
function yamlBlocks(page: string) {
  return [...page.matchAll(FENCE)].flatMap(({ 1: indent, 2: language, 3: body, index }) => {
    const text =
      '\n'.repeat(page.slice(0, index).split('\n').length) + body!.replace(new RegExp(`^${indent}`, 'gm'), '');
    if (language === 'yaml') return [text];
    return [...text.matchAll(/<<-?'?(\w+)'?.*\n(apiVersion:[^]*?)^\1$/gm)].map((heredoc) => heredoc[2]!);
  });
}

async function manifestFaults(name: string, text: string) {
  const manifests = new Manifests();
  manifests.addText(name, text);
  await checkManifests(manifests);
  return manifests.diagnostics.map(formatDiagnostic);
}

const PLACES: [{ properties: object }, (part: Record<string, unknown>) => object | Problem[]][] = [
  [FlowSpec, (spec) => checkFlow(flowManifest(spec))],
  [StoreSpec, (spec) => checkStore(storeManifest(spec))],
  [StepSpec, (step) => checkFlow(flowManifest({ steps: [step] }))],
  [SourceSpec, (source) => checkFlow(flowManifest({ source }))],
  [WrittenKafka, (kafka) => checkFlow(flowManifest({ kafka }))],
];

const CHART_VALUES = parse(readFileSync(packagePath('charts/mullion/values.yaml'), 'utf8'));

/** The chart shares some names with the specs, such as `worker` and `adapter`. */
function isChartValues(value: object) {
  return Object.entries(value).every(
    ([name, part]) =>
      isObject(CHART_VALUES[name]) && Object.keys(part ?? {}).every((field) => field in CHART_VALUES[name]),
  );
}

/** A part of a spec may leave fields out, but those that it shows must be right for some place where it fits. */
function fragmentFaults(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(fragmentFaults);
  if (!isObject(value) || 'kind' in value || isChartValues(value)) return [];
  if (Object.keys(value).join() === 'spec') return fragmentFaults(value.spec);
  const readings = PLACES.filter(([schema]) => Object.keys(value).every((name) => name in schema.properties)).map(
    ([, check]) => {
      const checked = check(value);
      const problems: Problem[] = Array.isArray(checked) ? checked : [];
      return problems.filter(({ message }) => /^(Unknown field|It must|It may)/.test(message)).map(formatProblem);
    },
  );
  return readings.some((faults) => faults.length === 0) ? [] : readings.flat();
}

function anchors(page: string) {
  const seen = new Map<string, number>();
  return [...page.replace(FENCE, '').matchAll(/^#+ (.*)$/gm)].map(([, title]) => {
    const anchor = title!
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-');
    const earlier = seen.get(anchor) ?? 0;
    seen.set(anchor, earlier + 1);
    return earlier === 0 ? anchor : `${anchor}-${earlier}`;
  });
}

function leadsSomewhere(page: string, link: string) {
  const [file, anchor] = link.split('#');
  const target = file ? join(dirname(page), decodeURI(file)) : page;
  if (!existsSync(target)) return false;
  return !anchor || !target.endsWith('.md') || anchors(readFileSync(target, 'utf8')).includes(anchor);
}

describe.each(pages)('$name', ({ path, name, text }) => {
  it('shows only valid manifests', async () => {
    for (const block of yamlBlocks(text)) {
      expect(await manifestFaults(name, block)).toEqual([]);
      expect(parseAllDocuments(block).flatMap((document) => fragmentFaults(document.toJS()))).toEqual([]);
    }
  });

  it('has no relative link that leads nowhere', () => {
    const prose = text.replace(FENCE, '').replace(/`[^`\n]*`/g, '');
    const links = [...prose.matchAll(/\]\(([^)\s]+)|(?:src|href)="([^"]+)"/g)].map((match) => match[1] ?? match[2]!);
    expect(links.filter((link) => !/^\w+:/.test(link) && !leadsSomewhere(path, link))).toEqual([]);
  });
});

it('every example flow is valid for a cluster, with no warning', async () => {
  const flows = await under('examples', /^flow\.yaml$/);
  expect(flows.length).toBeGreaterThanOrEqual(12);
  for (const path of flows) expect(await manifestFaults(path, readFileSync(path, 'utf8'))).toEqual([]);
});

it('a wrong field in a part of a spec is caught', () => {
  const [block] = yamlBlocks('Text.\n\n```yaml\nwindow: {tumbling: {sise: 1m}}\n```\n');
  expect(fragmentFaults(parseAllDocuments(block!)[0]!.toJS())).toEqual([
    expect.stringContaining('Did you mean "size"?'),
  ]);
});
