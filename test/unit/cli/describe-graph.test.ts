import { expect, test } from 'vitest';
import { describeManifests, descriptionText } from '../../../cli/description.ts';
import { statusText } from '../../../cli/inspect/status.ts';
import { mermaidOf } from '../../../cli/mermaid.ts';
import { makeFlow } from '../../support/flows.ts';
import { CUSTOMERS, PAYMENTS, PAYMENTS_GRAPH } from '../../support/payments.ts';
import { input, report, task } from '../../support/reports.ts';

const described = (spec) => descriptionText(describeManifests({ flows: [makeFlow(spec)], stores: [], snapshots: [] }));

test("describe says what each of a graph's stages reads and writes", () => {
  const text = described(PAYMENTS_GRAPH);
  expect(text).toMatch(/^ {2}1 .* no +customers +- +reads the source$/m);
  expect(text).toMatch(/^ {2}2 +8 +yes +stage 0, stage 1 +large +enriched$/m);
  expect(text).toMatch(/^ {2}3 +8 +yes +stage 2 +by-country +totals$/m);
});

test('describe lists the ACLs of a source on another cluster apart', () => {
  const sources = [PAYMENTS, { ...CUSTOMERS, kafka: { bootstrapServers: ['other:9092'] } }];
  const [own, other] = described({ ...PAYMENTS_GRAPH, sources }).split('ACLs on the cluster of the source customers');
  expect(own).toMatch(/Topic +Literal +paid +Read/);
  expect(own).not.toContain('people');
  expect(other).toMatch(/Topic +Literal +people +Read/);
});

test('describe -o mermaid draws sources, steps and sinks, and a table as one node', () => {
  const sources = [PAYMENTS, { ...CUSTOMERS, table: { version: 'event.v' } }];
  expect(mermaidOf([makeFlow({ ...PAYMENTS_GRAPH, sources })]).split(/\n */)).toEqual([
    'flowchart LR',
    'subgraph flow0["default/test"]',
    'flow0_source0(["source payments<br>from paid"])',
    'flow0_source1[("table customers<br>from people")]',
    'flow0_step1["step enriched<br>lookup<br>by event.customer"]',
    'flow0_step2["step totals<br>tumbling window<br>by event.by.country"]',
    'flow0_sink0[/"sink large"/]',
    'flow0_sink1[/"sink by-country"/]',
    'flow0_source0 --> flow0_step1',
    'flow0_source1 -. with .-> flow0_step1',
    'flow0_step1 --> flow0_step2',
    'flow0_step1 --> flow0_sink0',
    'flow0_step2 --> flow0_sink1',
    'end',
  ]);
});

test("a user's text stays text in Mermaid", () => {
  expect(mermaidOf([makeFlow({ steps: [{ name: 'end', key: '"]\n<b>`%%#1;😀"' }] })])).toContain(
    'flow0_step0["step end<br>by #34;#93; #60;b#62;#96;#37;#37;#35;1#59;#128512;#34;"]\n',
  );
});

test('status names each source, what each task waits for, and its warnings', () => {
  const tasks = [
    task({ inputs: [input({ source: 'payments', topic: 'paid' })] }),
    task({ stage: 1, inputs: [input({ source: 'customers', topic: 'people', loading: true, lag: 70 })] }),
    task({ stage: 2, inputs: [input({ topic: 'shuffle' })], awaitedTables: ['customers'], warnings: ['Look.'] }),
    task({ stage: 3, inputs: [], heldBy: { stage: 2, sources: ['payments'], owes: false } }),
  ];
  const workers = [{ pod: 'w', report: report({ tasks }) }];
  const text = statusText({ namespace: 'a', name: 'b', conditions: [], workers }, Date.now());
  expect(text).toMatch(/^2-0 .* customers \(loading\)\n3-0 .* payments$/m);
  expect(text).toMatch(/^payments +paid +0 +Active .*\ncustomers +people +0 +Loading +70 .*\n\n/m);
  expect(text).toContain('Warning from 2-0: Look.');
});
