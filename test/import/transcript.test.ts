import { expect, test } from 'vitest';
import { stepsOf } from '../../src/model/steps.ts';
import { answers, asks, at, call, fails, importer, says, T0, TWO_TURNS, transcript, under, user } from './files.ts';

test.each([1, 2, 3, 4])('a transcript of version %i gives a run for each user turn', async (version) => {
  const { loadRuns, shown } = await importer();
  const [first, second] = await loadRuns(transcript(TWO_TURNS, { version }));
  expect(first.run).toMatchObject({
    mode: 'import',
    status: 'completed',
    sessionId: 'session-1',
    model: 'acme/large/2',
    startedAt: T0 + 1000,
    endedAt: T0 + 5000,
    reply: { preview: 'The Harbour café.' },
    totals: { modelCalls: 2, toolCalls: 2, failedToolCalls: 1, usage: { total: 230 } },
  });
  expect(second.steps.map((step) => step.boundary)).toEqual([
    ...['before_prompt_build', 'before_model_call', 'after_model_call', 'before_tool_call', 'after_tool_call'],
    ...['before_model_call', 'after_model_call', 'agent_end'],
  ]);
  expect(await shown(second.steps[0])).toHaveLength(5);
  expect((await shown(second.steps[1])).slice(-2)).toEqual(['The Harbour café.', 'Save that']);
  expect(second.steps[1].prompt).toEqual(user('Save that'));
  expect(second.steps[4]).toMatchObject({ toolName: 'save_report', args: { text: 'Harbour' } });
});

test('every branch gives its runs, each with its own history', async () => {
  const { loadRuns, shown } = await importer();
  const runs = await loadRuns(
    transcript([user('1'), says('one'), user('2a'), says('two a'), under('e2', user('2b')), says('two b')]),
  );
  expect(await Promise.all(runs.map(({ steps }) => shown(steps.at(-1))))).toEqual([
    ['1', 'one'],
    ['1', 'one', '2a', 'two a'],
    ['1', 'one', '2b', 'two b'],
  ]);
});

test('a second answer to one prompt is a run of its own, and a side row is not', async () => {
  const { loadRuns, shown } = await importer();
  const side = { type: 'custom', customType: 'note', appendMode: 'side' };
  const runs = await loadRuns(transcript([user('q'), side, under('e1', says('first')), under('e1', says('again'))]));
  expect(runs.map(({ run }) => [run.prompt.preview, run.reply.preview, run.totals.modelCalls])).toEqual([
    ['q', 'first', 1],
    ['q', 'again', 1],
  ]);
  expect(await shown(runs[1].steps[1])).toEqual(['q']);
});

test('a row with an unknown parent goes to the tip, which a leaf row moves', async () => {
  const { loadRuns, shown } = await importer();
  const leaf = { type: 'leaf', targetId: 'e2' };
  const runs = await loadRuns(
    transcript([user('1'), says('one'), user('2'), says('two'), leaf, under('gone', user('3')), says('three')]),
  );
  expect(await shown(runs[2].steps[1])).toEqual(['1', 'one', '3']);
});

test.each([
  [3, { firstKeptEntryId: 'e3' }],
  [1, { firstKeptEntryIndex: 3 }],
])('after a compaction in version %i the model sees the summary and what was kept', async (version, kept) => {
  const { loadRuns, shown } = await importer();
  const compaction = { type: 'compaction', summary: 'So far: one.', tokensBefore: 9, ...kept };
  const items = [user('1'), says('one'), user('2'), says('two'), compaction, user('3'), says('three')];
  const runs = await loadRuns(transcript(items, { version }));
  expect(await shown(runs[1].steps.at(-1))).toEqual(['1', 'one', '2', 'two']);
  expect(await shown(runs[2].steps[1])).toEqual(['So far: one.', '2', 'two', '3']);
});

test('a compaction in mid-turn begins another attempt', async () => {
  const { loadRuns, shown } = await importer();
  const compaction = { type: 'compaction', summary: 'Earlier.', firstKeptEntryId: 'e3' };
  const items = [
    user('1'),
    says('one'),
    user('2'),
    asks([call('a', 'read')]),
    answers('a', 'A'),
    compaction,
    says('two'),
  ];
  const [, { steps }] = await loadRuns(transcript(items));
  const retry = at(steps, 'before_model_call')[1];
  expect(retry.attempt).toBe(2);
  expect(await shown(retry)).toEqual(['Earlier.', '2', '', 'A']);
});

test('a reset empties the history, even for a row that links to before it', async () => {
  const { loadRuns, shown } = await importer();
  const items = [user('1'), says('one'), { type: 'reset', reason: 'new' }, under('e2', user('2')), says('two')];
  const [, { steps }] = await loadRuns(transcript(items));
  expect(await shown(steps[1])).toEqual(['2']);
});

test('the context has what the model was sent, and nothing that OpenClaw wrote for itself', async () => {
  const { loadRuns, shown } = await importer();
  const [{ run, steps }] = await loadRuns(
    transcript([
      says('New session', { provider: 'openclaw', model: 'delivery-mirror' }),
      { type: 'custom', customType: 'model-snapshot', data: {} },
      { type: 'thinking_level_change', thinkingLevel: 'high' },
      { type: 'custom_message', customType: 'hint', content: 'a hint' },
      { type: 'branch_summary', summary: 'a detour' },
      { role: 'hookMessage', content: 'a hook' },
      user('q'),
      says('a'),
    ]),
  );
  expect(run.totals.modelCalls).toBe(1);
  expect(steps[1].model).toEqual({
    provider: 'acme',
    model: 'large/2',
    api: 'openai-completions',
    thinkingLevel: 'high',
  });
  expect(await shown(steps[1])).toEqual(['a hint', 'a detour', 'a hook', 'q']);
});

