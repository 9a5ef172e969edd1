import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { Manifests, readManifests } from '../../../api/manifests.ts';
import { secretReader } from '../../../api/secret-manifests.ts';
import { formatDiagnostic } from '../../../api/yaml-file.ts';

const FLOW = `apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata: {name: scores}
spec:
  kafka: {bootstrapServers: ["kafka:9092"]}
  source: {topics: [in], startFrom: 2024-01-01T00:00:00Z}
  sink: {topic: out}
  steps:
    - name: totals
      key: event.équipe
      window: {tumbling: {size: 1m}}
      aggregates: {total: count()}
`;
const OBJECT = parse(FLOW);
const SERVICE = 'apiVersion: v1\nkind: Service\nmetadata: {name: other}\n';

const folder = mkdtempSync(join(tmpdir(), 'mullion-manifests-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer) {
  const file = join(folder, 'flow.yaml');
  writeFileSync(file, content);
  return readManifests([file]);
}

function fromText(text: string) {
  const manifests = new Manifests();
  manifests.addText('f.yaml', text);
  return manifests;
}

const printed = ({ diagnostics }: Manifests) => diagnostics.map(formatDiagnostic);
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

describe('a manifest gives the same flow', () => {
  const fromServer = { uid: 'u', generation: 2, managedFields: [{ manager: 'kubectl' }], annotations: { a: '{}' } };
  const got = { ...OBJECT, metadata: { ...OBJECT.metadata, ...fromServer }, status: { observedGeneration: 2 } };

  it.each<[string, string | Buffer]>([
    ['among other kinds and empty documents', `---\n# only a comment\n---\n${SERVICE}---\n${FLOW}...\n---\n`],
    ['in a List, as kubectl get prints it', stringify({ apiVersion: 'v1', kind: 'List', items: [got] })],
    ['as JSON indented with tabs', JSON.stringify(OBJECT, null, '\t')],
    ['in a JSON array', JSON.stringify([OBJECT])],
    ['in a stream of JSON objects', `${JSON.stringify(parse(SERVICE), null, 2)}\n${JSON.stringify(OBJECT)}\n`],
    ['with anchors and a merge key', FLOW.replace('{tumbling: {size: 1m}}', '{<<: &w {tumbling: {size: 1m}}}')],
    ['with CRLF and a byte order mark', `\ufeff${FLOW.replaceAll('\n', '\r\n')}`],
    ['with CR alone', FLOW.replaceAll('\n', '\r')],
    ['in UTF-16', utf16(`\ufeff${FLOW}`)],
    ['in big-endian UTF-16', utf16(`\ufeff${FLOW}`).swap16()],
    ['in UTF-16 with no mark', utf16(FLOW)],
    ['with "no" for false, as kubectl reads it', `${FLOW}  suspend: no\n`],
  ])('%s', async (_, content) => {
    const manifests = await read(content);
    expect(printed(manifests)).toEqual([]);
    expect(manifests.flows.map(({ spec }) => spec)).toEqual([fromText(FLOW).flows[0]!.spec]);
  });
});

describe('a fault is named, with its line', () => {
  const withKey = (line: string) => FLOW.replace('key: event.équipe', line);

  it.each([
    [
      'a misspelt field in a second document',
      `${SERVICE}---\n${withKey('kee: a')}`,
      /^f.yaml:14:7: error: spec.steps\[0\].kee: .*"key"/,
    ],
    [
      'a missing field',
      FLOW.replace('{topic: out}', '{}'),
      /^f.yaml:7:3: error: spec.sink.topic: This field is required/,
    ],
    [
      'an expression cut at a comma',
      FLOW.replace('count()', 'maxBy(event.a, event.b)'),
      /^f.yaml:12:27: .*ends a value at a comma/,
    ],
    ['a leading "!"', withKey('filter: !event.test'), /^f.yaml:10:15: .*as a tag/],
    ['a conditional with no quotes', withKey('key: event.a ? 1 : 2'), /^f.yaml:10:.*single quotes/],
    ['an expression that starts with a string', withKey('filter: "a" == event.b'), /^f.yaml:10:.*single quotes/],
    [
      'a name that kubectl reads as false',
      FLOW.replace('total:', 'n:'),
      /^f.yaml:12:20: warning: kubectl reads the name n as false/,
    ],
    ['two manifests with no separator', FLOW + FLOW, /^f.yaml:13:1: .*"---"/],
    ['a no-break space', FLOW.replace('kind: ', 'kind:\u00a0'), /^f.yaml:2:1: .*no-break space/],
    ['a comment in JSON', `// exported\n${JSON.stringify(OBJECT, null, 2)}`, /^f.yaml:1:1: .*no comments/],
    ['text that is no manifest', 'Error from server', /^f.yaml:1:1: .*not a manifest/],
    ['a tab', FLOW.replace('  sink', '\tsink'), /^f.yaml:7:1: .*has a tab/],
    ['a Helm template', FLOW.replace('{topic: out}', '\n    topic: {{ .Values.topic }}'), /^f.yaml:8:.*helm template/],
    [
      'a misspelt kind',
      FLOW.replace('AggregationFlow', 'AggregateFlow'),
      /^f.yaml:2:1: .*Did you mean "AggregationFlow"/,
    ],
    ['another version', FLOW.replace('v1alpha1', 'v1'), /^f.yaml:1:1: .*must be mullion.dev\/v1alpha1/],
    ['an alias with no anchor', withKey('key: *team'), /^f.yaml:1:1: .*no anchor/],
    ['an alias of itself', withKey('key: &a [*a]'), /^f.yaml:1:1: .*without end/],
    [
      'a field of the second JSON object',
      `{"kind":\n"Other"}\n${JSON.stringify({ ...OBJECT, spek: 1 })}`,
      /^f.yaml:3:\d+: error: spek/,
    ],
  ])('for %s', (_, text, expected) => {
    expect(printed(fromText(text))).toEqual([expect.stringMatching(expected)]);
  });

  it('for a file that is not UTF-8', async () => {
    expect(printed(await read(Buffer.from(FLOW, 'latin1')))).toEqual([expect.stringContaining('Line 10 is not UTF-8')]);
  });

  it.each([
    ['key: event.a + oops', '10:22'],
    ["key: 'event.a + oops'", '10:23'],
    ['key: >-\n        event.a +\n        oops', '12:9'],
  ])('for a place within %j', (line, place) => {
    const manifests = fromText(withKey(line));
    manifests.report(manifests.flows[0]!, [{ path: ['spec', 'steps', 0, 'key'], column: 11, message: 'Unknown.' }]);
    expect(printed(manifests)).toEqual([
      `f.yaml:${place}: error: spec.steps[0].key: Unknown.\n    event.a + oops\n              ^`,
    ]);
  });
});

it('a folder stands for the manifests under it, each read once', async () => {
  const root = join(folder, 'tree');
  mkdirSync(join(root, 'deep'), { recursive: true });
  writeFileSync(join(root, 'deep', 'a.yml'), FLOW);
  writeFileSync(join(root, 'notes.txt'), ': not yaml :');
  const manifests = await readManifests([root, join(root, 'deep', 'a.yml')]);
  expect([manifests.flows.length, printed(manifests)]).toEqual([1, []]);
});

describe('a Secret in a file', () => {
  const secret = (fields: string, metadata = '') =>
    `apiVersion: v1\nkind: Secret\nmetadata: {name: login${metadata}}\n${fields}\n`;
  const readerInShop = (text: string) => secretReader(fromText(text).secretsIn('shop'), 'shop');

  it('gives data decoded, and stringData before it', async () => {
    const reader = readerInShop(secret('data: {user: YW5u, password: b2xk}\nstringData: {password: new}'));
    expect(await Promise.all(['user', 'password'].map((key) => reader({ name: 'login', key })))).toEqual([
      'ann',
      'new',
    ]);
    await expect(reader({ name: 'login', key: 'pasword' })).rejects.toThrow('Did you mean "password"?');
  });

  it('is not seen from another namespace', async () => {
    const reader = readerInShop(secret('stringData: {a: b}', ', namespace: bank'));
    await expect(reader({ name: 'login', key: 'a' })).rejects.toThrow('in none of the files');
  });

  it.each([
    'data:\n  a: hunter2!',
    'stringData:\n  a: !hunter2',
    'stringData:\n  a: *hunter2',
    'stringData:\n  a: |hunter2',
    'stringData:\n  a: "\\Uhunter2"',
    'stringData:\n  a: ]hunter2',
  ])('is refused without showing its value in %j', (fields) => {
    expect(printed(fromText(secret(fields)))).toEqual([expect.not.stringContaining('hunter')]);
  });
});
