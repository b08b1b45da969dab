import { describe, expect, it } from 'vitest';
import {
  createPlugin,
  createToolIntercept,
  DebugContextEngine,
  ForkEngine,
  ReplayProvider,
} from '../../plugin/index.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { recordTurn, userMessage } from '../support/turns.ts';

const config = { sourceRunId: 'r1', sourceCheckpointId: 'ckp-1' };
const output = (text) => ({ content: text, finishReason: 'stop', usage: { input: 1 } });

describe('ReplayProvider', () => {
  it('gives each fork the outputs from its checkpoint on, in call order', () => {
    const provider = new ReplayProvider();
    provider.storeCapture('r1', 'ckp-3', 2, output('third'));
    provider.storeCapture('r1', 'ckp-1', 0, output('first'));
    provider.storeCapture('r1', 'ckp-2', 1, output('second'));
    provider.enableReplayMode('early', 'r1', 'ckp-1');
    provider.enableReplayMode('late', 'r1', 'ckp-2');

    const next = (fork) => provider.getNextCapturedOutput(fork);
    expect([next('late'), next('early'), next('late'), next('late')]).toEqual([
      output('second'),
      output('first'),
      output('third'),
      undefined,
    ]);
    expect([provider.isReplayMode('late'), provider.isReplayMode('other'), next('other')]).toEqual([
      true,
      false,
      undefined,
    ]);
  });

  it("frees a source's outputs with its last fork", () => {
    const provider = new ReplayProvider();
    provider.storeCapture('r1', 'ckp-1', 0, output('first'));
    provider.enableReplayMode('a', 'r1', 'ckp-1');
    provider.disableReplayMode('a');
    provider.enableReplayMode('b', 'r1', 'ckp-1');
    expect(provider.getNextCapturedOutput('b')).toBeUndefined();
  });
});

describe('DebugContextEngine', () => {
  it('gives a fork its historic messages and the debug block, and any other run its own messages', () => {
    const engine = new DebugContextEngine();
    const [historic, current] = [[userMessage('then')], [userMessage('now')]];
    engine.registerFork('f', historic, { ...config, promptVersion: 'v2', toolPolicyMap: { a: 'forbid_replay' } });

    expect(engine.assemble('f', current)).toEqual({
      messages: historic,
      systemPromptAddition:
        '[DEBUG REPLAY CONTEXT]\nsourceRunId: r1\nsourceCheckpointId: ckp-1\nmode: fork\npromptVersion: v2\ntoolPolicies: {"a":"forbid_replay"}',
    });
    engine.deregisterFork('f');
    expect(engine.assemble('f', current)).toStrictEqual({ messages: current });
  });
});

describe('the tool intercept', () => {
  it('answers as each policy says, and a named policy beats "*"', async () => {
    const intercept = createToolIntercept();
    const toolPolicyMap = { run: 're_execute', reuse: 'reuse_result', mock: 'mock_result', '*': 'forbid_replay' };
    intercept.registerFork('f', { ...config, toolPolicyMap, mockResults: { mock: { n: 1 } } }, [
      { toolName: 'reuse', args: {}, result: 'old' },
    ]);

    expect(await intercept.check('f', '1', 'run', {})).toBeUndefined();
    expect(await intercept.check('f', '2', 'reuse', {})).toStrictEqual({ intercepted: true, result: 'old' });
    expect(await intercept.check('f', '3', 'mock', {})).toStrictEqual({ intercepted: true, result: { n: 1 } });
    expect(await intercept.check('f', '4', 'constructor', {})).toStrictEqual({
      intercepted: true,
      error: expect.stringContaining('forbidden'),
    });
    expect(await intercept.check('not a fork', '5', 'mock', {})).toBeUndefined();
  });

  it('matches by name, canonical arguments and occurrence, and a miss is an error', async () => {
    const intercept = createToolIntercept();
    const ledger = ['one', 'two'].map((result) => ({ toolName: 't', args: { a: 1, b: 2 }, result }));
    intercept.registerFork('f', { ...config, toolPolicyMap: { t: 'reuse_result' } }, ledger);

    const answers = [];
    for (const id of ['x', 'y', 'z']) answers.push(await intercept.check('f', id, 't', { b: 2, a: 1 }));
    expect(answers.map((answer) => answer.result ?? answer.error)).toEqual([
      'one',
      'two',
      expect.stringContaining('have all been used'),
    ]);
  });
});

describe('ForkEngine', () => {
  it('opens a fork as a run with a session, and closes both', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'r1' });
    const engine = new ForkEngine(store);
    const forkConfig = { ...config, sourceCheckpointId: (await store.getCheckpoints('r1'))[1].checkpointId };

    const run = await engine.prepareFork(forkConfig);
    expect(run).toMatchObject({ mode: 'fork', parentRunId: 'r1', status: 'running' });
    expect(engine.getForkSession(run.runId)).toEqual({ forkRun: run, config: forkConfig });
    engine.completeFork(run.runId);
    expect(engine.getForkSession(run.runId)).toBeUndefined();
    expect((await store.getRun(run.runId)).status).toBe('completed');
    await expect(engine.prepareFork(config)).rejects.toThrow('there is no checkpoint "ckp-1"');
  });
});

describe('CheckpointStore', () => {
  it('keeps run.json to metadata, and refuses what it would otherwise lose', async () => {
    const { store } = await scratchStore();
    const run = { runId: 'r1', mode: 'live', status: 'running', startedAt: 1 };
    await store.saveRun({ ...run, parentRunId: null, checkpoints: [], toolLedger: [] });

    expect(await store.getRun('r1')).toStrictEqual(run);
    await expect(store.saveRun({ ...run, checkpoints: [{}] })).rejects.toThrow('appendCheckpoint');
    await expect(
      store.appendCheckpoint({ runId: 'r1', checkpointId: 'ckp-1', boundary: 'agent_end', context: { foo: 1 } }),
    ).rejects.toThrow(/^context/);
  });
});

describe('createPlugin', () => {
  it('records events that come before it is ready', async () => {
    const plugin = createPlugin({ port: 0, storeDir: scratchDir() });
    recordTurn(plugin.hooks, { runId: 'early' });
    await plugin._ready;

    expect(plugin).toMatchObject({ name: 'openclaw-debug-toolkit', version: '0.3.0' });
    expect((await plugin._store.getRun('early')).status).toBe('completed');
    await plugin.close();
  });

  it('names an option that is not valid', () => {
    expect(() => createPlugin({ port: 70000 })).toThrow(/^port: /);
    expect(() => createPlugin({ storDir: 'x' })).toThrow(/^storDir: /);
  });
});
