import { expect, test } from 'vitest';
import {
  ARGS,
  bundle,
  closing,
  DEPTH_MARK,
  opening,
  runtime,
  TOOLS,
  toolEvents,
  trajectory,
  USAGE,
  written,
} from './events.ts';
import { answers, asks, at, call, fails, importer, says, T0, user } from './files.ts';

test.each([
  ['by id', { __openclaw: { runId: 'r1' } }],
  ['by time', {}],
])('a bundle counts each call and token once, and finds its runtime events %s', async (_, own) => {
  const { loadRuns, store } = await importer();
  const [{ run, steps }, ...others] = await loadRuns(bundle(own));
  expect(others).toEqual([]);
  expect(run).toMatchObject({
    status: 'completed',
    agentId: 'main',
    trigger: 'cron',
    channel: 'slack',
    sessionKey: 'agent:main:x',
    startedAt: T0,
    import: { format: 'trajectory-bundle', originalRunId: 'r1' },
    totals: { modelCalls: 2, toolCalls: 1, usage: { total: 230 } },
  });
  expect(at(steps, 'after_tool_call')).toMatchObject([{ args: ARGS, preview: '42', durationMs: 1000 }]);
  expect(await store.getContext(steps[1].checkpointId)).toMatchObject({ systemPrompt: 'Be exact.', tools: TOOLS });
});

test('a bundle that grew, or has lost its runtime events, adds no second run', async () => {
  const { load, store } = await importer();
  const events = bundle({ __openclaw: { runId: 'r1' } });
  const transcriptOnly = events.filter((event) => event.source === 'transcript');
  for (let length = 4; length <= events.length; length += 1) await load(events.slice(0, length));
  expect(await load(transcriptOnly)).toMatchObject({ imported: 0 });
  expect(await store.listRuns()).toMatchObject([{ status: 'completed', totals: { checkpoints: 8 } }]);
});

test("a bundle is read in the transcript's order, whatever its times say", async () => {
  const { loadRuns } = await importer();
  const [question, answer] = trajectory([written(user('q')), written(says('a'))]);
  const runs = await loadRuns([{ ...answer, ts: new Date(0).toISOString() }, question]);
  expect(runs.map(({ run }) => [run.prompt.preview, run.reply.preview])).toEqual([['q', 'a']]);
});

test('a fallback is one run with two attempts, though the transcript has only the second', async () => {
  const { loadRuns, shown } = await importer();
  const runs = await loadRuns(
    trajectory([
      ...[...opening(), written(user('q')), ...closing({ stopReason: 'error' }, 'error')],
      runtime('model.fallback_step', { fallbackStepFromFailureDetail: '429 slow down' }),
      ...[...opening(), written(says('a', { model: 'small' })), ...closing({ stopReason: 'stop' })],
    ]),
  );
  expect(runs.map(({ run }) => [run.status, run.model])).toEqual([['completed', 'acme/small']]);
  expect(at(runs[0].steps, 'after_model_call').map(({ attempt, error }) => [attempt, error])).toEqual([
    [undefined, '429 slow down'],
    [2, undefined],
  ]);
  expect(await shown(runs[0].steps.at(-1))).toEqual(['q', 'a']);
});

test('a run that was aborted before any output is one aborted run', async () => {
  const { loadRuns } = await importer();
  const runs = await loadRuns(
    trajectory([...opening(), written(user('q')), ...closing({ aborted: true }, 'interrupted')]),
  );
  expect(runs.map(({ run }) => [run.status, run.prompt.preview])).toEqual([['aborted', 'q']]);
});

test('an abort keeps the step that it cut off, which only the runtime events have', async () => {
  const { loadRuns, shown } = await importer();
  const start = [...opening(), written(user('q')), written(asks([call('call|1', 'execute_sql', ARGS)])), ...toolEvents];
  const abort = closing({ aborted: true }, 'interrupted');
  const next = [...opening({}, { runId: 'r2' }), written(user('next')), written(says('a'))];
  const [inTool, after] = await loadRuns(trajectory([...start, ...abort, ...next]));
  expect(inTool.steps.slice(-2)).toMatchObject([{ toolName: 'execute_sql', preview: '42' }, { boundary: 'agent_end' }]);
  expect(await shown(after.steps[1])).toEqual(['q', '', 'next']);
  const [inModel] = await loadRuns(trajectory([...start, written(answers('call|1', '43')), ...abort]));
  expect(at(inModel.steps, 'after_model_call').map((step) => step.finishReason)).toEqual(['toolUse', 'aborted']);
});

test('a call to an unknown tool, which OpenClaw strikes from the output, is put back', async () => {
  const { loadRuns } = await importer();
  const turn = [written(user('q')), written(asks([])), ...toolEvents, written(answers('call|1', 'Tool not found'))];
  const [{ steps }] = await loadRuns(trajectory([...opening(), ...turn]));
  expect(steps[2].output.content).toEqual([call('call|1', 'execute_sql', ARGS)]);
  expect(steps.at(-1)).toMatchObject({ args: ARGS, preview: 'Tool not found' });
});

