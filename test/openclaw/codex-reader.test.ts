import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCodex } from '../../plugin/openclaw/capture/codex.ts';
import { textOf } from '../../src/model/message.ts';
import { jsonl } from '../import/files.ts';
import { rolloutRows } from '../import/fixtures/codex/read.ts';
import { scratchDir } from '../support/scratch.ts';

const ROWS = rolloutRows('rollout');
const [{ payload: META }] = ROWS;
const rowsOfType = (type) => ROWS.filter(({ payload }) => payload.type === type);
const upToEndOf = (turn) => ROWS.slice(0, ROWS.indexOf(rowsOfType('task_complete')[turn]) + 1);

/** A home of Codex's with these rows in the thread's file, and a way to read one of its turns. */
function homeWith(rows) {
  const folder = scratchDir();
  const day = join(folder, ...META.timestamp.slice(0, 10).split('-'));
  const path = join(day, `rollout-any-${META.id}.jsonl`);
  mkdirSync(day, { recursive: true });
  if (rows) writeFileSync(path, jsonl(rows));
  const read = (turn, { systemPrompt = '', sessionId = META.id } = {}) => {
    const [startedAt, endedAt] = ['task_started', 'task_complete'].map((type) =>
      Date.parse(rowsOfType(type)[turn].timestamp),
    );
    return readCodex({
      context: { runId: 'run', at: startedAt },
      input: { provider: 'openai', model: 'gpt-5.5', prompt: '', historyMessages: [], systemPrompt },
      output: { assistantTexts: ['An answer.'] },
      messages: [],
      calls: [],
      transcript: { runtime: 'codex', folder, sessionId },
      startedAt,
      endedAt,
      succeeded: false,
    });
  };
  return { path, read };
}

test('a later turn is read from what was added to the file', async () => {
  const { path, read } = homeWith(upToEndOf(0));
  expect((await read(0)).turn.steps).toHaveLength(3);
  // What was read before is not read again, so spoiling it changes nothing.
  writeFileSync(path, ' '.repeat(Buffer.byteLength(jsonl(upToEndOf(0)))));
  appendFileSync(path, jsonl(upToEndOf(1).slice(upToEndOf(0).length)));
  const { turn } = await read(1);
  expect([textOf(turn.prompt), textOf(turn.history.message), turn.notices]).toEqual([
    'Have some #mishaps',
    'There are twelve crates.',
    [],
  ]);
});

test('what OpenClaw gave the model and not Codex is part of the system prompt', async () => {
  const told = textOf(
    ROWS.find(({ payload }) => payload.role === 'developer').payload.content.map(({ text }) => ({
      type: 'text',
      text,
    })),
  );
  const promptFor = async (systemPrompt) => (await homeWith(ROWS).read(0, { systemPrompt })).turn.steps[0].systemPrompt;
  expect(await promptFor(told)).toBe('You count crates.');
  expect(await promptFor(`${told}\n\n## SOUL.md\nBe calm.`)).toBe('You count crates.\n\n## SOUL.md\nBe calm.');
});

test.for([
  ['no file', undefined, {}, 'no rollout of this thread'],
  ['an id that is a path', ROWS, { sessionId: `../${META.id}` }, 'no rollout of this thread'],
  ['rows of unknown types', ROWS.map((row) => ({ ...row, type: 'other' })), {}, 'format may have changed'],
  [
    'outputs of unknown types',
    ROWS.filter(({ payload }) => !/call|reasoning/.test(payload.type) && payload.role !== 'assistant'),
    {},
    'format may have changed',
  ],
])('with %s, the reader says what is missing', async ([, rows, options, reason]) => {
  expect(await homeWith(rows).read(0, options)).toEqual({ missing: expect.stringContaining(reason) });
});

test('a rollout with no usage keeps its steps, and says so', async () => {
  const { turn } = await homeWith(ROWS.filter(({ type, payload }) => !/token/.test(type + payload.type))).read(0);
  expect([turn.steps.length, turn.notices]).toEqual([3, [expect.stringContaining('no token counts')]]);
});
