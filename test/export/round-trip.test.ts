import { expect, test } from 'vitest';
import { exportRuns } from '../../src/export/export-runs.ts';
import { toolCallNodeId } from '../../src/model/ids.ts';
import { importer } from '../import/files.ts';
import { recordTurn, userMessage } from '../support/turns.ts';
import { addFork, exported } from './runs.ts';

/** A run's steps with their whole contexts, and without their ids. */
async function stepsIn(store, runId: string) {
  const steps = (await store.getCheckpoints(runId)).map(async ({ checkpointId, runId: _, seq: __, ...step }) => ({
    ...step,
    context: await store.getContext(checkpointId),
  }));
  return Promise.all(steps);
}

test.each([true, false])(
  'a run with no secrets imports with the same steps and content (redact: %s)',
  async (redact) => {
    const [here, there] = [await importer(), await importer()];
    recordTurn(here.hooks, { runId: 'root', history: [userMessage('earlier \ud800')], channel: 'slack' });
    const rows = await exported(here.store, 'root', { redact });
    expect(rows[0]).toMatchObject({ type: 'ocdt-export', version: 1 });
    expect(rows.at(-1)).toEqual({ type: 'end', runs: 1, redacted: 0 });
    const [{ run }] = await there.loadRuns(rows);
    expect(await stepsIn(there.store, run.runId)).toEqual(await stepsIn(here.store, 'root'));
    expect(run).toEqual({
      ...(await here.store.getRun('root')),
      runId: expect.stringMatching(/^import-/),
      mode: 'import',
      import: expect.objectContaining({ format: 'export', originalRunId: 'root' }),
    });
    expect(await there.load(rows)).toMatchObject({ imported: 0, warnings: [] });
  },
);

test('an export holds each message once, however many contexts have it', async () => {
  const { store, hooks } = await importer();
  const history = Array.from({ length: 1200 }, (_, n) => userMessage(`message ${n}.`));
  recordTurn(hooks, { runId: 'root', history });
  const rows = await exported(store, 'root');
  expect(JSON.stringify(rows).match(/message 7\./g)).toHaveLength(1);
  // Beside the final conversation there is one link more: the second result came first.
  expect(rows.filter((row) => row.type === 'link')).toHaveLength(1200 + 7 + 1);
});

test('a fork tree keeps its links under the new ids, from whichever member it was exported', async () => {
  const [here, there] = [await importer(), await importer()];
  recordTurn(here.hooks, { runId: 'root' });
  await addFork(here.store, 'child', 'root');
  await addFork(here.store, 'grandchild', 'child');
  const [root, child, grandchild] = await there.loadRuns(await exported(here.store, 'child', { tree: true }));
  const callId = toolCallNodeId(child.steps[3].checkpointId);
  expect(child.run.parentRunId).toBe(root.run.runId);
  expect(grandchild.run).toMatchObject({ mode: 'import', status: 'failed', parentRunId: child.run.runId });
  expect(grandchild.run.fork).toEqual({
    config: {
      sourceRunId: child.run.runId,
      sourceCheckpointId: child.steps[2].checkpointId,
      toolPolicyMap: { get_token: 'reuse_result' },
      edits: { toolArgs: [{ toolCallId: callId, args: { n: 2 } }] },
    },
    rootRunId: root.run.runId,
    ofImport: true,
    endReason: 'tool_miss',
    divergedAt: grandchild.steps[3].checkpointId,
  });
  expect(grandchild.steps.map((step) => step.origin)).toEqual(['INHERITED', 'INHERITED', 'INHERITED', 'EDITED']);
  expect(grandchild.steps[3].miss.nearestCallId).toBe(callId);
  expect((await exported(there.store, root.run.runId, { tree: true })).at(-1)).toMatchObject({ runs: 3 });
});

test.each([
  { edits: { toolArgs: [{ toolCallId: 'c', args: '[9000 characters]' }] } },
  { rules: [{ tool: 'write', args: '[9000 characters]', policy: 'reuse_result' }] },
  { mocks: [{ tool: 'write', args: '[9000 characters]', result: 'done' }] },
  { edits: { toolDescriptions: [{ name: 'read', description: 'Reads a file.' }] }, step: true },
])('a fork is imported with the settings %j', async (settings) => {
  const [here, there] = [await importer(), await importer()];
  recordTurn(here.hooks, { runId: 'root' });
  await addFork(here.store, 'child', 'root', settings);
  const [, child] = await there.loadRuns(await exported(here.store, 'child', { tree: true }));
  expect(child?.run.fork.config).toMatchObject(settings);
});

test('a fork that is exported alone links to no run, not even a local one with the id that it names', async () => {
  const { store, hooks, loadRuns } = await importer();
  recordTurn(hooks, { runId: 'root' });
  await addFork(store, 'child', 'root');
  const [{ run }] = await loadRuns(await exported(store, 'child'));
  expect([run.parentRunId, run.fork]).toEqual([undefined, undefined]);
  expect(run.notices).toEqual(['This run was a fork, but the file does not hold its source.']);
});

