import { readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { RecorderMonitor } from '../../src/recording/monitor.ts';
import { CAPTURED, forkBench, REUSE } from '../support/forks.ts';
import { startService } from '../support/service.ts';
import { recordTurn, userMessage } from '../support/turns.ts';

const OPERATIONS = readFileSync(new URL('operations.graphql', import.meta.url), 'utf8');
const idsOf = (connection) => connection.nodes.map((node) => node.id);

describe('the standing operations', () => {
  it('take a user from a list of runs to a what-if fork and its diff', async () => {
    const bench = await forkBench();
    const run = async (operationName, variables = {}) => {
      const { body } = await bench.post('/graphql', { query: OPERATIONS, operationName, variables }, bench.signed);
      expect(body.errors).toBeUndefined();
      return Object.values(body.data)[0];
    };
    expect((await run('RecentRuns', { status: 'COMPLETED' })).nodes).toMatchObject([
      { id: 'source', prompt: 'Report the revenue', reply: 'Revenue was 0.', usage: { total: 345 } },
    ]);
    const timeline = await run('Timeline', { id: 'source' });
    expect(timeline.toolCalls.nodes[2]).toMatchObject({
      name: 'save_report',
      args: { text: 'Revenue was 0' },
      resultText: 'saved',
      durationMs: 7,
    });
    expect(timeline.checkpoints.nodes.filter((node) => !node.forkable).map((node) => node.boundary)).toEqual([
      'AGENT_END',
    ]);
    const checkpointId = timeline.checkpoints.nodes[1].id;
    expect(await run('Context', { checkpointId })).toEqual({
      systemPrompt: 'You are an analyst.',
      messages: { totalCount: 1, nodes: [{ role: 'user', text: 'Report the revenue' }] },
    });
    expect((await run('Search', { text: 'WAS BUS' })).nodes).toMatchObject([
      { snippet: 'Q3 was busy.', run: { id: 'source' } },
    ]);

    const replay = (await run('ReplayWithoutEffects', { checkpointId })).run.id;
    const whatIf = (await run('WhatIf', { checkpointId, tool: 'execute_sql', result: [{ sum: null }] })).run.id;
    await Promise.all([replay, whatIf].map(bench.ended));
    expect((await run('Compare', { id: replay, other: 'source' })).diffFromParent.identical).toBe(true);
    const { diff } = await run('Compare', { id: 'source', other: whatIf });
    expect(diff.toolCallDiffs[0]).toMatchObject({
      toolName: 'execute_sql',
      resultChanged: true,
      a: { id: timeline.toolCalls.nodes[0].id },
    });
    expect(diff.firstDivergence.a.id).toBe(timeline.toolCalls.nodes[0].after.id);
    expect(bench.requests[0].messages[2].content[0].text).toBe('[{"sum":null}]');
    expect((await run('Fork', { input: { checkpointId: 'ckp-nope' } })).userErrors).toMatchObject([
      { code: 'NOT_FOUND', field: ['input', 'checkpointId'] },
    ]);
    expect(
      (await run('Import', { content: await (await fetch(`${bench.url}/runs/source/export`)).text() })).runs,
    ).toHaveLength(1);
  });
});

describe('forkPlan', () => {
  const PLAN = `query($input: ForkRunInput!) { forkPlan(input: $input) {
    needsToken callsModel executesTools warnings toolCalls { toolName policy executes certain } userErrors { field } } }`;

  it('says what would run, warns of an unknown tool, and runs nothing', async () => {
    const { graphql, store, executed, requests } = await forkBench();
    const { checkpointId } = (await store.getCheckpoints('source'))[5];
    const plan = async (input) => (await graphql(PLAN, { input: { checkpointId, ...input } })).forkPlan;

    expect(await plan({ model: { mode: 'AUTO' } })).toMatchObject({
      needsToken: false,
      callsModel: false,
      executesTools: false,
      warnings: [],
    });
    expect(
      await plan({
        model: { mode: 'AUTO' },
        toolPolicies: [
          { tool: '*', policy: 'RE_EXECUTE' },
          { tool: 'save_reprot', policy: 'FORBID_REPLAY' },
        ],
      }),
    ).toMatchObject({
      needsToken: true,
      callsModel: true,
      warnings: [expect.stringContaining('"save_reprot"')],
      toolCalls: [
        { toolName: 'execute_sql', executes: true, certain: true },
        { toolName: 'save_report', policy: 'RE_EXECUTE', certain: false },
      ],
    });
    expect((await plan({ toolPolicies: [{ tool: 'a', policy: 'MOCK_RESULT' }] })).userErrors).toEqual([
      { field: ['input', 'toolPolicies', '0', 'result'] },
    ]);
    expect((await plan({ model: { ref: 'no/such' } })).userErrors).toEqual([{ field: ['input', 'model', 'ref'] }]);
    expect([executed, requests, (await store.listRuns()).length]).toEqual([[], [], 1]);
  });

  it('takes a variable inside a JSON literal', async () => {
    const bench = await forkBench();
    const { checkpointId } = (await bench.store.getCheckpoints('source'))[9];
    const policies = '[{ tool: "save_report", policy: MOCK_RESULT, result: { n: [$n] } }]';
    const { forkRun } = await bench.graphql(
      `mutation($n: Int) { forkRun(input: { checkpointId: "${checkpointId}", model: { mode: CAPTURED }, toolPolicies: ${policies} }) { run { id } } }`,
      { n: 5 },
    );
    await bench.ended(forkRun.run.id);
    expect((await bench.store.getToolLedger(forkRun.run.id)).at(-1).result.content[0].text).toBe('{"n":[5]}');
  });
});

describe('connections', () => {
  it('page runs both ways, undisturbed by runs that arrive meanwhile', async () => {
    const { hooks, graphql } = await startService();
    for (const [at, runId] of [
      [1, 'a'],
      [2, 'b'],
      [2, 'c'],
      [3, 'd'],
      [4, 'e'],
    ])
      recordTurn(hooks, { runId, at });
    const page = async (args) =>
      (
        await graphql(
          `{ runs(${args}) { nodes { id } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`,
        )
      ).runs;

    const first = await page('first: 3');
    recordTurn(hooks, { runId: 'new', at: 5 });
    const second = await page(`first: 3, after: "${first.pageInfo.endCursor}"`);
    const back = await page(`last: 2, before: "${second.pageInfo.startCursor}"`);
    expect([first, second, back].map(idsOf)).toEqual([
      ['e', 'd', 'c'],
      ['b', 'a'],
      ['d', 'c'],
    ]);
    expect([first, second, back].map(({ pageInfo }) => [pageInfo.hasPreviousPage, pageInfo.hasNextPage])).toEqual([
      [false, true],
      [true, false],
      [true, true],
    ]);
  });

  it('page checkpoints both ways, and refuse a foreign cursor', async () => {
    const { graphql, post } = await forkBench();
    const { run } = await graphql(
      '{ run(id: "source") { a: checkpoints(first: 2, after: "3") { nodes { index } } b: checkpoints(last: 2, before: "3") { nodes { index } } } }',
    );
    expect([run.a, run.b].map(({ nodes }) => nodes.map((node) => node.index))).toEqual([
      [4, 5],
      [1, 2],
    ]);
    expect((await post('/graphql', { query: '{ runs(after: "3") { nodes { id } } }' })).body.errors).toMatchObject([
      { extensions: { code: 'INVALID_INPUT' } },
    ]);
  });

  it.each([
    ['status: FAILED', ['odd']],
    ['mode: IMPORT', []],
    ['agentId: "ops"', ['odd']],
    ['sessionKey: "s2"', ['odd']],
    ['trigger: "heartbeat"', ['beat']],
    ['channel: "slack"', ['odd']],
    ['model: "big"', ['odd']],
    ['model: "local/big"', ['odd']],
    ['tool: "save_report"', ['plain']],
    ['failedTool: "execute_sql"', ['odd']],
    ['startedAfter: "1970-01-01T00:00:02Z", startedBefore: "1970-01-01T00:00:03Z"', ['odd']],
    ['hideHeartbeats: true, status: null', ['odd', 'plain']],
    ['agentId: "\' OR 1 --"', []],
  ])('filter runs by %s', async (filter, ids) => {
    const { hooks, graphql } = await startService();
    const steps = [{ calls: [{ tool: 'execute_sql', isError: true }] }, { error: 'boom' }];
    recordTurn(hooks, { runId: 'plain', at: 1000 });
    recordTurn(hooks, {
      runId: 'odd',
      at: 2000,
      agentId: 'ops',
      sessionKey: 's2',
      channel: 'slack',
      model: 'big',
      steps,
    });
    recordTurn(hooks, { runId: 'beat', at: 3000, trigger: 'heartbeat', steps: [{ text: 'ok' }] });
    const { runs } = await graphql(`{ runs(filter: { ${filter} }) { totalCount nodes { id } } }`);
    expect([idsOf(runs), runs.totalCount]).toEqual([ids, ids.length]);
  });
});

describe('links', () => {
  it('join turns, sub-agents and the fork tree in both directions', async () => {
    const bench = await forkBench({ turn: { at: 1 } });
    recordTurn(bench.hooks, { runId: 'next', at: 2 });
    recordTurn(bench.hooks, { runId: 'child', sessionKey: 'sub', spawnedByRunId: 'source' });
    const fork = (await bench.fork(1, { ...CAPTURED, ...REUSE })).run.runId;
    const leaf = (await bench.fork(2, { ...CAPTURED, ...REUSE }, fork)).run.runId;
    const links =
      'previousTurn { id } nextTurn { id } spawnedBy { id } subagentRuns { nodes { id } } root { id } forkTree { nodes { id } } forkedFrom { index run { id } forks { nodes { id } } }';
    const { nodes } = await bench.graphql(`query($ids: [ID!]!) { nodes(ids: $ids) { ... on DebugRun { ${links} } } }`, {
      ids: ['source', 'next', 'child', leaf, 'nope'],
    });

    const tree = { root: { id: 'source' }, forkTree: { nodes: [{ id: fork }, { id: leaf }] } };
    expect(nodes).toMatchObject([
      { previousTurn: null, nextTurn: { id: 'next' }, subagentRuns: { nodes: [{ id: 'child' }] }, ...tree },
      { previousTurn: { id: 'source' }, nextTurn: null },
      { spawnedBy: { id: 'source' } },
      { forkedFrom: { index: 2, run: { id: fork }, forks: { nodes: [{ id: leaf }] } }, ...tree },
      null,
    ]);
  });

  it('give typed messages, and say which are new at a model call', async () => {
    const content = [
      { type: 'thinking', thinking: 'Hm.', thinkingSignature: 's' },
      { type: 'image', mimeType: 'image/png', data: 'AAAA' },
      { type: 'audio' },
    ];
    const { graphql } = await forkBench({
      turn: { history: [userMessage('Hello there'), { role: 'assistant', content }] },
    });
    const { run } =
      await graphql(`{ run(id: "source") { checkpoint(index: 7) { firstNewMessageIndex previous { index } modelCall { contextTokens messageCount }
      messages(first: 4) { nodes { text(maxLength: 5) size parts { __typename ... on ThinkingPart { signed } ... on ToolCallPart { toolName } } } } } } }`);

    expect(run.checkpoint).toMatchObject({
      firstNewMessageIndex: 3,
      previous: { index: 6 },
      modelCall: { contextTokens: 105, messageCount: 6 },
    });
    expect(run.checkpoint.messages.nodes).toMatchObject([
      { text: 'Hello', size: 11 },
      { parts: [{ signed: true }, { __typename: 'ImagePart' }, { __typename: 'UnknownPart' }] },
      {},
      { parts: [{ __typename: 'TextPart' }, { toolName: 'execute_sql' }, { toolName: 'read_notes' }] },
    ]);
  });

  it('take as many batches of store reads for 50 runs as for 5, and a listing loads no content', async () => {
    const { hooks, graphql, store } = await startService({ host: { limits: { querySliceMs: Infinity } } });
    for (let n = 0; n < 50; n += 1) recordTurn(hooks, { runId: `r${n}`, at: n, prompt: `${n} `.repeat(200) });
    const { reader } = store;
    let batches = {};
    const counting =
      (_, method) =>
      (...args) => {
        batches[method] = (batches[method] ?? 0) + 1;
        return reader[method](...args);
      };
    const batchesOf = async (first, fields) => {
      batches = {};
      const spy = vi
        .spyOn(store, 'reader', 'get')
        .mockReturnValue(new Proxy({}, { get: (target, key) => (key === 'then' ? undefined : counting(target, key)) }));
      expect((await graphql(`{ runs(first: ${first}) { nodes { ${fields} } } }`)).runs.nodes).toHaveLength(first);
      spy.mockRestore();
      return batches;
    };
    const nested =
      'prompt parent { id } nextTurn { id } forks(first: 2) { totalCount nodes { id } } toolCalls(first: 5) { nodes { args resultText run { id } after { next { toolCall { id } } } } }';

    expect(await batchesOf(50, nested)).toEqual(await batchesOf(5, nested));
    expect(
      await batchesOf(
        50,
        'promptPreview promptSize toolCalls(first: 5) { nodes { argsPreview resultPreview resultSize } }',
      ),
    ).toEqual({ query: 1, headers: 1 });
  });
});

describe('stats', () => {
  it('sum tokens past 2^31, and give each tool its error rate and percentiles', async () => {
    const { hooks, graphql } = await startService();
    for (let n = 1; n <= 20; n += 1) {
      const runId = `r${n}`;
      hooks.llmInput({ runId, prompt: 'go' });
      hooks.llmOutput({ runId, output: 'ok', usage: { input: 2 ** 30, cost: { total: 0.5 } } });
      hooks.afterToolCall({ runId, toolCallId: 'c', toolName: 't', result: '', isError: n <= 5, durationMs: n * 10 });
      hooks.agentEnd({ runId, error: n === 1 ? 'boom' : undefined });
    }
    const { stats } = await graphql(
      '{ stats { runCount failureCount usage { total cost } tools { nodes { name callCount errorRate p50DurationMs p95DurationMs } } } }',
    );
    expect(stats).toEqual({
      runCount: 20,
      failureCount: 1,
      usage: { total: 20 * 2 ** 30, cost: 10 },
      tools: { nodes: [{ name: 't', callCount: 20, errorRate: 0.25, p50DurationMs: 100, p95DurationMs: 190 }] },
    });
  });
});

describe('recorderStatus', () => {
  it('counts events for each hook', async () => {
    const { recorderStatus } = await (await forkBench()).graphql(
      '{ recorderStatus { hooks { hook count } lastEventAt backlog runCount storeBytes problems } }',
    );
    expect(recorderStatus).toMatchObject({ lastEventAt: expect.any(String), backlog: 0, runCount: 1, problems: [] });
    expect(recorderStatus.hooks).toContainEqual({ hook: 'llm_output', count: 3 });
    expect(recorderStatus.storeBytes).toBeGreaterThan(0);
  });

  it('gives the config to add when conversation access is missing', async () => {
    const monitor = Object.assign(new RecorderMonitor(), { conversationAccess: false });
    const { recorderStatus } = await (await startService({ host: { monitor } })).graphql(
      '{ recorderStatus { recording problems } }',
    );
    expect(recorderStatus).toEqual({
      recording: false,
      problems: [expect.stringContaining('"allowConversationAccess":true')],
    });
  });
});

describe('retention', () => {
  it('keeps a pinned run, and leaves a fork whole when its source is deleted', async () => {
    const bench = await forkBench();
    const { run } = await bench.fork(5, { ...CAPTURED, ...REUSE });
    const mutate = async (mutation) => (await bench.graphql(`mutation { m: ${mutation} }`, {}, bench.signed)).m;
    const remove = 'deleteRun(input: { runId: "source" }) { deletedRunId userErrors { code } }';

    await mutate('pinRun(input: { runId: "source" }) { run { pinned } }');
    expect((await mutate(remove)).userErrors).toEqual([{ code: 'CONFLICT' }]);
    expect((await mutate('pruneRuns(input: { maxSizeMb: 0, dryRun: true }) { runIds }')).runIds).toEqual([run.runId]);
    await mutate('pinRun(input: { runId: "source", pinned: false }) { run { pinned } }');
    expect((await mutate(remove)).deletedRunId).toBe('source');
    const data = await bench.graphql(
      `{ run(id: "${run.runId}") { parent { id } diffFromParent { identical } toolCalls { nodes { resultText } } } }`,
    );
    expect(data.run).toMatchObject({
      parent: null,
      diffFromParent: null,
      toolCalls: { nodes: [{ resultText: '[{"sum":0}]' }, {}, {}] },
    });
  });
});