test('the call that overflowed has the long context, and the next attempt the compacted one', async () => {
  const { loadRuns, shown } = await importer();
  const compaction = { source: 'transcript', type: 'session.compaction', data: { summary: 'In short.' } };
  const overflow = [...opening(), written(user('q')), runtime('model.completed', { stopReason: 'error' })];
  const [{ steps }] = await loadRuns(trajectory([...overflow, compaction, ...opening(), written(says('a'))]));
  const calls = at(steps, 'before_model_call');
  expect(await Promise.all(calls.map(shown))).toEqual([['q'], ['In short.']]);
  expect(calls.map((step) => step.attempt)).toEqual([undefined, 2]);
});

test('a system prompt and tools that OpenClaw cut are marked, and no marker is stored in their place', async () => {
  const { loadRuns, store } = await importer();
  const cut = {
    systemPrompt: { truncated: true, reason: 'trajectory-field-size-limit' },
    tools: [...TOOLS, '[Truncated]'],
  };
  const [{ run, steps }] = await loadRuns(trajectory([...opening(cut), written(user('q')), written(says('a'))]));
  expect(steps[1].lossy).toEqual(['systemPrompt', 'tools']);
  expect(run.notices).toContain('The system prompt was truncated in the file.');
  expect(await store.getContext(steps[1].checkpointId)).toMatchObject({ systemPrompt: undefined, tools: TOOLS });
});

test("a sidecar's run is the new part of its snapshot, with cut arguments mended from the tool events", async () => {
  const { loadRuns, shown } = await importer();
  const messages = [user('earlier'), says('before')];
  const own = [
    user('q'),
    asks([call('call1', 'execute_sql', { filter: DEPTH_MARK })]),
    answers('call1', '42'),
    says('a'),
  ];
  const completed = { usage: USAGE, messagesSnapshot: [...messages, ...own] };
  const [{ run, steps }] = await loadRuns(trajectory([...opening({ messages }), ...toolEvents, ...closing(completed)]));
  expect(run).toMatchObject({ import: { format: 'trajectory' }, totals: { modelCalls: 2, usage: { total: 230 } } });
  expect(run.coarse).toBeUndefined();
  expect(await shown(steps[1])).toEqual(['earlier', 'before', 'q']);
  expect(at(steps, 'before_tool_call').map(({ args, lossy }) => [args, lossy])).toEqual([[ARGS, undefined]]);
});

test.each([
  ['with a mark', [user('earlier'), says('before'), '[Truncated]']],
  ['without a mark', [user('earlier'), says('before', { timestamp: T0 - 5000 })]],
])('a snapshot that lost its end %s gives a coarse run from the other events', async (_, messagesSnapshot) => {
  const { loadRuns } = await importer();
  const completed = { usage: USAGE, assistantTexts: ['It is 42.'], messagesSnapshot };
  const request = { messages: messagesSnapshot };
  const [{ run, steps }] = await loadRuns(trajectory([...opening(request), ...toolEvents, ...closing(completed)]));
  expect(run).toMatchObject({
    coarse: true,
    status: 'completed',
    prompt: { preview: 'q' },
    reply: { preview: 'It is 42.' },
  });
  expect(run.totals.usage.total).toBe(230);
  expect(at(steps, 'after_tool_call')).toMatchObject([{ toolName: 'execute_sql', args: ARGS, preview: '42' }]);
});

test('a call that is known by name only can never be executed', async () => {
  const { loadRuns } = await importer();
  const [{ steps }] = await loadRuns(trajectory([...opening(), ...closing({ usage: USAGE, assistantTexts: ['a'] })]));
  expect(at(steps, 'before_tool_call')).toMatchObject([{ toolName: 'execute_sql', lossy: ['args'] }]);
});

test("the Codex harness's tool events are read", async () => {
  const { loadRuns } = await importer();
  const [{ steps }] = await loadRuns(
    trajectory([
      runtime('session.started'),
      runtime('prompt.submitted', { prompt: 'q' }),
      runtime('tool.call', { toolCallId: 'a', name: 'bash', arguments: { command: 'ls' } }),
      runtime('tool.result', { toolCallId: 'a', name: 'bash', status: 'failed', isError: true, output: 'denied' }),
      runtime('tool.call', { toolCallId: 'b', name: 'read', arguments: {} }),
      runtime('tool.result', { toolCallId: 'b', success: true, contentItems: [{ type: 'inputText', text: 'hi' }] }),
      ...closing({ assistantTexts: ['a'] }),
    ]),
  );
  expect(at(steps, 'after_tool_call')).toMatchObject([
    { toolName: 'bash', args: { command: 'ls' }, preview: 'denied', isError: true },
    { toolName: 'read', preview: 'hi', isError: false },
  ]);
});

test("a stated success does not hide a provider's error, and turns that share a run id stay apart", async () => {
  const { loadRuns } = await importer();
  const shared = { runId: 's1' };
  const first = [user('q'), fails('401 bad key')];
  const runs = await loadRuns(
    trajectory([
      ...[...opening({}, shared), ...closing({ messagesSnapshot: first }, 'success', shared)],
      ...opening({ messages: first }, shared),
      ...closing({ messagesSnapshot: [...first, user('again'), says('a')] }, 'success', shared),
    ]),
  );
  expect(runs.map(({ run }) => [run.status, run.error])).toEqual([
    ['failed', '401 bad key'],
    ['completed', undefined],
  ]);
});
