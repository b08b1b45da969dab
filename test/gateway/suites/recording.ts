import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { MODELS } from '../../../demo/harness/config.ts';
import { callGateway, newSessionKey, sendByChat, sendByCli, sendByHttp } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { textOf } from '../../../src/model/message.ts';
import { REPORT } from '../support/script.ts';

const MODEL_CALL = ['before_model_call', 'after_model_call'];
const sum = (requests, kind) => requests.reduce((total, { usage }) => total + usage[kind], 0);

export function recording(rig) {
  test.each([
    ['HTTP', { send: sendByHttp }],
    ['chat.send', { send: sendByChat }],
    ['openclaw agent', { send: sendByCli }],
    ['HTTP, for an Anthropic model', { model: MODELS.anthropic }],
  ])('a turn with three model calls and two parallel tools is recorded whole when it comes by %s', async (_, how) => {
    const { run, checkpoints, at, results, requests, sent } = await rig.record('Write the #report', how);

    expect(run).toMatchObject({ runId: sent.runId, mode: 'live', status: 'completed' });
    expect(run.prompt.preview).toContain('Write the #report');
    expect(run.reply.preview).toBe('Revenue was 0.');
    expect(checkpoints.map(({ boundary }) => boundary)).toEqual([
      'before_prompt_build',
      ...[...MODEL_CALL, 'before_tool_call', 'before_tool_call', 'after_tool_call', 'after_tool_call'],
      ...[...MODEL_CALL, 'before_tool_call', 'after_tool_call'],
      ...[...MODEL_CALL, 'agent_end'],
    ]);
    expect(at('after_model_call').map(({ usage }) => usage)).toMatchObject(requests.map(({ usage }) => usage));
    expect(run.totals.usage).toMatchObject({ input: sum(requests, 'input'), output: sum(requests, 'output') });
    const seenByModel = requests[2].messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
    expect(results.map(({ result }) => textOf(result))).toEqual(seenByModel);
  });

  test('a call through Tool Search is one ToolCall, named after the tool that it reached', async () => {
    const { run } = await rig.record('Write the #report');
    const query = 'query ($runId: ID!) { run(id: $runId) { toolCalls(first: 10) { nodes { name args } } } }';
    expect((await rig.client.graphql(query, run)).run.toolCalls.nodes).toEqual([
      { name: 'execute_sql', args: { sql: 'select revenue, sleep(200)' } },
      { name: 'execute_sql', args: { sql: 'select count(*)' } },
      { name: 'save_report', args: REPORT },
    ]);
  });

  test('the calls that a Code Mode script makes are recorded inside it', async () => {
    const { results } = await rig.record('Run the #script', { model: MODELS.anthropicPrefixBound });
    const parentToolCallId = results[2].toolCallId;
    expect(results).toMatchObject([
      { toolName: 'execute_sql', parentToolCallId },
      { toolName: 'save_report', parentToolCallId, args: REPORT },
      { toolName: 'exec', via: 'code_mode' },
    ]);
  });

  test('a tool that throws and a tool that does not exist are failed calls', async () => {
    const { run, results } = await rig.record('Try #broken-tools');
    expect(run.status).toBe('completed');
    expect(results).toMatchObject([
      { toolName: 'execute_sql', isError: true },
      { toolName: 'no_such_tool', isError: true },
    ]);
  });

  test('an output that asks only for a tool that it was not offered is recorded, with its tokens', async () => {
    const { at, results, requests } = await rig.record('Make a #direct-call');
    expect(at('after_model_call').map(({ usage }) => usage)).toMatchObject(requests.map(({ usage }) => usage));
    expect(results).toMatchObject([{ toolName: 'execute_sql', args: { sql: 'select 1' }, isError: true }]);
  });

  test('a run keeps its agent, session, trigger, channel and sender', async () => {
    const sessionKey = newSessionKey('spare');
    const { run } = await rig.record('Hello', { send: sendByChat, sessionKey, scopes: ['operator.write'] });
    expect(run).toMatchObject({ agentId: 'spare', sessionKey, trigger: 'user', channel: 'webchat' });
    expect(run).toMatchObject({ senderId: 'gateway-client', senderIsOwner: false, thinkingLevel: 'off' });
    expect((await rig.record('Hello', { model: MODELS.anthropic })).run.thinkingLevel).toBe('low');
  });

  test("a run whose id is a caller's path is stored inside the store", async () => {
    const runId = `../../${randomUUID()}`;
    const { run, checkpoints } = await rig.record('Hello', { send: sendByChat, runId });
    expect(run).toMatchObject({ runId, status: 'completed' });
    expect(checkpoints).toHaveLength(4);
  });

  test.each([
    ['HTTP', sendByHttp],
    ['chat.send', sendByChat],
  ])("a provider's error is a failed run with its message, by %s", async (_, send) => {
    const { run, at } = await rig.record('Please #refuse', { send });
    expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('The scripted model refuses this.') });
    expect(at('after_model_call')).toMatchObject([{ finishReason: 'error' }]);
  });

  test.each([
    ['a model call', '#hang', () => rig.model.requests.length],
    ['a tool call', '#slow-tool', () => rig.gateway.marks().length],
  ])('a run that is dropped during %s is aborted', async (_, prompt, progress) => {
    const before = progress();
    const send = async (gateway, text, options) => {
      const connection = new AbortController();
      const turn = sendByHttp(gateway, text, { ...options, signal: connection.signal }).catch(() => {});
      await waitFor('the step to begin', () => progress() > before);
      connection.abort();
      await turn;
    };
    const { run, checkpoints } = await rig.record(prompt, { send });
    expect(run.status).toBe('aborted');
    expect(checkpoints.at(-1).boundary).toBe('agent_end');
  });

  test.each([
    ['HTTP', sendByHttp],
    ['chat.send', sendByChat],
  ])('a model fallback is one run with two attempts, by %s', async (_, send) => {
    const sessionKey = newSessionKey('spare');
    const { run, at } = await rig.record('Needs a #fallback', { sessionKey, send });
    expect(run).toMatchObject({ status: 'completed', model: MODELS.openaiBackup });
    expect(at('before_model_call').map(({ model }) => model.model)).toEqual(['analyst', 'backup']);
    expect(at('after_model_call')).toMatchObject([{ finishReason: 'error' }, { finishReason: 'stop', attempt: 2 }]);
    expect((await rig.client.runs()).filter((other) => other.sessionKey === sessionKey)).toHaveLength(1);
  });

  test('concurrent sessions never mix', async () => {
    const names = ['ada', 'bob', 'cy', 'dee'];
    const recordings = await Promise.all(names.map((name) => rig.record(`#echo ${name}`)));
    for (const [index, { run, results, checkpoints }] of recordings.entries()) {
      expect(run.prompt.preview).toContain(names[index]);
      expect(results.map(({ args }) => args.sql)).toEqual([`select sleep(300), '${names[index]}'`]);
      expect(checkpoints).toHaveLength(8);
    }
  });

  test.each([
    ['steers a run joins its conversation', 'steer', 'Steered.', 1],
    ['waits for the next turn stays out of the run', 'followup', 'Not steered.', 0],
  ])('a message that %s', async (_, queueMode, reply, count) => {
    const sessionKey = newSessionKey();
    const marks = rig.gateway.marks().length;
    const turn = sendByChat(rig.gateway, 'Be #steerable', { sessionKey });
    await waitFor('the tool to start', () => rig.gateway.marks().length > marks);
    await callGateway(rig.gateway, 'chat.send', {
      sessionKey,
      queueMode,
      message: '#steer-now',
      idempotencyKey: randomUUID(),
    });
    const { runId } = await turn;
    await rig.client.ended((run) => run.sessionKey === sessionKey && run.reply?.preview === 'Steered.');

    const { run, at } = await rig.read(await rig.client.ended((other) => other.runId === runId));
    const query =
      'query ($checkpointId: ID!) { node(id: $checkpointId) { ... on Checkpoint { messages(last: 9) { nodes { text } } } } }';
    const { node } = await rig.client.graphql(query, at('before_model_call')[1]);
    expect(run.reply.preview).toBe(reply);
    expect(node.messages.nodes.filter(({ text }) => text === '#steer-now')).toHaveLength(count);
  });

  test('incognito sessions and excluded agents are not recorded', async () => {
    const before = await rig.client.runs();
    const { key } = await callGateway(rig.gateway, 'sessions.create', { agentId: 'main', incognito: true });
    await sendByChat(rig.gateway, 'An incognito secret', { sessionKey: key });
    await sendByHttp(rig.gateway, 'An excluded secret', { sessionKey: newSessionKey('private') });
    const { run } = await rig.record('Hello');

    expect(JSON.stringify(rig.model.requests.slice(-3))).toMatch(/An incognito secret.*An excluded secret/);
    expect((await rig.client.runs()).slice(0, -before.length).map(({ runId }) => runId)).toEqual([run.runId]);
  });

  test("a sub-agent's run is linked to the run that started it", async () => {
    const { sent } = await rig.record('#spawn a helper');
    const child = await rig.client.ended(({ spawnedByRunId }) => spawnedByRunId === sent.runId);
    expect(child).toMatchObject({ status: 'completed', reply: { preview: 'There are 42.' } });
    await rig.client.ended(({ runId }) => runId.startsWith('announce:') && runId.endsWith(child.runId));
  });
}