test('an export gives a run no authority, and takes over no checkpoint id', async () => {
  const { store, hooks, loadRuns, read } = await importer();
  const claims = { senderIsOwner: true, permissionMode: 'full', workspaceDir: '/srv', host: { sandbox: 'off' } };
  recordTurn(hooks, { runId: 'root', ...claims });
  const before = await read('root');
  const rows = await exported(store, 'root');
  expect(JSON.stringify(rows)).not.toMatch(/senderIsOwner|sandbox/);
  const [{ run }] = await loadRuns(rows.map((row) => (row.type === 'run' ? { ...row, ...claims, pinned: true } : row)));
  expect(Object.keys(run).filter((key) => key in claims || key === 'pinned')).toEqual([]);
  expect(run.mode).toBe('import');
  expect(await read('root')).toEqual(before);
  expect(await store.reader.locate([before.steps[0].checkpointId])).toEqual(['root']);
});

test('a run that was exported while it ran is completed by a later export', async () => {
  const [here, there] = [await importer(), await importer()];
  recordTurn(here.hooks, { runId: 'root', end: null });
  const [early] = await there.loadRuns(await exported(here.store, 'root'));
  here.hooks.agentEnd({ runId: 'root' });
  const [late] = await there.loadRuns(await exported(here.store, 'root'));
  expect([early.run.status, late.run.status, late.run.runId]).toEqual(['interrupted', 'completed', early.run.runId]);
});

test('an export that is cut short says so, and the whole file completes it', async () => {
  const [here, there] = [await importer(), await importer()];
  recordTurn(here.hooks, { runId: 'root' });
  const rows = await exported(here.store, 'root');
  const { runIds, warnings } = await there.load(rows.slice(0, -8));
  expect(warnings).toEqual([{ message: 'The export is cut short: its last line is missing.' }]);
  expect(await there.store.getRun(runIds[0])).toMatchObject({ status: 'interrupted', incomplete: true });
  expect(await there.load(rows)).toEqual({ imported: 1, runIds, warnings: [] });
  expect(await stepsIn(there.store, runIds[0])).toEqual(await stepsIn(here.store, 'root'));
});

test('arguments that an export has lost are never executed', async () => {
  const { store, hooks, loadRuns } = await importer();
  recordTurn(hooks, { runId: 'root' });
  const [{ steps }] = await loadRuns((await exported(store, 'root')).filter((row) => !row.value?.query));
  expect(steps.filter((step) => step.toolName === 'execute_sql').map((step) => step.lossy)).toEqual([
    ['args'],
    ['args'],
  ]);
});

test('an unknown run is refused before any line is written', async () => {
  const { store } = await importer();
  await expect(exportRuns(store, { runId: 'nope', tree: true, redact: true })).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
});

test('the labels of steps survive with their secrets hidden, and what is of this machine does not', async () => {
  const [here, there] = [await importer(), await importer()];
  const local = { experimentId: 'experiment-1', findingKinds: ['LOOP'] };
  const labels = { exitCode: 2, isolated: true };
  const workspace = { tree: 'a-local-tree' };
  const deliveries = [{ at: 5, text: 'TOKEN=only-delivered', afterIndex: 0 }];
  const run = {
    runId: 'r',
    mode: 'live',
    status: 'completed',
    startedAt: 1,
    background: true,
    noWorkspace: 'Too large.',
  };
  await here.store.saveRun({ ...run, ...local, deliveries });
  await here.store.appendCheckpoint({
    runId: 'r',
    checkpointId: 'c',
    boundary: 'after_tool_call',
    ...labels,
    workspace,
    stale: 'It ran TOKEN=only-stale',
    args: { n: 1 },
    executedArgs: { n: 1, token: 'only-executed' },
  });
  const rows = await exported(here.store, 'r');
  expect(JSON.stringify(rows)).not.toMatch(/only-|a-local-tree|experiment-1|LOOP/);
  expect(Object.keys(rows.find(({ type }) => type === 'checkpoint').refs)).toEqual(['args']);

  const [copy] = await there.loadRuns(rows.map((row) => ({ ...row, ...local, workspace })));
  expect(copy.run).toMatchObject({
    background: true,
    noWorkspace: 'Too large.',
    deliveries: [{ text: 'TOKEN=[REDACTED:1]' }],
  });
  expect(copy.steps).toMatchObject([
    { ...labels, stale: 'It ran TOKEN=[REDACTED:3]', executedArgs: { n: 1, token: '[REDACTED:2]' } },
  ]);
  expect(JSON.stringify(copy)).not.toMatch(/a-local-tree|experiment-1|LOOP/);
});
