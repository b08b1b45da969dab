import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { callGateway, newSessionKey, sendByChat, sendByHttp } from '../../../demo/harness/turns.ts';
import { LATE_ANSWER } from '../support/unruly-script.ts';

export function unrulyTurns(rig) {
  async function requestAt({ checkpointId }) {
    const query = `query ($checkpointId: ID!) {
      node(id: $checkpointId) { ... on Checkpoint { systemPrompt messages(last: 1) { nodes { text } } } }
    }`;
    const { node } = await rig.client.graphql(query, { checkpointId });
    return { system: node.systemPrompt ?? '', last: node.messages.nodes[0].text };
  }

  test.each([
    ['HTTP', '#mute-after-tool', sendByHttp],
    ['chat.send', '#mute-after-tool', sendByChat],
    ['HTTP, after a failed call', '#mute-after-failure', sendByHttp],
  ])(
    'the ask without tools that follows an empty output is recorded with its answer, by %s',
    async (_, prompt, send) => {
      const { run, at, requests } = await rig.record(prompt, { send });

      expect(requests.map(({ toolNames }) => toolNames.length > 0)).toEqual([true, true, false]);
      expect(run).toMatchObject({ status: 'completed', prompt: { preview: prompt }, reply: { preview: LATE_ANSWER } });
      expect(at('after_model_call').map(({ usage }) => usage)).toMatchObject(requests.map(({ usage }) => usage));
      expect(await requestAt(at('before_model_call')[2])).toEqual({
        system: '',
        last: requests[2].messages.at(-1).text,
      });
    },
  );

  test("asks that all stay empty are all recorded, and the host's stock reply is not put in the model's mouth", async () => {
    const { run, requests, sent } = await rig.record('#mute-for-good');
    expect(sent.reply).toContain('no final summary');
    expect(run.totals.modelCalls).toBe(requests.length);
    expect(run.reply).toBeUndefined();
  });

  test.each(['#mute-for-good', '#silent-for-good'])(
    "the host's own apology after %s is recorded as delivered, and found",
    async (prompt) => {
      const { run, sent, at } = await rig.record(prompt);
      expect(run.deliveries).toMatchObject([{ text: sent.reply, afterIndex: at('after_model_call').at(-1).index }]);
      const query = 'query ($runId: ID!) { run(id: $runId) { findings { kind message } } }';
      expect((await rig.client.graphql(query, run)).run.findings).toEqual([
        { kind: 'NO_WHOLE_ANSWER', message: expect.stringContaining('the host sent its own') },
      ]);
    },
  );

  test("after a retry, the run's prompt is still the user's", async () => {
    const { run, at } = await rig.record('Be #mute-at-first');
    expect(at('before_model_call').map(({ attempt = 1 }) => attempt)).toEqual([1, 2]);
    expect(run).toMatchObject({ prompt: { preview: 'Be #mute-at-first' }, reply: { preview: 'Here it is.' } });
  });

  test("after a compaction, the run's prompt is still the user's", async () => {
    const sessionKey = newSessionKey();
    await rig.record('Be #long', { sessionKey });
    const { run, at } = await rig.record('Now #overflow', { sessionKey });
    expect(at('before_model_call').at(-1).attempt).toBe(2);
    expect(run).toMatchObject({ status: 'completed', prompt: { preview: 'Now #overflow' } });
    const query = 'query ($runId: ID!) { run(id: $runId) { compactions { afterIndex droppedMessageCount } } }';
    expect((await rig.client.graphql(query, run)).run.compactions).toEqual([{ afterIndex: 6, droppedMessageCount: 1 }]);
  });

  test('a run that reaches its time limit during a tool call is aborted', async () => {
    const send = (gateway, message, { sessionKey }) =>
      callGateway(gateway, 'chat.send', { sessionKey, message, timeoutMs: 20_000, idempotencyKey: randomUUID() });
    const { run, results } = await rig.record('Use the #slow-tool', { send });
    expect(results).toMatchObject([{ toolName: 'execute_sql', isError: true }]);
    expect(run).toMatchObject({ status: 'aborted', error: expect.stringContaining('time limit') });
  });

  test('a turn that yields to its sub-agent, which the host calls paused too, is completed', async () => {
    const { runId } = await sendByChat(rig.gateway, '#yield public-yield');
    const { run, results } = await rig.read(await rig.client.ended((other) => other.runId === runId));
    expect(results.at(-1).toolName).toBe('sessions_yield');
    expect(run.status).toBe('completed');
    await rig.client.ended((other) => other.sessionKey === run.sessionKey && other.background);
  });

  test("arguments that another plugin rewrote are kept beside the model's", async () => {
    const { results } = await rig.record('Get #rewritten');
    expect(results.map(({ args, executedArgs }) => [args, executedArgs])).toEqual([
      [{ sql: 'select ASKED' }, { sql: 'select rewritten' }],
      [{ command: 'echo ASKED' }, { command: 'echo rewritten' }],
      [{ sql: 'select 1' }, undefined],
    ]);
  });

  test("a command's exit code is kept, and isError stays what the model was told", async () => {
    const { results } = await rig.record('Check the #exit');
    expect(results).toMatchObject([{ toolName: 'exec', exitCode: 2, isError: false }]);
  });

  test('two equal turns in two sessions are identical', async () => {
    const [a, b] = [await rig.record('Be #plain'), await rig.record('Be #plain')];
    expect(a.start.context.system).not.toBe(b.start.context.system);
    expect(await rig.client.request(`/runs/${a.run.runId}/diff/${b.run.runId}`)).toMatchObject({ identical: true });
  });
}
