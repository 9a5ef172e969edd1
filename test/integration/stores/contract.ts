import { randomBytes } from 'node:crypto';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import type { Log } from '../../../system/log.ts';
import { type SecretReader, signIn } from '../../../api/secrets.ts';
import { openStoreAdmin, openTableStore } from '../../../stores/open.ts';
import { keepingWorkingSecrets } from '../../../worker/working-secrets.ts';
import { freePort } from '../../sandbox/index.ts';
import { secretRef, type Fields, type StoreServer } from '../../sandbox/stores/index.ts';
import { storeSpec } from '../../support/flows.ts';
import { connect, digest, fault, newTask, restore, row, stored, tableName, times } from './support.ts';

/**
 * What every table store promises. `fields` are laid over the server's own backend. `closedWindows` must be enough to
 * take the store through several of its batches, pages and purges.
 */
export function storeContract(server: () => StoreServer, { closedWindows = 25_000, fields = (): Fields => ({}) } = {}) {
  const shared = tableName();
  const open = (name = shared) => connect(server(), server().backend(name, fields()));

  beforeAll(async () => {
    const admin = (await openStoreAdmin(storeSpec(server().backend(shared, fields())), server().secretReader))!;
    await admin.provision().finally(() => admin.close());
  });

  describe('rows', () => {
    it('gives nothing for a task that never wrote, and takes an empty write', async () => {
      const { store } = await open();
      const task = newTask();
      await store.apply(task, []);
      await store.purge(task, 50);
      expect(await restore(store, task)).toEqual([]);
    });

    it('loads from the floor up to, but not including, the next id', async () => {
      const { store } = await open();
      const task = newTask();
      const rows = times(12, (index) => row(4090 + index, index));
      await store.apply(task, rows);
      expect(await restore(store, task, 4093, 4099)).toEqual(rows.slice(3, 9).map(stored));
      expect(await restore(store, task, 4093, 4093)).toEqual([]);
    });

    it('keeps the highest version when writes land late, twice, out of order or at once', async () => {
      const owners = [(await open()).store, (await open()).store];
      const { store: reader } = await open();
      const write = fc.record({
        owner: fc.nat(1),
        waits: fc.boolean(),
        rows: fc.uniqueArray(fc.tuple(fc.nat(5), fc.nat(4)), { selector: ([id]) => id, minLength: 1 }),
      });
      const rowAt = ([id, step]: [number, number]) => row(id, 10 * step + id, { closed: step === 4 });
      const property = fc.asyncProperty(fc.array(write, { minLength: 2, maxLength: 8 }), async (writes) => {
        const task = newTask();
        const pending = [];
        for (const { owner, waits, rows } of writes) {
          pending.push(owners[owner]!.apply(task, rows.map(rowAt)));
          if (waits) await Promise.all(pending);
        }
        await Promise.all(pending);
        const inOrder = writes
          .flatMap(({ rows }) => rows.map(rowAt))
          .sort((a, b) => a.id - b.id || a.version - b.version);
        const highest = new Map(inOrder.map((written) => [written.id, stored(written)]));
        expect(await restore(reader, task)).toEqual([...highest.values()]);
      });
      await fc.assert(property, { seed: 5, numRuns: 15 });
    });

    it('brings no window back when a paused old owner wakes before a purge, and again after it', async () => {
      const [{ store: old }, { store: owner }] = [await open(), await open()];
      const task = newTask();
      const floor = 8192;
      const stale = [row(1, 1), row(floor, 2), row(floor + 1, 3)];
      const current = [row(1, 10, { closed: true }), row(floor, 11), row(floor + 1, 12, { closed: true })];
      await old.apply(task, stale);
      await restore(owner, task, 0, floor + 2);
      await owner.apply(task, current);

      await old.apply(task, stale);
      expect(await restore(owner, task, 0, floor + 2)).toEqual(current.map(stored));

      await owner.purge(task, floor);
      expect(await restore(owner, task, 0, floor + 2)).toEqual(current.slice(1).map(stored));
      await old.apply(task, stale);
      await old.purge(task, 1);
      expect(await restore(owner, task, floor, floor + 2)).toEqual(current.slice(1).map(stored));

      await owner.purge(task, floor);
      expect(await restore((await open()).store, task, 0, floor + 2)).toEqual(current.slice(1).map(stored));
    });

    it('purges nothing at or above the floor, whoever wrote it', async () => {
      const task = newTask();
      const rows = [0, 4095, 4096, 4097, 4098].map((id) => row(id, id));
      await (await open()).store.apply(task, rows);
      const { store } = await open();
      await store.purge(task, 4097);
      expect(await restore(store, task, 4097, 5000)).toEqual(rows.slice(3).map(stored));
      expect(await restore(store, task, 0, 4096)).toEqual([]);
    });

    it(`restores the open windows after ${closedWindows} closed ones, before and after their purge`, async () => {
      const name = tableName();
      const { store, admin } = await open(name);
      await admin.provision();
      const task = newTask();
      // Half of them merely moved, and so have a null result: in Cassandra, a tombstone each.
      const closed = times(closedWindows, (id) => row(id, id, { closed: true, ...(id % 2 && { result: null }) }));
      const live = times(1000, (index) => row(closedWindows + index, closedWindows + index));
      const nextId = closedWindows + live.length;
      await store.apply(task, [...closed, ...live]);
      expect(digest(await restore(store, task, 0, nextId))).toBe(digest([...closed, ...live]));

      await store.purge(task, closedWindows);
      const { store: next } = await open(name);
      expect(digest(await restore(next, task, closedWindows, nextId))).toBe(digest(live));
      expect(await restore(next, task, 0, 4096)).toEqual([]);
    }, 600_000);

    it('takes any key, step, job, start and result', async () => {
      const { store } = await open();
      const task = { job: `${tableName()} '"; DROP TABLE x; -- \\ é😀`, task: 7 };
      const texts = ['a\0b', '😀', '\ud800', '\udc00', '\\u0000', `'"; --`, '', randomBytes(12_285).toString('base64')];
      const starts = [null, 0, -1, -8.64e15, 8.64e15, Date.UTC(9999, 11, 31), 1.5, 2 ** 53];
      const rows = texts.map((text, id) =>
        row(id, id, {
          key: JSON.stringify(text),
          step: `it's`,
          start: starts[id],
          result: JSON.stringify({ [text]: text }),
        }),
      );
      rows.push(
        row(20, 20, { kind: 'part', result: null }),
        row(21, 21, { kind: 'duplicate', start: null, result: null }),
      );
      await store.apply(task, rows);
      expect(await restore(store, task)).toEqual(rows.map(stored));
    });

    it('keeps entries of every size, and ids and versions beyond 32 bits', async () => {
      const { store } = await open();
      const task = newTask();
      const first = 2 ** 40 - 3;
      const sizes = [0, 1, 150, 255, 65_536, ...times(30, () => 600 << 10)];
      const rows = sizes.map((size, index) =>
        row(first + index, 2 ** 45 + 2 ** 31 + index, { entry: randomBytes(size) }),
      );
      await store.apply(task, rows);
      expect(digest(await restore(store, task, first, first + 100))).toBe(digest(rows));
    });

    it('stops loading when told to', async () => {
      const { store } = await open();
      const task = newTask();
      await store.apply(task, [row(0, 0)]);
      const pages = store.load(task, { floor: 0, nextId: 1 }, AbortSignal.abort(new Error('revoked')));
      await expect(pages[Symbol.asyncIterator]().next()).rejects.toThrow('revoked');
    });

    it("keeps flows and tasks apart in one table, and one flow's deletion leaves the others whole", async () => {
      const { store, admin } = await open();
      const { job } = newTask();
      const tasks = [job, `${job}1`, `${job}",1`].flatMap((name) => [1, 17].map((task) => ({ job: name, task })));
      const rowsOf = (index: number) => [row(0, index), row(5000, 10 + index), row(5001, 20 + index, { closed: true })];
      for (const [index, task] of tasks.entries()) await store.apply(task, rowsOf(index));

      await store.purge(tasks[2]!, 4096);
      await admin.dropJobs([job, 'never seen']);
      await admin.dropJobs([job]);

      const left = await Promise.all(tasks.map((task) => restore(store, task, 0, 5002)));
      const expected = [[], [], rowsOf(2).slice(1), rowsOf(3), rowsOf(4), rowsOf(5)];
      expect(left).toEqual(expected.map((rows) => rows.map(stored)));
      await store.apply(tasks[0]!, [row(5002, 100)]);
      expect(await restore(store, tasks[0]!, 0, 5003)).toEqual([stored(row(5002, 100))]);
    });
  });

  describe('provisioning', () => {
    it('names what is missing, makes it once, and drops only what it made and no flow uses', async () => {
      const name = tableName();
      const { store, admin } = await open(name);
      const task = newTask();
      const missing = new RegExp(`^SchemaMismatch: .*${name}.* is missing`, 'i');
      expect(await fault(admin.verify())).toMatch(missing);
      expect(await fault(store.apply(task, [row(0, 0)]))).toMatch(/^SchemaMismatch/);
      expect(await fault(restore(store, task))).toMatch(/^SchemaMismatch/);
      await admin.dropJobs([task.job]);

      const { created, schemaVersion } = await admin.provision();
      expect([created.join().toLowerCase(), schemaVersion]).toEqual([expect.stringContaining(name), 1]);
      expect(await admin.provision()).toEqual({ created: [], schemaVersion: 1 });
      await admin.destroy([]);
      await admin.destroy(created.map((object) => object.replace(/t_/i, 'other_')));
      expect(await admin.verify()).toEqual({ schemaVersion: 1 });

      await store.apply(task, [row(0, 0)]);
      expect(await fault(admin.destroy(created))).toMatch(/^InUse/);
      expect(await admin.verify()).toEqual({ schemaVersion: 1 });
      await store.apply(task, [row(0, 1, { closed: true })]);
      await admin.destroy(created);
      await admin.destroy(created);
      expect(await fault(admin.verify())).toMatch(missing);
    });

    it('works with a table whose name is a reserved word', async () => {
      const { store, admin } = await open(server().kind === 'adapter' ? 't_.select-' + tableName() : 'select');
      const task = newTask();
      const { created } = await admin.provision();
      await store.apply(task, [row(0, 0)]);
      expect(await restore(store, task)).toEqual([stored(row(0, 0))]);
      await admin.dropJobs([task.job]);
      await admin.destroy(created);
    });
  });

  describe('connecting', () => {
    it('says that the password is wrong without showing it, and picks up the mended Secret', async () => {
      const secrets: Record<string, string> = { password: 'hunter2', token: 'hunter2' };
      const { store } = await connect(server(), server().backend(shared, fields()), secrets);
      const problem = await fault(restore(store, newTask()));
      expect(problem).toMatch(/^StoreAuthenticationFailed/);
      expect(problem).not.toContain('hunter2');
      Object.assign(secrets, server().secrets);
      expect(await restore(store, newTask())).toEqual([]);
    });

    it('signs in with the last values that worked while a Secret holds wrong ones', async () => {
      const wrong: Record<string, string> = {};
      const warnings: string[] = [];
      const log = { warn: (message: string) => warnings.push(message) } as unknown as Log;
      const secrets = keepingWorkingSecrets(async (ref) => wrong[ref.key] ?? server().secretReader(ref), log);
      // A store keeps its connection. Two stores that count as one login stand for its connecting again.
      const login = {};
      const reader: SecretReader = Object.assign((ref) => secrets(ref), {
        signIn: (_, attempt) => signIn(secrets, login, attempt),
      });
      const load = async () => {
        const store = (await openTableStore(storeSpec(server().backend(shared, fields())), reader))!;
        return restore(store, newTask()).finally(() => store.close());
      };
      await load();
      Object.assign(wrong, { password: 'hunter2', token: 'hunter2' });
      expect(await load()).toEqual([]);
      expect(warnings).toHaveLength(1);
    });

    it('names a Secret that cannot be read', async () => {
      const field = server().kind === 'adapter' ? 'tokenSecretRef' : 'passwordSecretRef';
      const { admin } = await connect(server(), server().backend(shared, { [field]: secretRef('absent') }));
      expect(await fault(admin.verify())).toContain('The key "absent" of the Secret "store" cannot be read');
    });

    it('names the address that refuses connections', async () => {
      const port = await freePort();
      const address = `127.0.0.1:${port}`;
      const elsewhere = {
        postgres: { port },
        cassandra: { contactPoints: [address] },
        ignite: { endpoints: [address] },
        adapter: { endpoint: address },
      }[server().kind];
      const { admin } = await connect(server(), server().backend(shared, elsewhere));
      expect(await fault(admin.verify())).toMatch(
        new RegExp(`^StoreUnreachable: .* at ${address} refused the connection`),
      );
    });
  });
}

/** For a server that offers TLS with the certificate `secrets.ca`. */
export function tlsContract(server: () => StoreServer) {
  const name = tableName();
  const trusting = { caSecretRef: secretRef('ca') };
  const open = (tls: Fields) => connect(server(), server().backend(name, { tls }));

  describe('TLS', () => {
    it.each([
      ['its authority is trusted', trusting],
      ['its other name is expected', { ...trusting, serverName: 'store.test' }],
      ['verifying is turned off', { insecureSkipVerify: true }],
    ])('reaches the server when %s', async (_, tls) => {
      const { store, admin } = await open(tls);
      const task = newTask();
      await admin.provision();
      await store.apply(task, [row(0, 0)]);
      expect(await restore(store, task)).toEqual([stored(row(0, 0))]);
    });

    it('refuses an unknown authority by default', async () => {
      expect(await fault((await open({})).admin.verify())).toMatch(/^StoreTlsFailed: .*tls.caSecretRef/);
    });

    it('refuses a certificate for another name', async () => {
      const { admin } = await open({ ...trusting, serverName: 'other.test' });
      expect(await fault(admin.verify())).toMatch(/^StoreTlsFailed: .*tls.serverName/);
    });
  });
}
