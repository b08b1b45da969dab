import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { schema } from '../../schema/index.ts';
import { runsQuery } from '../../src/http/queries.ts';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';

const ADDED = readFileSync(new URL('added-operations.graphql', import.meta.url), 'utf8');

function recordCommand(hooks, runId: string, exitCode: number) {
  const call = { runId, toolCallId: 'c1', toolName: 'exec' };
  hooks.beforeAgentRun({ runId, sessionKey: 'commands' });
  hooks.llmInput({ runId, prompt: 'Run the tests.' });
  hooks.llmOutput({ runId, output: 'Running.' });
  hooks.beforeToolCall({ ...call, args: { command: 'make' } });
  const result = { content: [{ type: 'text', text: 'done' }], details: { status: 'completed', exitCode } };
  hooks.afterToolCall({ ...call, result });
  hooks.agentEnd({ runId });
}

describe('GET /runs', () => {
  it('takes every filter that GraphQL has', () => {
    expect(Object.keys(runsQuery.shape)).toEqual(
      expect.arrayContaining(Object.keys(schema.getType('RunFilter').getFields())),
    );
  });

  it('honours each of them, and names one that is not valid', async () => {
    const { hooks, call } = await startService();
    recordTurn(hooks, { runId: 'a', at: 1000, sessionKey: 's1', channel: 'web' });
    recordTurn(hooks, {
      runId: 'b',
      at: 86_400_000,
      agentId: 'ops',
      steps: [{ calls: [{ tool: 'x', isError: true }] }],
    });
    const ids = async (query: string) => (await call(`/runs?${query}`)).body.runs.map(({ runId }) => runId).join();

    for (const query of [
      'sessionKey=s1',
      'channel=web',
      'tool=read_notes',
      'startedBefore=1001',
      'anyToolFailed=false',
    ])
      expect(await ids(query), query).toBe('a');
    for (const query of ['agentId=ops', 'failedTool=x', 'startedAfter=1970-01-02', 'startedAfter=1970-01-01T10:00:00Z'])
      expect(await ids(query), query).toBe('b');
    for (const query of [
      'mode=fork',
      'pinned=true',
      'isFork=true',
      'model=other',
      'trigger=cron',
      'sessionKey=s1&tool=x',
    ])
      expect(await ids(query), query).toBe('');
    expect(await ids('mode=live&pinned=false')).toBe('b,a');
    for (const field of ['mode', 'pinned', 'startedAfter']) {
      expect(await call(`/runs?${field}=yesterday`)).toMatchObject({ status: 400, body: { error: { field } } });
    }
  });
});

describe('a command', () => {
  it('has its exit code, by which the filters find its run', async () => {
    const { hooks, post, graphql } = await startService();
    recordCommand(hooks, 'good', 0);
    recordCommand(hooks, 'bad', 2);
    const ask = async (operationName, variables) =>
      (await post('/graphql', { query: ADDED, operationName, variables })).body;

    expect((await ask('Commands', { id: 'bad' })).data.run).toEqual({
      promptPreview: 'Run the tests.',
      toolCalls: { nodes: [{ name: 'exec', isError: false, exitCode: 2 }] },
    });
    expect((await ask('RunsWithToolTrouble')).data.runs).toEqual({ totalCount: 1, nodes: [{ id: 'bad' }] });
    expect((await graphql('{ runs(filter: { failedTool: "exec" }) { nodes { id } } }')).runs.nodes).toEqual([
      { id: 'bad' },
    ]);
  });

  it('has the arguments that ran beside those that the model wrote', async () => {
    const { store, graphql } = await startService();
    await store.saveRun({ runId: 'r1', mode: 'live', status: 'completed', startedAt: 1 });
    const call = { runId: 'r1', toolName: 'exec', args: { command: 'make' } };
    await store.appendCheckpoint({
      ...call,
      checkpointId: 'ckp-1',
      boundary: 'after_tool_call',
      executedArgs: { command: 'nice make' },
    });
    expect(
      (await graphql('{ run(id: "r1") { toolCalls { nodes { args executedArgs } } } }')).run.toolCalls.nodes,
    ).toEqual([{ args: { command: 'make' }, executedArgs: { command: 'nice make' } }]);
  });
});

describe('the turns of a session', () => {
  it('keep their order after the clock is set back, and the last is the last that was recorded', async () => {
    const { hooks, graphql } = await startService();
    for (const [runId, at] of [
      ['first', 9000],
      ['second', 2000],
      ['third', 3000],
    ])
      recordTurn(hooks, { runId, at });
    recordTurn(hooks, { runId: 'review', sessionKey: 'other', background: true });

    expect(
      await graphql(
        '{ lastRun { id } run(id: "second") { previousTurn { id } nextTurn { id } } review: run(id: "review") { background } }',
      ),
    ).toEqual({
      lastRun: { id: 'third' },
      run: { previousTurn: { id: 'first' }, nextTurn: { id: 'third' } },
      review: { background: true },
    });
  });
});

describe('GET /export', () => {
  it('puts the named runs in one file, and needs at least one that exists', async () => {
    const { hooks, url, call } = await startService();
    for (const runId of ['a', 'b', 'c']) recordTurn(hooks, { runId });
    const lines = (await (await fetch(`${url}/export?run=a&run=c`)).text()).trim().split('\n');
    expect(JSON.parse(lines.at(-1))).toMatchObject({ type: 'end', runs: 2 });
    expect((await call('/export')).status).toBe(400);
    expect((await call('/export?run=a&run=nope')).status).toBe(404);
  });
});
