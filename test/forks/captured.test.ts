import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { resultText } from '../../src/model/message.ts';
import { whyNotForkable } from '../../src/model/steps.ts';
import { CAPTURED, forkBench, REUSE } from '../support/forks.ts';
import { assistantMessage, recordTurn, userMessage } from '../support/turns.ts';

const shapeOf = (checkpoints) =>
  checkpoints.map(({ boundary, toolName, refs, context }) => ({ boundary, toolName, refs, context }));

async function expectFaithfulReplays(bench, runId = 'source') {
  const source = await bench.store.getCheckpoints(runId);
  const { status, error } = await bench.store.getRun(runId);
  const cuts = source.filter(({ index }) => !whyNotForkable(source, index));
  expect(cuts.length).toBeGreaterThan(0);
  for (const { index } of cuts) {
    const { run, checkpoints, diff } = await bench.fork(index, { ...CAPTURED, ...REUSE }, runId);
    expect(shapeOf(checkpoints), `from ${index}`).toEqual(shapeOf(source));
    expect({ status: run.status, error: run.error, identical: diff.identical }).toEqual({
      status,
      error,
      identical: true,
    });
    expect(run.fork.divergedAt).toBeUndefined();
  }
  expect([bench.requests, bench.executed]).toEqual([[], []]);
}

const runId = 'source';

function recordScript(hooks) {
  hooks.llmInput({ runId, model: 'm', prompt: 'go' });
  hooks.llmOutput({ runId, output: assistantMessage({ calls: [{ tool: 'exec', args: { code: 'sql()' } }] }) });
  hooks.beforeToolCall({ runId, toolCallId: 'c0', toolName: 'exec', args: { code: 'sql()' }, via: 'code_mode' });
  hooks.beforeToolCall({ runId, toolCallId: 'n1', parentToolCallId: 'c0', toolName: 'execute_sql', args: {} });
  hooks.afterToolCall({ runId, toolCallId: 'n1', result: 'rows' });
  hooks.afterToolCall({ runId, toolCallId: 'c0', result: 'done' });
  hooks.llmOutput({ runId, output: 'Finished.' });
  hooks.agentEnd({ runId });
}

describe('a captured fork that reuses every result', () => {
  it('repeats any run from any forkable checkpoint, with the same contexts', async () => {
    const bench = await forkBench({ record: () => {} });
    const call = fc.record({
      tool: fc.constantFrom('a', 'b'),
      args: fc.record({ n: fc.nat(1) }),
      result: fc.string(),
      isError: fc.boolean(),
    });
    const step = fc.record({ calls: fc.array(call, { minLength: 1, maxLength: 3 }), reversed: fc.boolean() });
    const last = fc.constantFrom([{ text: 'Done.' }], [{ error: 'boom' }], []);
    let n = 0;
    const property = fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 2 }), last, async (steps, ending) => {
      n += 1;
      recordTurn(bench.hooks, { runId: `r${n}`, steps: [...steps, ...ending], history: [userMessage('earlier')] });
      await expectFaithfulReplays(bench, `r${n}`);
    });
    await fc.assert(property, { seed: 7, numRuns: 8 });
  }, 120_000);

  it('repeats a fallback to another model', async () => {
    const record = (hooks) => {
      for (const [attempt, step] of [
        [1, { error: 'overloaded' }],
        [2, { text: 'Fine.' }],
      ]) {
        hooks.beforePromptBuild({ runId, messages: [] });
        hooks.llmInput({ runId, attempt, model: `m${attempt}`, messages: [userMessage('go')] });
        hooks.llmOutput({ runId, output: assistantMessage(step) });
      }
      hooks.agentEnd({ runId });
    };
    await expectFaithfulReplays(await forkBench({ record }));
  });

  it('repeats an abort that left calls unanswered', async () => {
    const record = (hooks) => {
      hooks.llmInput({ runId, model: 'm', prompt: 'go' });
      hooks.llmOutput({ runId, output: assistantMessage({ calls: [{ tool: 'a' }, { tool: 'b' }] }) });
      hooks.beforeToolCall({ runId, toolCallId: 'c0', toolName: 'a', args: {} });
      hooks.agentEnd({ runId, status: 'aborted' });
    };
    await expectFaithfulReplays(await forkBench({ record }));
  });

  it('repeats the calls nested in a script', async () => {
    await expectFaithfulReplays(await forkBench({ record: recordScript }));
  });

  it('marks the steps before the fork point as inherited, and spends nothing', async () => {
    const { run, checkpoints } = await (await forkBench()).fork(5, { ...CAPTURED, ...REUSE });
    expect(checkpoints.map((checkpoint) => checkpoint.origin)).toEqual([
      ...Array(6).fill('INHERITED'),
      ...Array(8).fill('REPLAYED'),
    ]);
    expect(run.totals).toMatchObject({ usage: { total: 345 }, spent: { total: 0 } });
  });

  it('has the same prompt and reply as its source', async () => {
    const bench = await forkBench({ turn: { steps: [{ text: 'A long reply. '.repeat(20) }] } });
    const { prompt, reply } = await bench.store.getRun('source');
    expect((await bench.fork(0, CAPTURED)).run).toMatchObject({ prompt, reply });
  });

  it('says so when the source is still running and the outputs run out', async () => {
    const { run } = await (await forkBench({ turn: { end: false } })).fork(1, { ...CAPTURED, ...REUSE });
    expect(run).toMatchObject({
      status: 'aborted',
      error: expect.stringContaining('no more model outputs'),
      fork: { endReason: 'outputs_exhausted' },
    });
  });
});

