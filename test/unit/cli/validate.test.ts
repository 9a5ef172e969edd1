import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { flowManifest, storeManifest } from '../../support/flows.ts';
import { PATIENT, workspace } from './mullion.ts';

const { file, mullion } = workspace();

describe.concurrent('mullion validate', PATIENT, () => {
  it('names each valid flow and store, from files and standard input', async () => {
    expect(await mullion(['validate', file(flowManifest()), '-'], stringify(storeManifest({ kafka: {} })))).toEqual({
      code: 0,
      stdout: 'WindowStore test is valid\nAggregationFlow test is valid\n',
      stderr: '',
    });
  });

  it("gives every file's faults at once, pointing into expressions and explaining lost quotes", async () => {
    const yaml = stringify(flowManifest({ steps: [{ filter: 'event.a > evnt.b', key: 'KEY' }] }));
    const files = [file(yaml.replace('KEY', '"all"')), 'missing.yaml', file(flowManifest({ replicas: -1 }))];
    const { code, stdout, stderr } = await mullion(['validate', ...files]);
    const line = yaml.split('\n').findIndex((text) => text.includes('filter')) + 1;
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(
      new RegExp(`${files[0]}:${line}:25: error: spec.steps\\[0\\].filter: .*did you mean "event"`, 'i'),
    );
    expect(stderr).toContain(`For the text, write '"all"'.`);
    expect(stderr).toContain('missing.yaml: error: There is no such file');
    expect(stderr).toContain('spec.replicas: It must be at least 0.');
  });

  it('refuses a global window that would never report, which run accepts', async () => {
    const global = file(
      flowManifest({
        source: { time: { from: 'event.t' } },
        steps: [{ window: { global: {} }, aggregates: { events: 'count()' } }],
      }),
    );
    expect(await mullion(['validate', global])).toMatchObject({ code: 2, stderr: expect.stringContaining('early') });
    expect(await mullion(['run', global, '--input', '-'], '{"t": "2024-01-01"}')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('"events":1'),
    });
  });

  it('warns of two flows with one flowId, and fails for that only with --strict', async () => {
    const twins = file([flowManifest({}, { name: 'a' }), flowManifest({ flowId: 'a' }, { name: 'b' })]);
    const stderr = expect.stringContaining('warning: spec.flowId: The flow "a" has the same flowId');
    expect(await mullion(['validate', twins])).toMatchObject({ code: 0, stderr });
    expect(await mullion(['validate', '--strict', twins])).toMatchObject({ code: 2, stderr });
  });

  it('does not pass files that hold nothing of ours', async () => {
    expect(await mullion(['validate', file({ kind: 'Service' })])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no AggregationFlow'),
    });
  });
});
