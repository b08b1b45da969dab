import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { prune } from '../../src/store/retention.ts';
import { WorkspaceTracker } from '../../src/workspace/live/tracker.ts';
import { StoredSnapshots } from '../../src/workspace/snapshots/reader.ts';
import { scratchDir } from '../support/scratch.ts';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { openWorkspaces, shellWrites, startTurn, workspaceWith, writeFiles } from './support.ts';

/** For each checkpoint, the text of the file `a`, with a question mark where the snapshot is inexact. */
async function historyOfA({ store }, checkpoints) {
  const snapshots = new StoredSnapshots(store.files);
  const textAt = async ({ boundary, workspace }) => {
    const text = await snapshots.read(await snapshots.entry(workspace.tree, 'a'));
    return `${boundary} ${text}${workspace.inexact ? '?' : ''}`;
  };
  return Promise.all(checkpoints.map(textAt));
}

test('each checkpoint has the files of its moment, and one between two calls is inexact unless nothing changed', async () => {
  const service = await startService();
  const dir = workspaceWith({ a: '0' });
  const turn = await startTurn(service, 'run', dir);
  await turn.batch(shellWrites(dir, { a: '1' }));
  await turn.batch({ tool: 'read' }, shellWrites(dir, { a: '2' }), shellWrites(dir, { a: '3' }));

  expect(await historyOfA(service, await turn.end())).toEqual([
    ...['before_model_call 0', 'after_model_call 0', 'before_tool_call 0', 'after_tool_call 1'],
    ...['before_model_call 1', 'after_model_call 1', 'before_tool_call 1', 'before_tool_call 1', 'before_tool_call 1'],
    ...['after_tool_call 1', 'after_tool_call 2?', 'after_tool_call 3'],
    ...['before_model_call 3', 'after_model_call 3', 'agent_end 3'],
  ]);
});

test('a snapshot is inexact if the next call changed files before the scan saw them', async () => {
  const service = await startService();
  const dir = workspaceWith({ a: '0' });
  const turn = await startTurn(service, 'run', dir);
  for (const text of ['1', '2']) {
    turn.begin(shellWrites(dir, { a: text }))[0]();
    service.hooks.llmInput({ runId: 'run' });
  }
  const history = await historyOfA(service, await turn.end());
  expect(history.slice(2, 8)).toEqual([
    'before_tool_call 0',
    ...['after_tool_call 2?', 'before_model_call 2?', 'after_model_call 2?', 'before_tool_call 2?'],
    'after_tool_call 2',
  ]);
});

test('a run that is aborted during a call ends with what the call had written, though the service stops at once', async () => {
  const service = await startService();
  const dir = workspaceWith({ a: '0' });
  (await startTurn(service, 'run', dir)).begin({ tool: 'exec' });
  writeFiles(dir, { a: '1' });
  service.hooks.agentEnd({ runId: 'run', status: 'aborted' });
  await service.plugin.close();

  const reopened = await startService({ storeDir: service.storeDir });
  expect((await historyOfA(reopened, await reopened.store.getCheckpoints('run'))).at(-1)).toBe('agent_end 1');
});

test('a run that was interrupted during a call no longer counts as being at work', async () => {
  const service = await startService();
  const dir = workspaceWith({ a: '0' });
  (await startTurn(service, 'lost', dir)).begin({ tool: 'exec' });
  service.hooks.agentEnd({ runId: 'lost', status: 'interrupted' });
  const checkpoints = await (await startTurn(service, 'run', dir)).end();
  expect(await historyOfA(service, checkpoints)).toEqual(['before_model_call 0', 'after_model_call 0', 'agent_end 0']);
});

