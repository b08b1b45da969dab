import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareRuns } from '../../src/diff/compare-runs.ts';
import { DiffEngine } from '../../src/diff/diff-engine.ts';
import { scratchStore } from '../support/scratch.ts';
import { REPORT_STEPS, recordTurn } from '../support/turns.ts';

async function compare(a, b) {
  const { store, hooks } = await scratchStore();
  recordTurn(hooks, { runId: 'a', ...a });
  recordTurn(hooks, { runId: 'b', ...b });
  return compareRuns(store, 'a', 'b');
}
const differences = (diff) => diff.steps.filter((step) => step.kind !== 'same');
const run = { runId: 'r', mode: 'live', status: 'completed', startedAt: 0 };
const plain = (a, b) => new DiffEngine().diff(run, a, run, b);
const call = (toolName, args, result) => ({ boundary: 'after_tool_call', toolName, args, result });
const [lookup, ...rest] = REPORT_STEPS;

test('another order of parallel calls and another time before the prompt are no difference', async () => {
  const steps = [{ ...lookup, calls: lookup.calls.toReversed() }, ...rest];
  const diff = await compare(
    { prompt: '[Mon 2026-01-05 10:00 UTC] Go' },
    { prompt: '[Tue 2026-01-06 11:30 UTC] Go', steps },
  );
  expect(diff.summary).toMatch(/^The runs are identical: 3 model calls and 3 tool calls/);
  expect(diff.identical).toBe(true);
});

test.each([0, 1, 2])('a call inserted at %i, with the model call that asked for it, is one difference', async (at) => {
  const diff = await compare({}, { steps: REPORT_STEPS.toSpliced(at, 0, { calls: [{ tool: 'read_notes' }] }) });
  expect(differences(diff)).toMatchObject([{ type: 'tool', kind: 'added' }]);
});

test('a changed result has a path, and a changed reply has a text diff', async () => {
  const calls = [{ ...lookup.calls[0], result: '[{"sum":42}]' }, lookup.calls[1]];
  const diff = await compare({}, { steps: [{ ...lookup, calls }, rest[0], { text: 'Revenue was 42.' }] });
  expect(diff.toolCallDiffs).toMatchObject([
    { toolName: 'execute_sql', argsChanged: false, resultChanges: [{ path: '$[0].sum', a: 0, b: 42 }] },
  ]);
  expect(diff.firstDivergence.description).toBe('Tool call execute_sql: the result changed ($[0].sum: 0 → 42)');
  expect(diff.reply.hunks.map((hunk) => hunk.text)).toEqual(['Revenue was ', '0', '42', '.']);
});

test.each(['prompt', 'systemPrompt', 'model'])('a changed %s is one difference, not one a call', async (field) => {
  const diff = await compare({}, { [field]: 'other' });
  expect(diff[field].changed).toBe(true);
  expect(differences(diff)).toHaveLength(1);
});

test('a failure shows in the status and in the last row', async () => {
  const diff = await compare({}, { steps: [lookup, { error: 'overloaded' }] });
  expect(diff.status).toEqual({ changed: true, a: 'completed', b: 'failed' });
  expect(diff.steps.at(-1)).toMatchObject({ type: 'end', kind: 'changed' });
});

test('an unknown run is refused by its id', async () => {
  const { store } = await scratchStore();
  await expect(compareRuns(store, 'nope', 'b')).rejects.toMatchObject({
    code: 'NOT_FOUND',
    message: expect.stringContaining('nope'),
  });
});

test('a before_tool_call alone is a call, and nested calls and edits count', () => {
  const begun = (args, more = {}) => ({ boundary: 'before_tool_call', toolName: 'sql', args, ...more });
  expect(plain([begun({ q: 1 })], [begun({ q: 2 })]).toolCallDiffs).toMatchObject([
    { argsChanged: true, resultChanged: false },
  ]);
  expect(plain([begun({})], [begun({}, { edits: ['replaced a message'] })]).identical).toBe(false);
  const script = (q) => [begun({}, { toolName: 'exec', toolCallId: 'p' }), begun({ q }, { parentToolCallId: 'p' })];
  expect(plain(script(1), script(2)).toolCallDiffs).toMatchObject([{ toolName: 'sql' }]);
});

