import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openRunStore } from '../../cli/settings/store.ts';
import { TRACE_VERSION } from '../../src/domain/events.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openBucket } from '../../src/runs/s3-bucket.ts';
import { createS3Store } from '../../src/runs/s3-store.ts';
import { blobName, openTrace } from '../../src/runs/trace.ts';
import { temporaryFolder } from '../support/folders.ts';
import { FINISHED, STARTED } from './events.ts';
import { hasSeaweed, startSeaweed } from './seaweed.ts';

const STAGE = { type: 'stage.started', stage: 'setup' };

/** `open` gives `{ store, tear }`, where `tear(runId)` leaves half a line at the end of a one-event trace. */
function storeContract(open) {
  let store;
  let tear;
  beforeAll(async () => {
    ({ store, tear } = await open());
  });

  test('events come back in order, and another writer goes on from them', async () => {
    const first = await openTrace(store, newRunId());
    await Promise.all([STARTED, ...Array(11).fill(STAGE)].map((body) => first.append(body)));
    const second = await openTrace(store, first.runId);
    expect(second.events).toEqual(first.events);
    expect(await second.append(STAGE, 'e2')).toMatchObject({ id: 'e13', parentId: 'e2' });
    expect(await store.read(first.runId)).toEqual(second.events);
  });

  test('an event added after the end is read too', async () => {
    const trace = await openTrace(store, newRunId());
    for (const body of [STARTED, FINISHED, STAGE]) {
      await trace.append(body);
      expect(await store.read(trace.runId)).toEqual(trace.events);
    }
  });

  test('notes keep their place among the steps, and move no step', async () => {
    const trace = await openTrace(store, newRunId());
    const [claimed, merged] = [{ type: 'run.claimed' }, { type: 'pull.changed', fate: 'merged' }];
    for (const body of [claimed, STARTED, claimed, claimed, FINISHED, merged]) await trace.append(body);
    expect((await store.read(trace.runId)).map(({ id }) => id)).toEqual(['n1', 'e1', 'n2', 'n3', 'e2', 'n4']);
    expect((await openTrace(store, trace.runId)).events.map(({ parentId }) => parentId)).toEqual([null, 'e1']);
  });

  test('a torn last line is ignored, and the next event is not joined to it', async () => {
    const { runId, append } = await openTrace(store, newRunId());
    await append(STARTED);
    await tear(runId);
    await (await openTrace(store, runId)).append(STAGE);
    expect((await store.read(runId)).map(({ id }) => id)).toEqual(['e1', 'e2']);
  });

  test('a newer format is refused with the remedy', async () => {
    const { runId, append } = await openTrace(store, newRunId());
    await append({ ...STARTED, version: TRACE_VERSION + 1 });
    await expect(store.read(runId)).rejects.toThrow(/Upgrade agent-fix/);
  });

  test.each([
    ['empty', ''],
    ['marked', '\uFEFFé\r\n\0🐛'],
    ['large', 'x'.repeat(2_000_000)],
  ])('a blob comes back exactly: %s', async (_, content) => {
    const trace = await openTrace(store, newRunId());
    expect(blobName(await trace.readBlob(await trace.saveBlob(content)))).toBe(blobName(content));
  });

  test('what is unknown is null, and a name cannot lead out of its run', async () => {
    expect(await store.read(newRunId())).toBeNull();
    expect(await store.read('../other')).toBeNull();
    expect(await store.readBlob(newRunId(), blobName('x'))).toBeNull();
    await expect(store.writeBlob(newRunId(), '../trace.jsonl', '')).rejects.toThrow(/Not a blob name/);
  });

  test('runs are listed newest first, and a removed one is gone with its blobs', async () => {
    const ids = ['2002', '2003', '2001'].map((year) => newRunId(new Date(year)));
    for (const id of ids) await (await openTrace(store, id)).append(STARTED);
    await store.writeBlob(ids[0], blobName('x'), 'x');
    expect((await store.list()).slice(-3)).toEqual([ids[1], ids[0], ids[2]]);
    await store.remove(ids[0]);
    expect((await store.list()).slice(-2)).toEqual([ids[1], ids[2]]);
    expect([await store.read(ids[0]), await store.readBlob(ids[0], blobName('x'))]).toEqual([null, null]);
  });
}

describe('the folder store', () => {
  storeContract(() => {
    const folder = temporaryFolder();
    return {
      store: createFolderStore(folder),
      tear: (runId) => appendFileSync(path.join(folder, runId, 'trace.jsonl'), '{"id":'),
    };
  });
});

if (!hasSeaweed) console.warn('Skipped the S3 store: SeaweedFS (`weed`) is not on PATH.');

describe.skipIf(!hasSeaweed)('the S3 store', () => {
  let seaweed;
  let settings;
  afterAll(() => seaweed?.stop());

  storeContract(async () => {
    seaweed = await startSeaweed(temporaryFolder());
    settings = await seaweed.createBucket();
    return {
      store: createS3Store(settings),
      tear: (runId) => openBucket(settings).put(`runs/${runId}/events/00000002`, '{"id":'),
    };
  });

  test('a listing goes past its first page, of keys and of folders', async () => {
    const bucket = openBucket(settings, 2);
    const folders = [...'abcde'].map((name) => `many/${name}/`);
    await Promise.all(folders.map((folder) => bucket.put(`${folder}key`, '')));
    expect(await bucket.list('many/')).toEqual(folders.map((folder) => `${folder}key`));
    expect(await bucket.list('many/', { folders: true })).toEqual(folders);
  });

  test('a wrong key or bucket is an error, not an empty store', async () => {
    await expect(createS3Store({ ...settings, secretAccessKey: 'wrong' }).list()).rejects.toThrow(
      /403 SignatureDoesNotMatch/,
    );
    await expect(createS3Store({ ...settings, url: `${settings.url}-absent` }).read(newRunId())).rejects.toThrow(
      /NoSuchBucket/,
    );
  });

  test("the server's address, or a folder's, is refused with the remedy", async () => {
    for (const url of [new URL(settings.url).origin, `${settings.url}/folder`]) {
      await expect(createS3Store({ ...settings, url }).list()).rejects.toThrow(/not the address of a bucket/);
    }
  });
});

test('a bucket without keys names the missing settings', () => {
  expect(() => openRunStore({ AGENT_FIX_S3_URL: 'http://127.0.0.1/runs' })).toThrow(/AWS_ACCESS_KEY_ID: Required/);
});
