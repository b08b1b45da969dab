import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isLostResult } from '../../src/model/openclaw-losses.ts';
import { closing, opening, trajectory, written } from './events.ts';
import { answers, asks, at, call, fails, fixture, importer, iso, says, transcript, user } from './files.ts';

const runsOf = async (file) => (await importer()).loadRuns(typeof file === 'string' ? fixture(file) : file);
const statuses = async (items) => (await runsOf(transcript(items))).map(({ run }) => run.status);
const later = (seconds: number, message) => ({ type: 'message', timestamp: iso(seconds), message });
const mirror = (text: string, model = 'delivery-mirror') => says(text, { provider: 'openclaw', model, usage: {} });
const SNAPSHOT = { type: 'custom', customType: 'model-snapshot', data: {} };
const ABORTED = says('', { stopReason: 'aborted' });

test('a turn that yields to a sub-agent is completed', async () => {
  const [{ run }] = await runsOf('yield.jsonl');
  expect([run.status, run.error]).toEqual(['completed', undefined]);
  const yields = asks([call('a', 'sessions_yield')]);
  expect(await statuses([user('q'), yields, answers('a', 'ok'), ABORTED])).toEqual(['completed']);
  expect(await statuses([user('q'), yields, answers('a', 'no', { isError: true })])).toEqual(['interrupted']);
  expect(await statuses([user('q'), yields, answers('a', 'ok'), fails('503')])).toEqual(['failed']);
});

test('a prompt that is written again for each fallback is one run', async () => {
  const [{ run, steps }, ...others] = await runsOf('fallback-repeats-prompt.jsonl');
  expect(others).toEqual([]);
  expect(run).toMatchObject({ status: 'completed', model: 'cove/c1', totals: { usage: { total: 110 } } });
  expect(at(steps, 'after_model_call').map(({ attempt = 1, error }) => [attempt, error])).toEqual([
    [1, '429 slow down'],
    [2, '402 no credit'],
    [3, undefined],
  ]);
});

test.each([
  ['a timeout and another model', [ABORTED, SNAPSHOT, user('q')], ['completed']],
  ['an error before any output', [{ type: 'custom', customType: 'openclaw:prompt-error' }, user('q')], ['completed']],
  [
    'a marked retry',
    [fails('503'), user('[Retry after the previous model attempt failed or timed out]\n\nq')],
    ['completed'],
  ],
  ['an abort by the user', [ABORTED, user('q')], ['aborted', 'completed']],
  ['other words', [fails('503'), user('hello?')], ['failed', 'completed']],
  ['half an hour', [fails('503'), later(1800, user('q'))], ['failed', 'completed']],
  ['a failure that the user was told of', [fails('503'), mirror('⚠️ Agent failed'), user('q')], ['failed', 'completed']],
  ['an answer', [says('a'), user('q')], ['completed', 'completed']],
])('a prompt after %s is told from a new turn', async (_, items, expected) => {
  expect(await statuses([user('q'), ...items, says('a')])).toEqual(expected);
});

test("the command line's copy of an answer is no model call, unless it stands alone", async () => {
  const [{ run }] = await runsOf('cli-echo.jsonl');
  expect(run.totals).toMatchObject({ modelCalls: 2, usage: { total: 1000 } });
  const cli = says('a', { api: 'cli' });
  const turns = [
    [user('alone'), cli],
    [user('as a fallback'), fails('503'), cli],
    [user('with the answer missing'), asks([call('a', 'read')]), answers('a', 'A'), cli],
  ];
  const runs = await runsOf(transcript(turns.flat()));
  expect(runs.map(({ run }) => [run.status, run.reply.preview, run.totals.modelCalls, run.totals.usage.total])).toEqual(
    [
      ['completed', 'a', 1, 115],
      ['completed', 'a', 2, 115],
      ['completed', 'a', 1, 115],
    ],
  );
});

test('cached tokens that `input` includes are counted once', async () => {
  const [{ run }] = await runsOf('gemini-cached.jsonl');
  expect(run.totals.usage).toEqual({ input: 100, output: 50, cacheRead: 900, cacheWrite: 0, total: 1050 });
});

test("a mirror under OpenClaw's earlier name is no model call", async () => {
  const [{ run }] = await runsOf('clawdbot-mirror.jsonl');
  expect(run).toMatchObject({ model: 'acme/a1', reply: { preview: 'Hello.' }, totals: { modelCalls: 1 } });
});

test('a turn with only its delivered reply is completed, unless that reports a failure', async () => {
  const { loadRuns, store } = await importer();
  const [{ run }] = await loadRuns(fixture('mirror-only.jsonl'));
  expect(run).toMatchObject({ status: 'completed', notices: [expect.stringContaining('no model calls')] });
  expect(await store.reader.values([run.reply.ref])).toMatchObject([{ content: [{ text: 'Twelve.' }] }]);
  const error = '⚠️ Agent failed before reply: no key.';
  const [failed] = await loadRuns(transcript([user('q'), mirror(error, 'gateway-injected')]));
  expect(failed.run).toMatchObject({ status: 'failed', error });
});

