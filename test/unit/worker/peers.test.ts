import { expect, it } from 'vitest';
import { Peers } from '../../../worker/group/peers.ts';

it("posts its note again when a former owner's lands after it", async () => {
  let stored = [];
  const broker = { fetch: async () => stored, commit: async (offsets) => void (stored = offsets) };
  const [owner, former] = [new Peers(broker, () => {}), new Peers(broker, () => {})];
  const posting = (note) => ({
    topic: 'in',
    partition: 0,
    offset: 5,
    note: { installation: 'here', watermark: null, ...note },
  });
  owner.post(posting({ backlog: false, doneAt: 'Latest' }));
  await owner.send();
  former.post(posting({ backlog: true }));
  await former.send();
  await owner.refresh();
  await owner.send();
  expect(await former.refresh()).toEqual([posting({ backlog: false, doneAt: 'Latest' })]);
});
