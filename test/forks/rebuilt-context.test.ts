import { describe, expect, it } from 'vitest';
import { compareRuns } from '../../src/diff/compare-runs.ts';
import { textOf } from '../../src/model/message.ts';
import { CAPTURED, EXECUTE, forkBench, REUSE } from '../support/forks.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

const runId = 'source';
const AUTO = { modelOverride: { mode: 'auto' } };
const MOCK_SQL = { toolPolicyMap: { sql: 'mock_result', '*': 'reuse_result' }, mockResults: { sql: 'GOOD' } };
const textsOf = ({ messages }) => messages.map(textOf).filter(Boolean);

/** Every call has the id `c0`, as some providers give. */
function callTool(hooks, toolName, result, input = {}) {
  hooks.llmInput({ runId, model: 'm', ...input });
  hooks.llmOutput({ runId, output: assistantMessage({ calls: [{ tool: toolName }] }) });
  hooks.beforeToolCall({ runId, toolCallId: 'c0', toolName, args: {} });
  if (result) hooks.afterToolCall({ runId, toolCallId: 'c0', result });
}

function finish(hooks, input) {
  hooks.llmInput({ runId, ...input });
  hooks.llmOutput({ runId, output: 'Done.' });
  hooks.agentEnd({ runId });
}

describe('where the host built the context anew after the fork point', () => {
  it('a mock stays with its own call, though call ids repeat', async () => {
    const bench = await forkBench({
      record(hooks) {
        callTool(hooks, 'sql', 'BAD', { prompt: 'go' });
        callTool(hooks, 'read', 'notes');
        finish(hooks, { newMessages: [userMessage('hurry')] });
      },
    });
    const { checkpoints } = await bench.fork(0, { ...CAPTURED, ...MOCK_SQL });
    const context = await bench.store.getContext(checkpoints[8].checkpointId);
    expect(textsOf(context)).toEqual(['go', 'GOOD', 'notes', 'hurry']);
    expect(context.messages[4].toolName).toBe('read');
  });

  it('a live model still sees a mock that a compaction would have hidden', async () => {
    const bench = await forkBench({
      record(hooks) {
        callTool(hooks, 'sql', 'BAD', { prompt: 'go' });
        finish(hooks, { attempt: 2, messages: [{ role: 'compactionSummary', summary: 'sql said BAD' }] });
      },
    });
    const { run } = await bench.fork(0, { ...AUTO, ...MOCK_SQL });
    expect(textsOf(bench.requests[0])).toEqual(['go', 'GOOD']);
    expect(run.notices).toEqual([expect.stringContaining("the fork's own conversation")]);
  });

  it('an edit reaches a retry that wrote the prompt again', async () => {
    const bench = await forkBench({
      record(hooks) {
        hooks.llmInput({ runId, model: 'm', messages: [{ ...userMessage('go'), timestamp: 1 }] });
        hooks.llmOutput({ runId, output: assistantMessage({ error: 'overloaded' }) });
        finish(hooks, { attempt: 2, messages: [{ ...userMessage('go'), timestamp: 2 }] });
      },
    });
    const { run } = await bench.fork(1, { ...REUSE, edits: { messages: [{ index: 0, text: 'stop' }] } });
    expect([bench.requests[0].messages.map(textOf), run.notices]).toEqual([['stop'], undefined]);
  });
});

describe('after a source that was aborted in a call', () => {
  function record(hooks) {
    callTool(hooks, 'send', undefined, { prompt: 'go' });
    hooks.agentEnd({ runId, status: 'aborted' });
  }

  it('a new user message does not set that call off', async () => {
    const bench = await forkBench({ record });
    await bench.fork(-1, { edits: { userMessage: 'Do not send.' } });
    expect([bench.executed, bench.requests[0].messages.map(({ role }) => role)]).toEqual([
      [],
      ['user', 'assistant', 'toolResult', 'user'],
    ]);
  });

  it('the plan shows that going live would execute it under onMiss', async () => {
    const { graphql, store } = await forkBench({ record });
    const { checkpointId } = (await store.getCheckpoints(runId))[1];
    const input = { checkpointId, model: { mode: 'AUTO' }, onMiss: 'EXECUTE', edits: { userMessage: 'Go on.' } };
    const { forkPlan } = await graphql(
      'query($input: ForkRunInput!) { forkPlan(input: $input) { toolCalls { toolName executes } } }',
      { input },
    );
    expect(forkPlan.toolCalls).toEqual([{ toolName: 'send', executes: true }]);
  });
});

describe('the record of a what-if', () => {
  it('tells two added or edited messages apart, though the replies are alike', async () => {
    const bench = await forkBench({ turn: { history: [userMessage('earlier')] } });
    for (const editOf of [(text) => ({ userMessage: text }), (text) => ({ messages: [{ index: 0, text }] })]) {
      const yes = await bench.fork(11, { ...REUSE, edits: editOf('yes') });
      const no = await bench.fork(11, { ...REUSE, edits: editOf('no') });
      expect((await compareRuns(bench.store, yes.run.runId, no.run.runId)).identical).toBe(false);
    }
    const { diff } = await bench.fork(1, {
      ...CAPTURED,
      ...REUSE,
      edits: { messages: [{ index: 1, text: 'Report the costs' }] },
    });
    expect(diff.prompt.changed).toBe(true);
  });

  it('shows a real call that was cut short as one that ran', async () => {
    const bench = await forkBench();
    bench.host.tools.execute = () => new Promise(() => {});
    const { resultOf } = await bench.fork(9, { ...CAPTURED, ...EXECUTE, timeoutMs: 1500 });
    expect(resultOf('save_report')).toMatchObject({
      origin: 'LIVE',
      isError: true,
      preview: expect.stringContaining('may have taken effect'),
    });
  });

  it('keeps a large mock in its checkpoint, and out of the metadata', async () => {
    const { run, resultOf } = await (await forkBench()).fork(9, {
      ...CAPTURED,
      toolPolicyMap: { save_report: 'mock_result' },
      mockResults: { save_report: 'x'.repeat(9998) },
    });
    expect(run.fork.config.mockResults).toEqual({ save_report: '[10000 characters]' });
    expect(resultOf('save_report').size).toBeGreaterThanOrEqual(9998);
  });
});
