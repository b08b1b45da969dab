import { expect, onTestFinished, test, vi } from 'vitest';
import { createPlugin } from '../../plugin/create-plugin.ts';
import { stepsOf } from '../../src/model/steps.ts';
import { scratchDir } from '../support/scratch.ts';
import { answers, asks, call, fails, jsonl, says, TWO_TURNS, transcript, user } from './files.ts';

async function service() {
  const plugin = createPlugin({ port: 0, storeDir: scratchDir(), auth: 'none' });
  onTestFinished(() => plugin.close());
  await plugin._ready;
  const post = async (path, body) => (await fetch(plugin._server.url + path, { method: 'POST', body })).json();
  const fork = ({ runId, checkpointId }, policy) => {
    const config = { sourceRunId: runId, sourceCheckpointId: checkpointId, modelOverride: { mode: 'captured' } };
    return post('/fork', JSON.stringify({ ...config, toolPolicyMap: { '*': policy } }));
  };
  const load = async (items) => (await post('/import', jsonl(transcript(items)))).runIds.at(-1);
  return { store: plugin._store, load, fork };
}

const outline = (checkpoints) =>
  stepsOf(checkpoints).map(({ first, after }) => [first.toolName, first.refs?.args, after?.refs, after?.context]);

test.each([
  ['tool calls', TWO_TURNS],
  ['a retry', [user('q'), fails('503'), asks([call('a', 'read')]), answers('a', 'A'), says('ok')]],
  ['a failure', [user('q'), asks([call('a', 'read')]), answers('a', 'A'), fails('401')]],
  ['an abort in mid-call', [user('q'), asks([call('a', 'read')], { stopReason: 'aborted' })]],
  [
    'a compaction',
    [user('q'), asks([call('a', 'read')]), answers('a', 'A'), { type: 'compaction', summary: 'Read A.' }, says('ok')],
  ],
])('a captured fork of an imported turn with %s repeats it, from any checkpoint', async (_, items) => {
  const { store, load, fork } = await service();
  const source = await store.getRun(await load(items));
  const checkpoints = await store.getCheckpoints(source.runId);
  for (const checkpoint of checkpoints.slice(0, -1)) {
    const { runId, error } = await fork(checkpoint, 'reuse_result');
    expect(error).toBeUndefined();
    await vi.waitFor(async () => expect((await store.getRun(runId)).status).toBe(source.status), { timeout: 10_000 });
    expect(outline(await store.getCheckpoints(runId))).toEqual(outline(checkpoints));
  }
});

test('a fork that would execute truncated arguments is refused', async () => {
  const { store, load, fork } = await service();
  const runId = await load([user('q'), asks([call('a', 'exec', { command: 'rm -r /tmp/x...<truncated>' })])]);
  const [start] = await store.getCheckpoints(runId);
  expect((await fork(start, 're_execute')).error.message).toContain('truncated or redacted');
});
