import { describe, expect, it } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { CAPTURED, EXECUTE, forkBench, REUSE } from '../support/forks.ts';
import { eventually } from '../support/service.ts';
import { assistantMessage } from '../support/turns.ts';

const AUTO = { modelOverride: { mode: 'auto' } };
const sql = (query: string) => ({ calls: [{ tool: 'execute_sql', args: { query } }] });
const hang = () => new Promise(() => {});
const textsOf = (request) => request.messages.map(textOf);

describe('a live fork', () => {
  it('gives the model what the source gave it, from each model call', async () => {
    const bench = await forkBench();
    for (const { index, checkpointId, boundary } of await bench.store.getCheckpoints('source')) {
      if (boundary !== 'before_model_call') continue;
      await bench.fork(index, { ...REUSE, debugContext: false });
      expect(bench.requests.at(-1)).toMatchObject(await bench.store.getContext(checkpointId));
    }
    expect(bench.requests).toHaveLength(3);
  });

  it('sends the debug block after the system prompt, and stores it apart', async () => {
    const bench = await forkBench();
    const { run, diff } = await bench.fork(11, { ...REUSE, modelOverride: { mode: 'live', ref: 'other' } });

    expect(bench.requests[0].systemPrompt).toBe(`You are an analyst.\n\n${run.fork.systemPromptAddition}`);
    expect(run).toMatchObject({
      model: 'other',
      reply: { preview: 'Live answer.' },
      totals: { spent: { total: 115 } },
    });
    expect(diff.systemPrompt.changed).toBe(false);
  });

  it('reuses a recorded result for a new call with the same arguments', async () => {
    const bench = await forkBench({ script: [sql('select sum(total) from orders')] });
    await bench.fork(1, REUSE);
    expect(bench.requests[1].messages.at(-1)).toMatchObject({
      toolCallId: 'live1c0',
      content: [{ text: '[{"sum":0}]' }],
    });
  });

  it.each([
    ['error', 'completed', 'FORBIDDEN', 0],
    ['stop', 'aborted', 'FORBIDDEN', 0],
    ['execute', 'completed', 'LIVE', 1],
  ])('reports a miss with the nearest call, under onMiss: %s', async (onMiss, status, origin, executions) => {
    const bench = await forkBench({ script: [sql('select 1')] });
    const { run, resultOf } = await bench.fork(1, { ...REUSE, onMiss });

    expect([run.status, resultOf('execute_sql').origin, bench.executed.length]).toEqual([status, origin, executions]);
    const { miss } = resultOf('execute_sql');
    expect(miss.difference).toContain('$.query');
    expect(
      (
        await bench.graphql('query($id: ID!) { node(id: $id) { ... on ToolCall { name run { id } } } }', {
          id: miss.nearestCallId,
        })
      ).node,
    ).toEqual({ name: 'execute_sql', run: { id: 'source' } });
  });

  it("fails with the provider's error", async () => {
    const bench = await forkBench({ script: [() => Promise.reject(new Error('401 bad key'))] });
    expect((await bench.fork(1, REUSE)).run).toMatchObject({
      status: 'failed',
      error: '401 bad key',
      fork: { endReason: 'model_error' },
    });
  });
});

describe('an auto fork', () => {
  it('calls no model while nothing differs', async () => {
    const bench = await forkBench();
    expect((await bench.fork(0, { ...AUTO, ...REUSE })).diff.identical).toBe(true);
    expect(bench.requests).toEqual([]);
  });

  it('goes live at the first call after a mocked result', async () => {
    const bench = await forkBench();
    const { run } = await bench.fork(0, {
      ...AUTO,
      toolPolicyMap: { execute_sql: 'mock_result', '*': 'reuse_result' },
      mockResults: { execute_sql: '42' },
    });
    expect(bench.requests.map(textsOf)).toEqual([['Report the revenue', 'Looking it up.', '42', 'Q3 was busy.']]);
    expect(run.reply.preview).toBe('Live answer.');
  });
});