test('another run at work in the folder makes a snapshot inexact, but one that only waits does not', async () => {
  const service = await startService();
  const dir = workspaceWith({ a: '0', 'sub/': '' });
  const waiting = await startTurn(service, 'waiting', dir);
  waiting.begin({ tool: 'sessions_yield' });
  const turn = await startTurn(service, 'run', dir);
  await turn.batch(shellWrites(dir, { a: '1' }));
  const other = await startTurn(service, 'other', join(dir, 'sub'));
  await other.batch(shellWrites(dir, { 'sub/b': '' }));
  await turn.batch(shellWrites(dir, { a: '2' }));

  const checkpoints = await turn.end();
  expect((await historyOfA(service, checkpoints)).filter((line) => /tool|end/.test(line))).toEqual([
    ...['before_tool_call 0', 'after_tool_call 1', 'before_tool_call 1?', 'after_tool_call 2?', 'agent_end 2'],
  ]);
  expect(checkpoints[6].workspace.inexact).toBe('Another run was at work in the same folder.');
});

test.each([
  ['has too many files', { maxFiles: 2 }, /more than 2 files.*workspace\.maxFiles/],
  ['is too large', { maxSizeMb: 1 }, /larger than 1 MiB.*workspace\.maxSizeMb/],
  ['is not to be recorded', { record: false }, /workspace\.record is off/],
])(
  'a run whose workspace %s is recorded whole, says why it has no snapshot, and stores no file',
  async (_, workspace, why) => {
    const { hooks, store, storeDir } = await startService({ workspace });
    const half = Buffer.alloc(600_000);
    recordTurn(hooks, { runId: 'run', workspaceDir: workspaceWith({ a: half, b: half, c: '' }) });
    const checkpoints = await store.getCheckpoints('run');
    expect(checkpoints.map(({ workspace }) => workspace)).toEqual(Array(14).fill(undefined));
    expect(await store.getRun('run')).toMatchObject({ status: 'completed', noWorkspace: expect.stringMatching(why) });
    expect(readdirSync(join(storeDir, '.store'))).not.toContain('files.db');
  },
);