test('each delivery is kept with its place, but not a reminder that comes hours later', async () => {
  const [{ run, steps }] = await runsOf('sent-twice.jsonl');
  expect(run.notices).toBeUndefined();
  expect(run.deliveries.map(({ text, afterIndex }) => [text, steps[afterIndex].boundary, afterIndex])).toEqual([
    ['Ten crates.', 'before_tool_call', 7],
    ['Ten crates.', 'after_model_call', 10],
  ]);
  const long = `${'word '.repeat(99)}cut-in-the-middle`;
  const [quiet] = await runsOf(transcript([user('q'), says('a'), mirror(long), later(7200, mirror('Reminder'))]));
  expect(quiet.run.deliveries.map(({ text }) => text)).toEqual([`${'word '.repeat(99)}…`]);
});

test('a request that was refused is a model call with its error', async () => {
  const [{ run, steps }] = await runsOf('codex-refused.trajectory.jsonl');
  expect(run).toMatchObject({ status: 'failed', model: 'acme/a1', totals: { modelCalls: 1 } });
  expect(at(steps, 'after_model_call')).toMatchObject([{ finishReason: 'error', error: '400 unknown tool type' }]);
  expect(run.notices.join()).not.toContain('truncated');
  const refused = [...opening(), written(user('q')), ...closing({ promptError: '400' }, 'error')];
  const [inBundle] = await runsOf(trajectory(refused));
  expect(inBundle.run).toMatchObject({ status: 'failed', error: '400', totals: { modelCalls: 1 } });
});

test('calls whose events were lost show their summaries and the last error, and claim no success', async () => {
  const [{ run, steps }] = await runsOf('lost-results.trajectory.jsonl');
  const calls = at(steps, 'after_tool_call');
  expect(calls.map((step) => [step.toolName, step.args.summary, step.isError, isLostResult(step)])).toEqual([
    ['read', 'from shelf.txt', false, true],
    ['exec', 'discard blue', true, false],
  ]);
  expect([calls[1].preview, calls[1].lossy, run.totals.failedToolCalls]).toEqual(['permission denied', ['args'], 1]);
});

test.each([['atif.json', 'an ATIF trajectory']])('%s is refused as %s', async (name, kind) => {
  const { load } = await importer();
  await expect(load(readFileSync(new URL(`fixtures/other-formats/${name}`, import.meta.url)))).rejects.toMatchObject({
    code: 'UNRECOGNIZED_FORMAT',
    message: expect.stringContaining(`This file is ${kind}`),
  });
});

test("previews show the user's words", async () => {
  expect((await runsOf('wrapped-prompts.jsonl')).map(({ run }) => run.prompt.preview)).toEqual([
    'How many crates are left?',
    'Order ten more.',
    'Did the order go out?',
  ]);
});

test("a command's exit code is kept, and finds the run", async () => {
  const { loadRuns, store } = await importer();
  const [{ steps }] = await loadRuns(fixture('exit-code.jsonl'));
  expect(at(steps, 'after_tool_call')).toMatchObject([{ exitCode: 2, isError: false }]);
  expect(await store.reader.count([{ failedTool: 'exec' }, { anyToolFailed: true }])).toEqual([1, 1]);
});

test('a heartbeat is known by its prompt, and is hidden like a recorded one', async () => {
  const { loadRuns, store } = await importer();
  const runs = await loadRuns(fixture('heartbeat.jsonl'));
  expect(runs.map(({ run }) => run.trigger)).toEqual(['heartbeat', undefined]);
  expect(await store.reader.count([{ hideHeartbeats: true }])).toEqual([1]);
});

test("a compaction's summary and size, and the cache's reads and writes, are kept", async () => {
  const { loadRuns, store } = await importer();
  const [, { steps }] = await loadRuns(fixture('compaction.jsonl'));
  const { messages } = await store.getContext(at(steps, 'before_model_call')[1].checkpointId);
  expect(messages[0]).toMatchObject({ summary: 'No summary could be made.', tokensBefore: 150_000 });
  const usages = (await loadRuns(fixture('cache-rewritten.jsonl'))).map(({ run }) => run.totals.usage);
  expect(usages.map(({ cacheWrite, cacheRead }) => [cacheWrite, cacheRead])).toEqual([
    [50_000, 0],
    [50_000, 0],
    [0, 50_000],
  ]);
});

test('a negative input count is taken off the cached tokens, so the total is the stated one', async () => {
  const [{ run }] = await (await importer()).loadRuns(fixture('negative-input.jsonl'));
  expect(run.totals.usage).toEqual({ input: 0, output: 100, cacheRead: 29_600, cacheWrite: 0, total: 29_700 });
});
