import { expect, test } from 'vitest';
import { faultForCode } from '../../../kafka/faults.ts';

test.each([
  [2, 'CorruptBatch', true, 'damaged'],
  [12, 'KafkaFailed', undefined, 'offset.metadata.max.bytes'],
  [81, 'KafkaFailed', undefined, 'group.max.size'],
  [87, 'KafkaFailed', undefined, 'sink.key'],
])('error code %i is %s, and names its own cause', (code, reason, transient, words) => {
  const fault = faultForCode(code, { action: 'work', needs: 'Read' });
  expect([fault.reason, fault.details.transient]).toEqual([reason, transient]);
  expect(fault.message).toContain(words);
});
