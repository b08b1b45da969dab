import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';

describe('the recorder', () => {
  it('writes a checkpoint pair for every model call and every tool call', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'r1', senderId: 'ana' });

    const checkpoints = await store.getCheckpoints('r1');
    const model = ['before_model_call', 'after_model_call'];
    expect(checkpoints.map((checkpoint) => checkpoint.boundary)).toEqual([
      ...[
        'before_prompt_build',
        ...model,
        'before_tool_call',
        'before_tool_call',
        'after_tool_call',
        'after_tool_call',
      ],
      ...[...model, 'before_tool_call', 'after_tool_call', ...model, 'agent_end'],
    ]);
    expect(await store.getRun('r1')).toMatchObject({
      mode: 'live',
      status: 'completed',
      agentId: 'main',
      senderId: 'ana',
      model: 'local/scripted',
      prompt: { preview: 'Report the revenue' },
      reply: { preview: 'Revenue was 0.' },
      totals: { checkpoints: 14, modelCalls: 3, toolCalls: 3, usage: { input: 300, total: 345 } },
    });
    expect(checkpoints[0].runtimeContext).toEqual({ channel: 'test' });
    expect(checkpoints[5]).toMatchObject({ toolName: 'read_notes', args: { path: '/notes/q3.md' } });
  });

  it('puts results into the context in call order, whichever finished first', async () => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, { runId: 'r1' });
    const checkpoints = await store.getCheckpoints('r1');
    const textsAt = async (index) => (await store.getContext(checkpoints[index].checkpointId)).messages.map(textOf);

    expect(await textsAt(5)).toEqual(['Report the revenue', 'Looking it up.', 'Q3 was busy.']);
    expect(await textsAt(7)).toEqual(['Report the revenue', 'Looking it up.', '[{"sum":0}]', 'Q3 was busy.']);
  });

  it("previews what the user and the tool said, without the host's wrapping", async () => {
    const { store, hooks } = await scratchStore();
    const inner = { content: [{ type: 'text', text: 'no such table' }], details: { status: 'error' } };
    const result = JSON.stringify({ tool: { id: 'openclaw:db:sql' }, result: inner });
    recordTurn(hooks, {
      runId: 'r1',
      prompt: '[Mon 2026-09-28 10:15 UTC] Hello',
      steps: [{ calls: [{ tool: 'sql', via: 'tool_search', result }] }],
    });

    expect((await store.getRun('r1')).prompt.preview).toBe('Hello');
    expect((await store.getCheckpoints('r1'))[4]).toMatchObject({
      preview: 'no such table',
      isError: true,
      result: { content: [{ text: result }] },
    });
  });

  it('keeps a run whose id was used before apart from the first', async () => {
    const { store, hooks } = await scratchStore();
    for (const prompt of ['one', 'two', 'three']) recordTurn(hooks, { runId: 'same', prompt });

    const runs = await store.listRuns();
    expect(Object.fromEntries(runs.map((run) => [run.runId, run.prompt.preview]))).toEqual({
      same: 'one',
      'same~2': 'two',
      'same~3': 'three',
    });
  });

  it('keeps any id inside the store, and reads it back', async () => {
    const { store, hooks, storeDir } = await scratchStore();
    const ids = ['../../out', '/etc/passwd', '.store', '.token', 'a\\b', 'CON', '查询', 'x'.repeat(5000), '..'];
    for (const runId of ids) recordTurn(hooks, { runId });

    expect((await store.listRuns()).map((run) => run.runId).sort()).toEqual(ids.toSorted());
    expect(readdirSync(storeDir).filter((name) => !name.startsWith('.'))).toHaveLength(ids.length);
  });

  it('never throws, whatever an event holds', async () => {
    const { hooks, monitor } = await scratchStore();
    for (const hook of Object.values(hooks)) {
      for (const event of [undefined, null, {}, { runId: 'r', messages: 5, output: null }]) hook(event);
    }
    expect(monitor.faults).toBeGreaterThanOrEqual(27);
  });

  it('closes the runs that are open at shutdown as interrupted', async () => {
    const first = await scratchStore();
    recordTurn(first.hooks, { runId: 'r1', end: false });
    await first.close();

    const { store } = await scratchStore({ storeDir: first.storeDir });
    expect(await store.getRun('r1')).toMatchObject({ status: 'interrupted', totals: { checkpoints: 13 } });
  });
});
