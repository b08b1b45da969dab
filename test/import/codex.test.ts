import { readFileSync } from 'node:fs';
import { zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { resultText, textOf } from '../../src/model/message.ts';
import { at, importer, jsonl } from './files.ts';
import { rolloutRows, USAGE } from './fixtures/codex/read.ts';

const ROWS = rolloutRows('rollout');

const usageOf = ({ steps }) => at(steps, 'after_model_call').map(({ usage: { input, output } }) => ({ input, output }));
const callsOf = ({ steps }) => at(steps, 'after_tool_call');
const runsOf = async (file) => (await importer()).loadRuns(file);
const storedFrom = async (...files) => {
  const { load, everything } = await importer();
  for (const file of files) await load(file);
  return everything();
};

test("each prompt is a run, and a call's usage counts once, though the file has it twice", async () => {
  const runs = await runsOf(ROWS);
  expect(runs.map(({ run }) => [run.prompt.preview, run.status, run.totals.toolCalls, run.reply?.preview])).toEqual([
    ['Do the #stocktake of the café 🍰', 'completed', 3, 'There are twelve crates.'],
    ['Have some #mishaps', 'completed', 4, 'No luck.'],
    ['Now #outgrow it', 'completed', 1, 'Done after compaction.'],
    ['Now #refuse', 'failed', 0, undefined],
  ]);
  for (const read of runs.slice(0, 3)) expect(usageOf(read)).toEqual(USAGE[read.run.prompt.preview]);
  expect(runs[0].run.notices).toBeUndefined();
  expect(runs[3].run).toMatchObject({
    runtime: 'codex',
    model: 'openai/gpt-5.5',
    error: expect.stringContaining('refuses this'),
  });
});

test('a command goes by the name exec, with its exit code and the text that the model saw', async () => {
  const [stocktake, mishaps] = await runsOf(ROWS);
  expect(callsOf(stocktake)[0]).toMatchObject({
    toolName: 'exec',
    args: { command: 'cat stock.txt; echo 0 > stock.txt' },
    exitCode: 0,
  });
  expect(callsOf(mishaps).map(({ exitCode, isError }) => [exitCode, !!isError])).toEqual([
    [0, false],
    [undefined, true],
    [3, false],
    [undefined, true],
  ]);
  const { result, toolCallId } = callsOf(mishaps)[2];
  expect(resultText(callsOf(stocktake)[0].result)).toBe('12\n');
  expect(textOf(result)).toBe(
    ROWS.find(({ payload }) => payload.call_id === toolCallId && payload.output).payload.output,
  );
});

test.for([
  ['rollout', 2, 'which the provider has encrypted'],
  ['own-summary', 0, 'The user asked for many things.'],
])('in %s a turn has its history, and after a compaction the summary', async ([name, turn, summary]) => {
  const { loadRuns, store, shown } = await importer();
  const calls = at((await loadRuns(rolloutRows(name)))[turn].steps, 'before_model_call');
  expect((await shown(calls[0])).includes('There are twelve crates.')).toBe(turn > 0);
  const { systemPrompt, messages } = await store.getContext(calls.at(-1).checkpointId);
  expect([systemPrompt, calls.at(-1).attempt]).toEqual(['You count crates.', 2]);
  expect(messages.filter(({ role }) => role === 'assistant')).toEqual([]);
  expect(messages.at(-1)).toMatchObject({ role: 'compactionSummary', summary: expect.stringContaining(summary) });
});

test("a script's calls are nested in it", async () => {
  const [script] = await runsOf(rolloutRows('code-mode'));
  const { toolCallId } = callsOf(script).at(-1);
  expect(callsOf(script)).toMatchObject([
    { toolName: 'exec', args: { command: 'cat missing.txt' }, exitCode: 1, parentToolCallId: toolCallId },
    { toolName: 'apply_patch', parentToolCallId: toolCallId },
    { toolName: 'exec', via: 'code_mode' },
  ]);
});

test("a sub-agent's file has one run, with its parent's turns as its history", async () => {
  const { loadRuns, shown } = await importer();
  const children = await loadRuns(rolloutRows('subagent'));
  const [, parent] = await loadRuns(rolloutRows('code-mode'));
  expect(children).toMatchObject([{ run: { spawnedByRunId: parent.run.runId, reply: { preview: 'There are 42.' } } }]);
  expect(await shown(at(children[0].steps, 'before_model_call')[0])).toContain('Run a #plain-script');
  expect(usageOf(parent).length + usageOf(children[0]).length).toBe(USAGE['Now #hand-over'].length);
});

test('a file that grew, was packed or was joined to itself gives the same runs', async () => {
  const whole = await storedFrom(ROWS);
  const timeless = (runs) => runs.map(({ run, steps }) => [run.runId, run.status, run.totals, steps.length]);
  for (let length = 1; length < ROWS.length; length += 7)
    expect(timeless(await storedFrom(ROWS.slice(0, length), ROWS)), `after ${length} rows`).toEqual(timeless(whole));
  expect(await storedFrom(zstdCompressSync(jsonl(ROWS)))).toEqual(whole);
  expect(await storedFrom([...ROWS, ...ROWS])).toEqual(whole);
});

test('with only the events for usage, as older versions write, a repeated one counts once', async () => {
  const older = ROWS.flatMap(({ ordinal: _, ...row }) =>
    row.type === 'token_usage_record' ? [] : row.payload.type === 'token_count' ? [row, row] : [row],
  );
  for (const read of (await runsOf(older)).slice(0, 2)) expect(usageOf(read)).toEqual(USAGE[read.run.prompt.preview]);
  const [{ run }] = await runsOf(readFileSync(new URL('fixtures/other-formats/codex-rollout.jsonl', import.meta.url)));
  expect(run).toMatchObject({
    reply: { preview: 'Twelve.' },
    totals: { modelCalls: 2, toolCalls: 1, usage: { total: 220 } },
  });
});

test('a damaged line and an unknown item are named, and the rest is kept', async () => {
  const { load, read } = await importer();
  const lines = jsonl(ROWS).split('\n');
  const damaged = lines.findIndex((line) => line.includes('"custom_tool_call_output"'));
  lines[damaged] = lines[damaged].slice(0, 60);
  const { warnings, runIds } = await load(lines.join('\n').replace('"type":"reasoning"', '"type":"musing"'));
  expect([warnings.map(({ message }) => message), runIds.length]).toEqual([
    [expect.stringContaining(`Line ${damaged + 1} is not a whole JSON object`)],
    4,
  ]);
  expect((await read(runIds[0])).run.notices).toEqual([
    expect.stringContaining('unknown type "musing"'),
    expect.stringContaining('A damaged line'),
  ]);
});

test('a rollout whose rows are all unknown is refused as such, and nothing is stored', async () => {
  const { load, everything } = await importer();
  await expect(load(ROWS.map((row) => ({ ...row, type: `v2_${row.type}` })))).rejects.toMatchObject({
    code: 'UNRECOGNIZED_FORMAT',
    message: expect.stringContaining('like a Codex rollout, but in an unknown format'),
  });
  expect(await everything()).toEqual([]);
});

test.for([[null], [7], [[[]]]])('%j in any field stops no import', async ([odd]) => {
  const { load } = await importer();
  const rows = [...ROWS, ...rolloutRows('code-mode')].filter((row) => JSON.stringify(row).length < 20_000);
  for (const field of new Set(rows.flatMap(({ payload }) => Object.keys(payload)))) {
    const changed = rows.map((row) =>
      field in row.payload ? { ...row, payload: { ...row.payload, [field]: odd } } : row,
    );
    await expect(load(changed), field).resolves.toHaveProperty('runIds');
  }
});