test('details are no difference, but two long ids that round to one number are', () => {
  const result = (text, details) => [call('t', {}, { role: 'toolResult', content: [{ type: 'text', text }], details })];
  expect(plain(result('ok', { durationMs: 1 }), result('ok', { durationMs: 2 })).identical).toBe(true);
  expect(plain(result('[9007199254740992]'), result('[9007199254740993]')).identical).toBe(false);
});

test('JSON of any depth is compared', () => {
  const deep = (leaf) => [call('t', {}, `${'['.repeat(20_000)}${leaf}${']'.repeat(20_000)}`)];
  expect(plain(deep(1), deep(2)).toolCallDiffs[0].resultChanges).toHaveLength(1);
});

test('two far-apart insertions in a very long run are two differences', () => {
  const calls = Array.from({ length: 3000 }, (_, n) => call('t', { n }, 'ok'));
  const longer = calls.toSpliced(2990, 0, call('t', {}, 'x')).toSpliced(5, 0, call('t', {}, 'y'));
  expect(differences(plain(calls, longer)).map((step) => step.kind)).toEqual(['added', 'added']);
});

test('one call inserted anywhere among any calls is one difference', async () => {
  const anyCall = fc
    .tuple(fc.constantFrom('a', 'b'), fc.jsonValue({ maxDepth: 1 }), fc.jsonValue({ maxDepth: 1 }))
    .map((parts) => call(...parts));
  const property = fc.property(fc.array(anyCall), anyCall, fc.nat(10), (calls, extra, at) => {
    const longer = calls.toSpliced(at, 0, extra);
    expect(plain(calls, structuredClone(calls)).identical).toBe(true);
    expect(differences(plain(calls, longer))).toMatchObject([{ kind: 'added' }]);
    expect(differences(plain(longer, calls))).toMatchObject([{ kind: 'removed' }]);
  });
  await fc.assert(property, { seed: 1 });
});

test("the host's wrappers and the ids of a session are no difference", async () => {
  const turn = (id) => ({
    systemPrompt: `Be brief.\nRuntime: agent=main | session=agent:main:${id} | sessionId=${id} | os=Linux`,
    prompt: `Sender (untrusted metadata):\n\`\`\`json\n{ "message_id": "${id}" }\n\`\`\`\n\nGo`,
  });
  expect((await compare(turn('a'), turn('b'))).identical).toBe(true);
  const elsewhere = { ...turn('b'), systemPrompt: turn('b').systemPrompt.replace('Linux', 'Darwin') };
  const { hunks } = (await compare(turn('a'), elsewhere)).systemPrompt;
  expect(hunks.filter(({ kind }) => kind !== 'same').map(({ text }) => text)).toEqual(['Linux', 'Darwin']);
});

test('the summary names the place by the index of its checkpoint', async () => {
  const diff = await compare({}, { steps: [lookup, rest[0], { text: 'Revenue was 42.' }] });
  expect(diff.summary).toMatch(/^The runs differ in 1 step, at checkpoint 12\./);
});

test('other files at the end are a difference, unless neither run changed any', () => {
  const files = (...trees) => trees.map((tree) => ({ ...call('exec', {}, 'ok'), workspace: { tree } }));
  expect(plain(files('a', 'b'), files('a', 'c')).summary).toBe('The runs differ. The files at the end differ.');
  expect(plain(files('a', 'a'), files('b', 'b')).identical).toBe(true);
});

test('a miss is called a miss, and the summary says what the fork rests on', () => {
  const missed = {
    ...call('read', { path: 'b' }, 'No record.'),
    isError: true,
    basis: 'missed',
    miss: { action: 'error' },
  };
  const fork = { ...run, mode: 'fork', fork: { missedCalls: 1, staleCalls: 2 } };
  const diff = new DiffEngine().diff(run, [call('read', { path: 'a' }, 'ok')], fork, [missed]);
  expect(diff.firstDivergence.description).toMatch(/; missed in the second run: the recording has no such call$/);
  expect(diff.summary).toMatch(
    /The second run rests on 2 stale calls and 1 missed call, so its ending may not be true\.$/,
  );
});