test("a home folder, the store and OpenClaw's state are never recorded, but a workspace in the state folder is", async () => {
  const root = workspaceWith({ 'home/a': '', 'state/credentials/key': '', 'state/workspace/a': '' });
  symlinkSync(join(root, 'home'), join(root, 'link'));
  vi.stubEnv('HOME', join(root, 'home'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { hooks, store, storeDir } = await startService({ host: { privatePaths: [join(root, 'state')] } });
  const reasonFor = async (workspaceDir) => {
    recordTurn(hooks, { runId: workspaceDir, workspaceDir });
    return (await store.listRuns()).find((run) => run.workspaceDir === workspaceDir).noWorkspace;
  };
  for (const dir of [root, join(root, 'home'), join(root, 'link')]) expect(await reasonFor(dir)).toMatch('home folder');
  for (const dir of ['state', 'state/credentials']) expect(await reasonFor(join(root, dir))).toMatch('own state');
  expect(await reasonFor('/')).toMatch('root folder');
  expect(await reasonFor(storeDir)).toMatch("debugger's store");
  expect(await reasonFor(join(root, 'missing'))).toMatch('not a folder that exists');
  expect(await reasonFor(join(root, 'state/workspace'))).toBeUndefined();
});

test('a scan that takes too long stops holding checkpoints back, and serves the later ones', async () => {
  const slow = Promise.withResolvers();
  const tracker = new WorkspaceTracker({ lease: () => ({ release() {} }), scan: () => slow.promise }, 10);
  const written = [];
  const run = tracker.track('run', { write: (write) => written.push(write) });
  run.setWorkspaceDir(scratchDir());
  const step = (boundary) => run.write({ runId: 'run', checkpoint: { boundary, createdAt: Date.now() } });

  step('before_model_call');
  expect(written).toEqual([]);
  await tracker.heldWrites();
  slow.resolve({ tree: 'late', newestChange: 0 });
  await sleep(1);
  step('after_model_call');
  expect(tracker.heldWrites()).toBeUndefined();
  expect(written.map(({ patch, checkpoint }) => patch?.noWorkspace ?? checkpoint.workspace)).toEqual([
    expect.stringMatching('took too long'),
    undefined,
    { tree: 'late' },
  ]);
});

const isOnDisk = (storeDir, text) =>
  readdirSync(join(storeDir, '.store'))
    .filter((name) => name.startsWith('files.db'))
    .some((name) => readFileSync(join(storeDir, '.store', name)).includes(text));

test('deleting a run frees the files that only it had, and the next scan stores them again', async () => {
  const service = await startService();
  const { store, storeDir } = service;
  const dir = workspaceWith({ a: 'only in the first', b: 'in both' });
  await sleep(50);
  await (await startTurn(service, 'first', dir)).end();
  await (await startTurn(service, 'second', writeFiles(dir, { a: 'later' }))).end();

  await store.upkeep.deleteRun('first');
  await eventually(() => expect(isOnDisk(storeDir, 'only in the first')).toBe(false));
  expect(isOnDisk(storeDir, 'in both')).toBe(true);
  await store.upkeep.deleteRun('second');
  await eventually(() => expect(isOnDisk(storeDir, 'in both')).toBe(false));

  const [{ workspace }] = await (await startTurn(service, 'third', dir)).end();
  const snapshots = new StoredSnapshots(store.files);
  expect(String(await snapshots.read(await snapshots.entry(workspace.tree, 'b')))).toBe('in both');
});

test("files count in the store's size, so retention deletes the oldest runs to fit", async () => {
  const service = await startService();
  const dir = workspaceWith();
  for (const runId of ['first', 'second', 'third']) {
    await (await startTurn(service, runId, writeFiles(dir, { a: randomBytes(3 * 1024 * 1024) }))).end();
  }
  const { runIds, freedBytes } = await prune(service.store, { maxSizeMb: 5 });
  expect(runIds).toEqual(['first', 'second']);
  expect(freedBytes).toBeGreaterThan(6 * 1024 * 1024);
  expect(service.store.files.bytes).toBeLessThan(4 * 1024 * 1024);
});

test("a copy, and then any run's checkpoint, keeps a deleted run's files; a run that vanished in a crash does not", async () => {
  const service = await startService();
  const dir = workspaceWith({ a: 'kept for the fork' });
  const [{ workspace }] = await (await startTurn(service, 'source', dir)).end();
  await service.plugin.close();
  const { storeDir } = service;
  const { workspaces, store, close } = await openWorkspaces({ storeDir });

  const copy = await workspaces.checkOut(workspace, { workspaceDir: dir });
  await store.upkeep.deleteRun('source');
  await store.saveRun({ runId: 'fork', mode: 'fork', status: 'completed', startedAt: 1 });
  await store.appendCheckpoint({ runId: 'fork', checkpointId: 'c', boundary: 'agent_end', workspace });
  await copy.remove();
  await store.files.runsDeleted([]);
  expect(isOnDisk(storeDir, 'kept for the fork')).toBe(true);

  await close();
  rmSync(join(storeDir, 'fork'), { recursive: true });
  await openWorkspaces({ storeDir });
  await eventually(() => expect(isOnDisk(storeDir, 'kept for the fork')).toBe(false));
});

test('with a damaged files.db, runs are still recorded, read and compared, and the cause is named', async () => {
  const first = await startService();
  const dir = workspaceWith({ a: '0' });
  const turn = await startTurn(first, 'old', dir);
  await turn.batch(shellWrites(dir, { a: '1' }));
  await turn.end();
  await first.plugin.close();
  writeFiles(first.storeDir, { '.store/files.db': 'not a database '.repeat(100) });

  const service = await startService({ storeDir: first.storeDir });
  expect(await (await startTurn(service, 'new', dir)).end()).toHaveLength(3);
  expect((await service.store.getRun('new')).noWorkspace).toMatch('could not be scanned');
  const query = `{ run(id: "old") { checkpoint(index: 0) { workspace { exact } }
    toolCalls { nodes { fileChangesExact } } diff(against: "new") { fileChangesExact } } }`;
  expect((await service.graphql(query)).run).toEqual({
    checkpoint: { workspace: null },
    toolCalls: { nodes: [{ fileChangesExact: null }] },
    diff: { fileChangesExact: null },
  });
  expect(service.logger.lines).toContainEqual(expect.stringContaining('files.db is damaged'));
});