test.each([
  ['completed', undefined, [fails('503'), fails('503'), says('at last')]],
  ['failed', '401 bad key', [fails('401 bad key')]],
  ['aborted', undefined, [asks([call('a', 'read')], { stopReason: 'aborted' })]],
  ['aborted', undefined, [asks([call('a', 'read')]), { type: 'custom', customType: 'openclaw:turn-aborted' }]],
  ['failed', 'no model', [{ type: 'custom', customType: 'openclaw:prompt-error', data: { error: 'no model' } }]],
  ['interrupted', 'The file has no end for this run.', [asks([call('a', 'read')]), answers('a', 'A')]],
])('a turn ends %s with the error %s', async (status, error, items) => {
  const { loadRuns } = await importer();
  const [{ run, steps }] = await loadRuns(transcript([user('q'), ...items]));
  expect([run.status, run.error]).toEqual([status, error]);
  expect(at(steps, 'agent_end')).toHaveLength(status === 'interrupted' ? 0 : 1);
});

test('a call through Tool Search is one call to its tool, and the calls of a script nest under it', async () => {
  const { loadRuns } = await importer();
  const nested = (parentToolCallId, toolName, isError) => ({
    role: 'custom',
    customType: 'openclaw.nested-tool.v1',
    excludeFromContext: true,
    content: '',
    details: { parentToolCallId, toolCallId: `in:${toolName}`, toolName, input: { n: 1 }, result: 'r', isError },
  });
  const calls = [call('a', 'tool_call', { id: 'x:execute_sql', args: { n: 1 } }), call('b', 'exec', { code: 'go()' })];
  const inner = [nested('a', 'execute_sql', true), nested('b', 'save_report', false)];
  const [{ steps }] = await loadRuns(
    transcript([user('q'), asks(calls), ...inner, answers('a', 'A'), answers('b', 'B'), says('ok')]),
  );
  const [sql, script] = stepsOf(steps)[0].calls;
  expect(sql.after).toMatchObject({ toolName: 'execute_sql', via: 'tool_search', args: { n: 1 }, isError: true });
  expect(sql.nested).toEqual([]);
  expect(script.nested.map((step) => step.after)).toMatchObject([{ toolName: 'save_report', parentToolCallId: 'b' }]);
  expect(steps.at(-1).context.length).toBe(5);
});

test('calls that share an id are paired in order, and other spellings of a call are read', async () => {
  const { loadRuns } = await importer();
  const calls = [{ type: 'toolUse', id: 'a', name: 'first', input: { n: 1 } }, call('a', 'second')];
  const results = [answers('a', '1'), { ...answers('a', ''), content: '2' }, answers('stale', '3')];
  const [{ run, steps }] = await loadRuns(transcript([user('q'), asks(calls), ...results, says('ok')]));
  expect(at(steps, 'after_tool_call').map(({ toolName, args, preview }) => [toolName, args, preview])).toEqual([
    ['first', { n: 1 }, '1'],
    ['second', {}, '2'],
  ]);
  expect(run.notices).toEqual([expect.stringContaining('answers no call')]);
});

test('a message that steers a run stays in that run', async () => {
  const { loadRuns, shown } = await importer();
  const own = { __openclaw: { runId: 'r1' } };
  const items = [user('q'), asks([call('a', 'read')], own), answers('a', 'A'), user('be brief'), says('ok', own)];
  const runs = await loadRuns(transcript(items, { version: 4 }));
  expect(runs.map(({ run }) => run.import.originalRunId)).toEqual(['r1']);
  expect(await shown(at(runs[0].steps, 'before_model_call')[1])).toEqual(['q', '', 'A', 'be brief']);
});

test('nonsense in usage and times counts as nothing', async () => {
  const { loadRuns } = await importer();
  const odd = [
    asks([], { usage: { input: '7', cost: { total: -7 } } }),
    says('a', { usage: { input: 1e308 }, timestamp: 9e99 }),
  ];
  const [{ run }] = await loadRuns(transcript([user('q'), ...odd]));
  expect(run.totals.usage).toEqual({ input: 7, output: 0, cacheRead: 0, cacheWrite: 0, total: 7 });
  expect(run.endedAt).toBe(T0 + 3000);
});

test.each([
  [{ body: '[Truncated]' }, true],
  [{ rows: { truncated: true, reason: 'trajectory-depth-limit' } }, true],
  [{ text: 'a long text...<truncated>' }, true],
  [{ code: '[Malformed diagnostic JSON redacted]' }, true],
  [{ command: 'curl -H "Authorization: Bearer ***" x' }, true],
  [{ command: 'login abcdef…wxyz' }, true],
  [{ command: 'rm -r $WORKSPACE_DIR/out' }, true],
  [{ code: '[Malfo…ted]' }, true],
  [{ code: 'let a …(1);' }, true],
  ['[Truncated]', true],
  [{ text: '我们等了很久很久…他终于来了，大家都很高兴' }, false],
  [{ text: 'Some ***bold*** words… and\n***\na truncated cone' }, false],
])('the arguments %j are marked as lossy: %s', async (args, isLossy) => {
  const { loadRuns } = await importer();
  const [{ run, steps }] = await loadRuns(transcript([user('q'), asks([call('a', 'exec', args)]), answers('a', 'A')]));
  expect(steps.slice(-2).map((step) => step.lossy)).toEqual(isLossy ? [['args'], ['args']] : [undefined, undefined]);
  expect(/never executed/.test(run.notices?.join() ?? '')).toBe(isLossy);
});
