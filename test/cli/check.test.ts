import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { scratchDir } from '../support/scratch.ts';
import { eventually } from '../support/service.ts';
import { CONTROLS, HOSTILE, neverAnswers, REPORT, setUp, startCli } from './support.ts';

vi.setConfig({ testTimeout: 180_000 });

const OTHER_QUERY = { calls: [{ tool: 'execute_sql', args: { query: 'select 2' } }] };
const oneCallThenDone = ({ messages }) => (messages.length === 1 ? OTHER_QUERY : { text: 'Done.' });

test("a run passes if only its wording changed, which is said, under today's prompt and with no tool run", async () => {
  const { ocdt, host } = await setUp();
  const asRecorded = host.answer;
  host.answer = (request) => ({ ...asRecorded(request), text: 'It came to 0.' });
  const { code, stdout } = await ocdt('check', 'last');
  expect([code, stdout]).toEqual([0, expect.stringContaining('The reply changed: "Revenue was 0." → "It came to 0."')]);
  expect(stdout).toMatch(/1 run: 1 unchanged; 1 with another reply\n\nexp-\w+ · completed · 3 trials · [\d,]+ tokens/);
  const ofAgent = host.requests.filter(({ tools }) => tools.length > 0);
  expect(ofAgent.map(({ systemPrompt }) => systemPrompt)).toEqual(Array(9).fill("Today's prompt."));
  expect(host.executed).toEqual([]);
});

test('a given model and prompt, or the recorded prompt, are what the model gets', async () => {
  const { ocdt, host } = await setUp();
  expect((await ocdt('check', 'last', '--model', 'acme/big', '--system-prompt', 'New.')).code).toBe(0);
  expect(host.requests[0]).toMatchObject({ systemPrompt: 'New.', model: { model: 'big' } });
  await ocdt('check', 'last', '--recorded-prompt');
  expect(host.requests.at(-1).systemPrompt).toBe('You are an analyst.');
});

test('the table has the runs whose calls changed, and where', async () => {
  const { ocdt, host, record } = await setUp();
  await record({ runId: 'steady', steps: [OTHER_QUERY, { text: 'Done.' }] });
  host.answer = oneCallThenDone;
  const { code, stdout } = await ocdt('check', '--since', '1h');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^3f2a91c0 +fork-\w+ +Report the revenue +3 +execute_sql query: ".*" → "select 2"$/m);
  expect(stdout).toContain('2 runs: 1 unchanged, 1 changed');
  expect(stdout).toContain('The control differs in the same way');
  expect(stdout).not.toContain('steady');
});

test('a change of status alone counts', async () => {
  const { ocdt, host, record } = await setUp({ empty: true });
  await record({ runId: 'failed', steps: [{ error: 'rate limited' }] });
  host.answer = () => ({ text: 'Fine.' });
  const [verdict] = (await ocdt('check', 'last', '--json')).json();
  expect(verdict.changes).toEqual([{ at: null, description: 'status: failed → completed' }]);
});

test('every run that is picked is checked, and it is said if more fit', async () => {
  const { ocdt, record, store } = await setUp({ empty: true });
  for (let n = 0; n < 22; n += 1) {
    await record({ runId: `run${n}` });
    await store.updateRun(`run${n}`, { pinned: true });
  }
  const all = await ocdt('check', '--pinned', '--limit', '22', '--jobs', '22', '--repeat', '1');
  expect(all).toMatchObject({ code: 0, stdout: expect.stringContaining('22 runs: 22 unchanged') });
  expect((await ocdt('check', '--pinned', '--repeat', '1')).stdout).toContain('only the newest 20 are checked');
  const path = join(scratchDir(), 'junit.xml');
  expect((await ocdt('check', '--limit', '2', '--junit', path)).stdout).toContain('only the newest 2 are checked');
  expect(readFileSync(path, 'utf8')).toContain('tests="3" failures="0" errors="0" skipped="1"');
});

test('an exported file is a suite, under the agent that is named for it', async () => {
  const suite = join(scratchDir(), 'suite.jsonl');
  await (await setUp()).ocdt('export', 'last', '-o', suite);
  const { ocdt, host } = await setUp();
  expect(await ocdt('check', suite)).toMatchObject({ code: 2, stdout: expect.stringContaining('--agent: name') });
  expect(await ocdt('check', suite, 'last', '--agent', 'spare')).toMatchObject({ code: 0 });
  expect(new Set(host.requests.map(({ subject }) => subject.facts.agentId))).toEqual(new Set(['spare', 'main']));
});

test('the JUnit report tells changes, errors and skips apart, and keeps recorded text as text', async () => {
  const { ocdt, host, record } = await setUp({ empty: true });
  await record({ runId: 'odd', prompt: `<b>&"]]>${HOSTILE}\uffff` });
  await record({ runId: 'broken', prompt: 'break' });
  await record({ runId: 'open', end: null });
  host.answer = (request) => (textOf(request.messages[0]) === 'break' ? { error: '<down>' } : oneCallThenDone(request));
  const path = join(scratchDir(), 'reports', 'junit.xml');
  expect((await ocdt('check', 'odd', 'broken', 'open', '--junit', path)).code).toBe(2);
  const xml = readFileSync(path, 'utf8');
  expect(xml).toContain('tests="3" failures="1" errors="1" skipped="1"');
  expect(xml).toContain('name="&#60;b&#62;&#38;&#34;]]&#62;evil\\u001b');
  expect(xml).toMatch(/<error message="[^"]*&#60;down&#62;/);
  expect(xml).not.toMatch(CONTROLS);
  expect(xml).not.toContain('\uffff');
});

test('a check of nothing never passes', async () => {
  const { ocdt, record } = await setUp();
  await record({ runId: 'open', end: null });
  for (const argv of [[], ['--pinned'], ['open'], ['missing.jsonl'], [REPORT, '--since', '1h']]) {
    expect((await ocdt('check', ...argv)).code, argv.join(' ')).toBe(2);
  }
});

test('Ctrl-C cancels the forks under way and starts no more', async () => {
  const { env, host, record, ocdt } = await setUp();
  await record({ runId: 'second' });
  host.answer = neverAnswers;
  const check = startCli(['check', '--limit', '2', '--jobs', '1'], { env });
  await eventually(() => expect(host.requests).toHaveLength(1));
  expect((await check.interrupt()).code).toBe(2);
  expect((await ocdt('experiments', '--json')).json()).toMatchObject([{ status: 'CANCELLED', trialCount: 1 }]);
  expect(host.requests).toHaveLength(1);
});
