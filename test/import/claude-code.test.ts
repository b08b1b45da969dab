import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { resultText } from '../../src/model/message.ts';
import { at, importer } from './files.ts';

// The real program wrote these: five turns, of which the third rewinds the second.
const bytesOf = (name) => readFileSync(new URL(`fixtures/claude-code/${name}`, import.meta.url));
const SESSION = bytesOf('session.jsonl.gz');
const LINES = gunzipSync(SESSION).toString().trimEnd().split('\n');
const ROWS = LINES.map((line) => JSON.parse(line));
/** What the scripted model counted for each request of each turn. */
const USAGE = JSON.parse(bytesOf('usage.json').toString());

const usageOf = ({ steps }) => at(steps, 'after_model_call').map(({ usage: { input, output } }) => ({ input, output }));
const storedFrom = async (...files) => {
  const { load, everything } = await importer();
  for (const file of files) await load(file);
  return everything();
};

test('each prompt is a run, and a message that takes several rows counts once', async () => {
  const runs = await (await importer()).loadRuns(SESSION);
  expect(runs.map(({ run }) => [run.prompt.preview, run.status, run.totals.toolCalls, run.reply?.preview])).toEqual([
    ['Do the #stocktake of the café 🍰', 'completed', 4, 'There are twelve crates.'],
    ['Please #greet', 'completed', 1, 'Result: hello'],
    ['Rather #delegate-and-wait', 'completed', 1, 'Delegated.'],
    ['Now #outgrow it', 'completed', 1, 'Done after compaction.'],
    ['Now #turn-down', 'failed', 1, undefined],
  ]);
  expect(runs.slice(0, 2).map(usageOf)).toEqual(USAGE.slice(0, 2));
  expect(runs[4].run).toMatchObject({ runtime: 'claude-cli', error: expect.stringContaining('refuses this') });
  expect(runs[4].run.totals.modelCalls).toBe(USAGE[4].length);
});

test('a turn has the history that the model got, after a rewind and after a compaction', async () => {
  const { loadRuns, shown, store } = await importer();
  const [, greet, rewound, compacted] = await loadRuns(SESSION);
  const [first] = at(greet.steps, 'before_model_call');
  expect(await shown(first)).toEqual(expect.arrayContaining(['counted', 'There are twelve crates.', 'Please #greet']));
  expect(await store.getContext(first.checkpointId)).toMatchObject({
    systemPrompt: 'You count crates.',
    tools: ROWS.find(({ shape }) => shape).shape.tools.map(({ name, input_schema }) => ({
      name,
      parameters: input_schema,
    })),
  });
  const afterRewind = await shown(at(rewound.steps, 'before_model_call')[0]);
  expect([afterRewind.includes('counted'), afterRewind.includes('Please #greet')]).toEqual([true, false]);
  const last = at(compacted.steps, 'before_model_call').at(-1);
  const summarised = await shown(last);
  expect([last.attempt, summarised.includes('counted'), summarised.includes('growing')]).toEqual([2, false, true]);
  expect(summarised.join()).toContain('The user asked for many things.');
});

test("a sub-agent's file gives a run that links to the turn that started it, whichever comes first", async () => {
  const { loadRuns } = await importer();
  const [child] = await loadRuns(bytesOf('subagent.jsonl.gz'));
  const parent = (await loadRuns(SESSION))[2];
  expect(child.run).toMatchObject({ spawnedByRunId: parent.run.runId, reply: { preview: 'There are 42.' } });
  expect(child.run.sessionId).not.toBe(parent.run.sessionId);
  expect(usageOf(parent).toSpliced(1, 0, ...usageOf(child))).toEqual(USAGE[2]);
});

test('a file that was imported as it grew, or that holds its rows twice, gives the same steps', async () => {
  const steps = (runs) => runs.map(({ run, steps }) => [run.runId, run.status, steps.map(({ context }) => context)]);
  const whole = steps(await storedFrom(SESSION));
  const ends = ROWS.flatMap(({ type }, index) => (type === 'api-request' ? index + 1 : []));
  expect(steps(await storedFrom(...ends.map((end) => ROWS.slice(0, end)), SESSION))).toEqual(whole);
  expect(steps(await storedFrom([...ROWS, ...ROWS]))).toEqual(whole);
});

test('a file without the rows of the requests still has its calls, prompt and tools', async () => {
  const { loadRuns, store } = await importer();
  const [first] = await loadRuns(ROWS.filter(({ type }) => !type.startsWith('api-request')));
  expect(usageOf(first)).toEqual(USAGE[0]);
  const { systemPrompt, tools } = await store.getContext(at(first.steps, 'before_model_call')[0].checkpointId);
  expect([systemPrompt, tools.length]).toEqual(['You count crates.', 3]);
});

test('a damaged line is named, its run says so, and the rest is kept', async () => {
  const { load, read } = await importer();
  const line = LINES.findIndex((text) => text.includes('"content":"counted"'));
  const { runIds, warnings } = await load(LINES.with(line, LINES[line].slice(0, 200)).join('\n'));
  expect([runIds.length, warnings.map(({ message }) => message)]).toEqual([
    5,
    [`Line ${line + 1} is not a whole JSON object, and was skipped.`],
  ]);
  const { run, steps } = await read(runIds[0]);
  expect([run.notices, at(steps, 'after_tool_call').length]).toEqual([[expect.stringContaining('damaged line')], 3]);
});

test('a turn whose prompt is lost keeps its steps', async () => {
  const [first] = await (await importer()).loadRuns(
    ROWS.toSpliced(
      ROWS.findIndex(({ type }) => type === 'user'),
      1,
    ),
  );
  expect([usageOf(first), first.run.notices]).toEqual([USAGE[0], [expect.stringContaining('no user message')]]);
});

test('a session whose messages have an unknown form is refused as that', async () => {
  const { load, everything } = await importer();
  await expect(load(ROWS.map(({ message, ...row }) => ({ ...row, payload: message })))).rejects.toMatchObject({
    code: 'UNRECOGNIZED_FORMAT',
    message: expect.stringContaining('a Claude Code session with no message that can be read'),
  });
  expect(await everything()).toEqual([]);
});

test('a file with only the messages counts their repeated usage once', async () => {
  const file = readFileSync(new URL('fixtures/other-formats/claude-code.jsonl', import.meta.url));
  const [{ run, steps }] = await (await importer()).loadRuns(file);
  expect(run.totals).toMatchObject({ modelCalls: 2, toolCalls: 1, usage: { input: 200, output: 20 } });
  expect(resultText(at(steps, 'after_tool_call')[0].result)).toBe('12');
});