describe('edits at the fork point', () => {
  it('replace a message of the history, and the prompt', async () => {
    const bench = await forkBench({ turn: { history: [{ role: 'user', content: 'old' }] } });
    const messages = [
      { index: 0, text: 'new' },
      { index: 1, text: 'Report the costs' },
    ];
    const { run, checkpoints } = await bench.fork(1, { ...AUTO, ...REUSE, edits: { messages } });

    expect(textsOf(bench.requests[0])).toEqual(['new', 'Report the costs']);
    expect([checkpoints[1].origin, run.prompt.preview]).toEqual(['EDITED', 'Report the costs']);
  });

  it('replace a result that stands, in a way that a fork of the fork keeps', async () => {
    const bench = await forkBench();
    const edits = { toolResults: [{ toolCallId: 's0c1', result: 'Q3 was quiet.' }] };
    const first = await bench.fork(5, { ...CAPTURED, ...REUSE, edits });
    expect([first.resultOf('read_notes').origin, first.diff.toolCallDiffs.length]).toEqual(['EDITED', 1]);

    const second = await bench.fork(11, REUSE, first.run.runId);
    expect(textsOf(bench.requests[0]).slice(2, 4)).toEqual(['[{"sum":0}]', 'Q3 was quiet.']);
    expect(second.run.fork.rootRunId).toBe('source');
  });

  it("change a pending call's arguments, behind Tool Search too", async () => {
    const bench = await forkBench();
    const args = { text: 'Revenue was 9' };
    const { checkpoints } = await bench.fork(9, {
      ...AUTO,
      ...EXECUTE,
      edits: { toolArgs: [{ toolCallId: 's1c0', args }] },
    });

    expect(bench.executed).toMatchObject([{ toolName: 'save_report', args }]);
    expect(bench.requests[0].messages.at(-2).content[0].arguments).toEqual({ id: 'save_report', args });
    expect(checkpoints[9]).toMatchObject({ origin: 'EDITED', args });
  });

  it('add a user message at the end of the run, or after the pending results', async () => {
    const bench = await forkBench();
    const edits = { userMessage: 'Are you sure?' };
    await bench.fork(-1, { ...REUSE, edits });
    await bench.fork(2, { ...REUSE, edits });
    expect(bench.requests.map((request) => textsOf(request).slice(-2))).toEqual([
      ['Revenue was 0.', 'Are you sure?'],
      ['Q3 was busy.', 'Are you sure?'],
    ]);
  });

  it.each([
    [{ source: 'given', text: 'Be brief.' }, 'Be brief.'],
    [{ source: 'current' }, "Today's prompt."],
  ])('set the system prompt to %o', async (systemPrompt, sent) => {
    const bench = await forkBench();
    const { diff } = await bench.fork(2, { ...AUTO, ...REUSE, debugContext: false, edits: { systemPrompt } });
    expect([bench.requests[0].systemPrompt, diff.systemPrompt.changed]).toEqual([sent, true]);
  });

  it.each([
    [{ messages: [{ index: 9, text: 'x' }] }, 'edits.messages.0.index'],
    [{ messages: [{ index: 0, text: ' ' }] }, 'edits.messages.0.text'],
    [{ toolResults: [{ toolCallId: 's0c0', result: 'x' }] }, 'edits.toolResults.0.toolCallId'],
    [{ toolArgs: [{ toolCallId: 's0c1', args: {} }] }, 'edits.toolArgs.0.toolCallId'],
    [{ systemPrompt: { source: 'given' } }, 'edits.systemPrompt.text'],
  ])('refuse %j, and create nothing', async (edits, field) => {
    const bench = await forkBench();
    expect(await bench.start(5, { ...REUSE, edits })).toMatchObject({ status: 400, body: { error: { field } } });
    expect(await bench.store.listRuns()).toHaveLength(1);
  });
});

