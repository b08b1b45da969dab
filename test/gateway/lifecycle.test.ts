import { once } from 'node:events';
import { createServer } from 'node:net';
import { createClient } from 'graphql-ws';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { MODELS, PLUGIN_ID } from '../../demo/harness/config.ts';
import { newSessionKey, sendByHttp } from '../../demo/harness/turns.ts';
import { waitFor } from '../../demo/harness/waiting.ts';
import { resultText } from '../../src/model/message.ts';
import { gatewayKilled, processes, script } from './suites/processes.ts';
import { CAPTURED, EXECUTE, type Recording, useRig } from './support/rig.ts';

const squatter = createServer().unref();

// One gateway goes through these states in order, so each test builds on those before it.
const rig = useRig(
  async ({ gateway, client }) => {
    await once(squatter.listen(new URL(client.url).port, '127.0.0.1'), 'listening');
    await gateway.start();
  },
  { isInstalled: true, script },
);

const runIds = async () => (await rig.client.runs()).map(({ runId }) => runId);
const recorderStatus = async () =>
  (await rig.client.graphql('{ recorderStatus { conversationAccess } }')).recorderStatus;

/** Collects the checkpoints that arrive after `after`, until the test ends. */
function subscribe(after) {
  const client = createClient({
    url: `${rig.client.url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    retryAttempts: 0,
  });
  const query = 'subscription ($after: String) { checkpointAdded(after: $after) { cursor checkpoint { id } } }';
  const received = [];
  const sink = { next: ({ data }) => received.push(data.checkpointAdded), error() {}, complete() {} };
  client.subscribe({ query, variables: { after } }, sink);
  onTestFinished(() => client.terminate());
  return received;
}

async function expectForkableAndRecording(old) {
  expect(await rig.client.checkpoints(old.run.runId)).toEqual(old.checkpoints);
  const fork = await rig.fork(old.start, { toolPolicyMap: { '*': 'reuse_result', save_report: 're_execute' } });
  expect(fork).toMatchObject({ run: { status: 'completed' }, marks: [{ tool: 'save_report' }] });

  const before = await rig.client.runs();
  const fresh = await rig.record('Write the #report');
  expect(fresh.checkpoints).toHaveLength(old.checkpoints.length);
  expect(await rig.client.runs()).toHaveLength(before.length + 1);
}

describe('a gateway that is set up, reloaded and restarted', () => {
  let first: Recording;

  test('a port in use is logged with its remedy, and recording goes on', async () => {
    const { port } = new URL(rig.client.url);
    await waitFor('the warning', () =>
      new RegExp(`\\[ocdt\\].*${port}.*in use.*\\bport\\b`, 'i').test(rig.gateway.log()),
    );
    const { runId } = await sendByHttp(rig.gateway, 'Write the #report');

    await once(squatter.close(), 'close');
    await rig.gateway.openclaw('plugins', 'reload', PLUGIN_ID);
    await rig.client.ready();
    first = await rig.read(await rig.client.ended((run) => run.runId === runId));
    expect(first.run).toMatchObject({ status: 'completed', totals: { modelCalls: 3, toolCalls: 3 } });
    expect(await recorderStatus()).toEqual({ conversationAccess: true });
  });

  test('after `openclaw plugins reload`, old runs are read and forked with re_execute, and new ones recorded once', () =>
    expectForkableAndRecording(first));

  test('`openclaw ocdt` reads the store that the config names', async () => {
    const printed = await rig.gateway.openclaw('ocdt', 'runs', '--json');
    expect(printed).toContain(first.run.runId);
  });

  describe('with the debugger in a process of its own', () => processes(rig));

  describe('after a restart with another config', () => {
    let sandboxed: Recording;
    let shell: Recording;

    test('a subscriber resumes with `after`, and gets each checkpoint once', async () => {
      sandboxed = await rig.record('Use the #shell', { sessionKey: newSessionKey('boxed') });
      const early = subscribe();
      await waitFor('the subscription', async () => (await rig.record('Hello')) && early.length > 0);
      shell = await rig.record('Use the #shell');
      const ids = shell.checkpoints.map(({ checkpointId }) => checkpointId);
      const { cursor } = await waitFor('a checkpoint', () => early.find(({ checkpoint }) => checkpoint.id === ids[2]));

      await rig.gateway.stop();
      rig.gateway.configure({
        tools: {
          byProvider: { scripted: { deny: ['execute_sql'] }, anthropic: { deny: ['save_report'] } },
          exec: { timeoutSeconds: 900 },
        },
        agents: { entries: { boxed: { sandbox: { mode: 'off' } } } },
      });
      await rig.gateway.start();
      await rig.client.ready();
      const resumed = subscribe(cursor);
      const { checkpoints } = await rig.record('Hello');

      const expected = [...ids.slice(3), ...checkpoints.map(({ checkpointId }) => checkpointId)];
      await waitFor('the missed checkpoints', () => resumed.length >= expected.length);
      expect(resumed.map(({ checkpoint }) => checkpoint.id)).toEqual(expected);
    });

    test('old runs are read and forked with re_execute, and new ones recorded once', () =>
      expectForkableAndRecording(first));

    test("a tool that today's config denies to the source's provider does not run", async () => {
      const fork = await rig.fork(first.start, { ...CAPTURED, ...EXECUTE });
      expect(fork.marks.map(({ tool }) => tool)).toEqual(['save_report']);
    });

    test('nor does one that it denies to the model that the fork goes on with', async () => {
      const modelOverride = { mode: 'live', ref: MODELS.anthropic };
      const fork = await rig.fork(first.at('before_model_call')[1], { modelOverride, ...EXECUTE });
      expect(fork.marks).toEqual([]);
      expect(resultText(fork.results.at(-1).result)).toContain('tools.byProvider denies it');
    });

    test('a sandboxed source is refused now that its agent has no sandbox', async () => {
      const marks = rig.shellMarks();
      await expect(rig.fork(sandboxed.start, { ...CAPTURED, ...EXECUTE })).rejects.toThrow(/422.*ran in a sandbox/);
      expect(rig.shellMarks()).toEqual(marks);
    });

    test('the shell is refused now that its settings have changed', async () => {
      const fork = await rig.fork(shell.start, { ...CAPTURED, ...EXECUTE });
      expect(fork.shellMarks).toEqual([]);
      expect(resultText(fork.results[0].result)).toContain('have changed since the source ran');
    });
  });

  describe('at the last', () => {
    gatewayKilled(rig, {
      tools: { byProvider: undefined },
      plugins: { entries: { [PLUGIN_ID]: { hooks: { allowConversationAccess: false } } } },
    });

    test('without conversation access it records nothing, and says so in recorderStatus and the log', async () => {
      const before = await runIds();
      expect(await sendByHttp(rig.gateway, 'Write the #report')).toMatchObject({ reply: 'Revenue was 0.' });
      expect(await runIds()).toEqual(before);
      expect(await recorderStatus()).toEqual({ conversationAccess: false });
      expect(rig.gateway.log()).toMatch(/\[ocdt\].*"allowConversationAccess":true/);
    });
  });
});
