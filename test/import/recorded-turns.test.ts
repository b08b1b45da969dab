import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { scratchFile, setUp } from '../cli/support.ts';
import { importer, jsonl, TWO_TURNS, transcript } from './files.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const FILES = {
  'Claude Code': fixture('claude-code/session.jsonl.gz'),
  Codex: fixture('codex/rollout.jsonl.gz'),
  OpenClaw: Buffer.from(jsonl(transcript(TWO_TURNS))),
};

/** Imports the file after the gateway has recorded a run that is its first turn, but for `unlike`. */
async function afterRecording(format, unlike = {}) {
  const elsewhere = await importer();
  const turns = await elsewhere.loadRuns(FILES[format]);
  const { startedAt, endedAt, runtime, sessionId, prompt } = turns[0].run;
  const [message] = await elsewhere.store.reader.values([prompt.ref]);
  const { ocdt, record, store } = await setUp({ empty: true });
  const facts = { runtime, sessionId: runtime ? 'of-the-host' : sessionId, prompt: textOf(message) };
  await record({ runId: 'recorded', at: startedAt - 5, steps: [{ text: 'Done.' }], ...facts, ...unlike });
  await store.updateRun('recorded', { endedAt: unlike.endedAt ?? endedAt });
  const { stdout, stderr } = await ocdt('import', scratchFile('session.jsonl', FILES[format]));
  const imports = (await store.listRuns()).filter(({ mode }) => mode === 'import');
  return { stdout, stderr, passedOver: turns.filter(({ run }) => !imports.some(({ runId }) => runId === run.runId)) };
}

test.each(Object.keys(FILES))(
  'a turn of %s that was recorded is passed over, and the others are not',
  async (format) => {
    const { stdout, stderr, passedOver } = await afterRecording(format);
    expect(passedOver).toHaveLength(1);
    expect(stdout).toMatch(/\d runs, \d new/);
    expect(stderr.replace(/\s+/g, ' ')).toContain('Passed over 1 turn that the gateway has recorded already.');
  },
);

test.each([
  ['Claude Code', 'another prompt', { prompt: 'Water the plants' }],
  ['Claude Code', 'another runtime', { runtime: 'codex' }],
  ['Claude Code', 'an earlier end', { endedAt: 1 }],
  ['Codex', 'no step', { steps: [] }],
  ['OpenClaw', 'another session', { sessionId: 'session-2' }],
])('a turn of %s is imported beside a recording that has %s', async (format, _, unlike) => {
  expect((await afterRecording(format, unlike)).passedOver).toEqual([]);
});