describe('a fork always ends', () => {
  it('at maxSteps, and at 50 live calls by default', async () => {
    const bench = await forkBench({ script: Array(60).fill(sql('again')) });
    expect((await bench.fork(1, { ...REUSE, maxSteps: 2 })).run).toMatchObject({
      status: 'aborted',
      fork: { endReason: 'max_steps' },
    });
    expect(bench.requests).toHaveLength(2);
    await bench.fork(1, REUSE);
    expect(bench.requests).toHaveLength(52);
  });

  it('at its time limit, though the host hangs', async () => {
    const { run } = await (await forkBench({ script: [hang] })).fork(1, { ...REUSE, timeoutMs: 50 });
    expect(run).toMatchObject({ status: 'aborted', fork: { endReason: 'time_limit' } });
  });

  it('when cancelled, which makes room for the next', async () => {
    const bench = await forkBench({ script: [hang], maxConcurrentForks: 1 });
    const { runId } = (await bench.start(1, REUSE)).body;
    await eventually(() => expect(bench.requests).toHaveLength(1));
    expect((await bench.start(1, REUSE)).status).toBe(429);

    const cancel =
      'mutation($runId: ID!) { cancelFork(input: { runId: $runId }) { run { status fork { endReason } } userErrors { code } } }';
    expect((await bench.graphql(cancel, { runId }, bench.signed)).cancelFork.run).toEqual({
      status: 'ABORTED',
      fork: { endReason: 'CANCELLED' },
    });
    expect(bench.requests[0].signal.aborted).toBe(true);
    expect((await bench.graphql(cancel, { runId }, bench.signed)).cancelFork.userErrors).toEqual([
      { code: 'CONFLICT' },
    ]);
    expect((await bench.start(1, REUSE)).status).toBe(201);
  });

  it('when the service stops', async () => {
    const first = await forkBench({ script: [hang] });
    const { runId } = (await first.start(1, REUSE)).body;
    await first.plugin.close();
    const { store } = await forkBench({ storeDir: first.storeDir, record: () => {} });
    expect(await store.getRun(runId)).toMatchObject({ status: 'interrupted', fork: { endReason: 'shutdown' } });
  });
});

describe('a fork of an import', () => {
  async function imported() {
    const bench = await forkBench({ turn: { senderIsOwner: true, agentId: 'admin' } });
    const file = await (await fetch(`${bench.url}/runs/source/export`)).text();
    return { ...bench, id: (await bench.post('/import', file)).body.runIds[0] };
  }

  it("needs a local agent for any effect, and gets none of the file's authority", async () => {
    const bench = await imported();
    expect((await bench.start(1, { ...CAPTURED, ...EXECUTE }, bench.id)).body.error.field).toBe('agentId');
    await bench.fork(9, { ...EXECUTE, agentId: 'guest' }, bench.id);

    expect(bench.executed[0].subject).toMatchObject({
      imported: true,
      facts: { agentId: 'guest', senderIsOwner: false },
    });
    expect(bench.requests[0].tools).toEqual([{ name: 'local_tool' }]);
  });

  it('never executes a truncated call that the file shows only in the output', async () => {
    const bench = await forkBench({ record: () => {} });
    const output = assistantMessage({ calls: [{ tool: 'exec', args: { command: 'rm -r /tmp/a...<truncated>' } }] });
    await bench.store.saveRun({ runId: 'source', mode: 'import', status: 'interrupted', startedAt: 1 });
    await bench.store.appendCheckpoint({
      runId: 'source',
      checkpointId: 'ckp-1',
      boundary: 'after_model_call',
      output,
    });

    expect([(await bench.start(0, { ...CAPTURED, ...EXECUTE, agentId: 'main' })).status, bench.executed]).toEqual([
      422,
      [],
    ]);
  });

  it('never executes arguments that were truncated', async () => {
    const bench = await forkBench({ record: () => {} });
    await bench.store.saveRun({ runId: 'source', mode: 'import', status: 'completed', startedAt: 1 });
    await bench.store.appendCheckpoint({
      runId: 'source',
      checkpointId: 'ckp-1',
      boundary: 'before_tool_call',
      toolCallId: 'c',
      toolName: 'exec',
      args: { command: 'rm -r /tmp/…' },
      lossy: ['args'],
    });

    const { status, body } = await bench.start(0, { ...CAPTURED, ...EXECUTE, agentId: 'main' });
    expect([status, body.error.message, bench.executed]).toEqual([422, expect.stringContaining('truncated'), []]);
  });
});