describe('a captured fork with other policies', () => {
  it('mocks, forbids and executes each tool as told, and says where the context came to differ', async () => {
    const bench = await forkBench();
    const toolPolicyMap = { execute_sql: 'mock_result', save_report: 'forbid_replay' };
    const { run, resultOf, diff } = await bench.fork(1, {
      ...CAPTURED,
      toolPolicyMap: { '*': 're_execute', ...toolPolicyMap },
      mockResults: { execute_sql: [{ sum: 9 }] },
    });

    expect(bench.executed.map((call) => call.toolName)).toEqual(['read_notes']);
    expect(['read_notes', 'execute_sql', 'save_report'].map((name) => resultOf(name).origin)).toEqual([
      'LIVE',
      'MOCKED',
      'FORBIDDEN',
    ]);
    expect(resultOf('save_report').result).toMatchObject({ toolName: 'tool_call', isError: true });
    expect(run).toMatchObject({ status: 'completed', fork: { divergedAt: resultOf('read_notes').checkpointId } });
    expect(diff.toolCallDiffs).toHaveLength(3);
  });

  it('runs only the unfinished sibling from the middle of a parallel batch, and keeps call order in the context', async () => {
    const bench = await forkBench();
    const { checkpoints } = await bench.fork(5, {
      ...CAPTURED,
      toolPolicyMap: { '*': 're_execute', save_report: 'reuse_result' },
    });

    expect(bench.executed.map((call) => call.toolName)).toEqual(['execute_sql']);
    const { messages } = await bench.store.getContext(checkpoints[7].checkpointId);
    expect(messages.slice(2).map(resultText)).toEqual(['real execute_sql', 'Q3 was busy.']);
  });

  it('limits a mock to its arguments, lets it be an error, and reuses the other calls', async () => {
    const calls = [1, 2].map((n) => ({ tool: 't', args: { n, extra: true }, result: `recorded ${n}` }));
    const bench = await forkBench({ turn: { steps: [{ calls }, { text: 'Done.' }] } });
    const mocks = [{ tool: 't', args: { n: 2 }, result: 'timeout', isError: true }];
    const { results } = await bench.fork(1, { ...CAPTURED, toolPolicyMap: { t: 'mock_result' }, mocks });

    expect(results.map(({ result, isError }) => [resultText(result), isError])).toEqual([
      ['recorded 1', false],
      ['timeout', true],
    ]);
    expect(bench.executed).toEqual([]);
  });

  it('is refused where a policy cannot reach a call inside a script', async () => {
    const bench = await forkBench({ record: recordScript });
    const { status, body } = await bench.start(0, {
      ...CAPTURED,
      toolPolicyMap: { '*': 'reuse_result', execute_sql: 'mock_result' },
      mockResults: { execute_sql: 1 },
    });
    expect([status, body.error.message]).toEqual([422, expect.stringContaining('from inside "exec"')]);
  });
});
