import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BENCH_RUNTIMES } from '../../bench/work/runtimes.ts';
import { readClaudeCode } from '../../plugin/openclaw/capture/claude-code.ts';
import { TranscriptTail } from '../../src/runtimes/transcript-tail.ts';
import { messagesIn } from '../../src/runtimes/turn.ts';
import { scratchDir } from '../support/scratch.ts';

// What the real program cannot be made to do on demand. The rows are those of a turn that it wrote.

const T0 = Date.UTC(2026, 0, 1);
const read = (transcript, at) =>
  readClaudeCode({ input: {}, transcript, startedAt: at, endedAt: at + 500, succeeded: true });

function session() {
  const folder = scratchDir();
  return { addTurn: BENCH_RUNTIMES.claude.transcriptIn(folder), path: join(folder, 'project', 'session.jsonl') };
}

test('a tail gives each row once, and waits for the end of a line', async () => {
  const path = join(scratchDir(), 'rows.jsonl');
  const bytes = Buffer.from(`{"n":1}\nnot JSON\n${JSON.stringify({ text: '🍰'.repeat(50_000) })}\n`);
  const tail = new TranscriptTail(path);
  writeFileSync(path, bytes.subarray(0, 100_002));
  expect(await Array.fromAsync(tail.rows())).toEqual([{ n: 1 }]);
  appendFileSync(path, bytes.subarray(100_002));
  expect([await Array.fromAsync(tail.rows()), tail.damagedLines]).toEqual([[{ text: '🍰'.repeat(50_000) }], 1]);
  expect([await Array.fromAsync(tail.rows()), await tail.wasRewritten()]).toEqual([[], false]);
  writeFileSync(path, '{}\n');
  expect(await tail.wasRewritten()).toBe(true);
});

test('a later turn is read from what was added alone', async () => {
  const { addTurn, path } = session();
  const first = await read(addTurn(T0), T0);
  writeFileSync(path, Buffer.alloc(readFileSync(path).length, '\n'));
  const { turn } = await read(addTurn(T0 + 1000), T0 + 1000);
  const outputs = messagesIn(turn.history).filter(({ role }) => role === 'assistant');
  expect([outputs, turn.notices]).toEqual([first.turn.steps.map(({ output }) => output), []]);
});

test('rows that are written late are waited for', async () => {
  const { addTurn, path } = session();
  const place = addTurn(T0);
  const whole = readFileSync(path);
  writeFileSync(path, whole.subarray(0, -200));
  setTimeout(() => appendFileSync(path, whole.subarray(-200)), 200);
  expect((await read(place, T0)).turn.steps.at(-1).output.stopReason).toBe('stop');
});

test('turns that end before the earlier ones are read each get their own steps', async () => {
  const { addTurn } = session();
  const times = [T0, T0 + 1000, T0 + 2000];
  const reads = await Promise.all(times.map((at) => [addTurn(at), at]).map(([place, at]) => read(place, at)));
  expect(reads.map(({ turn }) => [turn.startedAt, turn.steps.length])).toEqual(times.map((at) => [at, 4]));
});

test('a session that OpenClaw has not confirmed is taken only if it has the prompt', async () => {
  const transcript = { ...session().addTurn(T0), lastRowId: undefined };
  const withPrompt = (prompt) =>
    readClaudeCode({ input: { prompt }, transcript, startedAt: T0, endedAt: T0 + 500, succeeded: true });
  expect(await withPrompt('Do the #stocktake')).toHaveProperty('turn');
  expect(await withPrompt('Something else')).toHaveProperty('missing');
});

test('an id that is no file name is never used as a path', async () => {
  const place = session().addTurn(T0);
  expect(await read({ ...place, sessionId: '../project/session' }, T0)).toHaveProperty('missing');
});
