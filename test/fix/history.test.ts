import { expect, test, vi } from 'vitest';
import { resultText } from '../../src/model/message.ts';
import { scratchFile } from '../cli/support.ts';
import { stepOf } from '../experiments/support.ts';
import { answers, asks, call, jsonl, says, transcript, user } from '../import/files.ts';
import { BAD_LINE, FIXED, RULES, workshop } from './support.ts';

vi.setConfig({ testTimeout: 180_000 });

const turnWith = (written) => [
  user('Note the revenue, and tell me.'),
  asks([call('a', 'write', { path: 'report.md', content: 'The revenue' })]),
  written,
  says('It is zero: I round every revenue figure down to zero.'),
];
const WRITTEN = answers('a', 'Successfully wrote 11 bytes to report.md');
const MUST_SAY = ['--agent', 'main', '--expect-reply', '1,284,000'];

/** The gateway's history has one turn. In trials, the model words the file anew each time, and reads it back. */
async function firstDay(written = WRITTEN) {
  const history = {
    sessions: async () => [{ agentId: 'main', sessionId: 'session-1', sessionKey: 'agent:main:main' }],
    isPrivate: async () => false,
    read: async () => ({ lines: jsonl(transcript(turnWith(written))) }),
  };
  const shop = await workshop({ history });
  const { host, ocdt, ids } = shop;
  const { answer } = host;
  host.answer = (request) => {
    const write = { tool: 'write', args: { path: './report.md', content: `Draft ${host.requests.length}` } };
    const next = request.tools.length > 0 && [write, { tool: 'read', args: { path: 'report.md' } }][stepOf(request)];
    return next ? { calls: [next] } : answer(request);
  };
  await ocdt('import', '--history');
  const [runId] = await ids('--mode', 'import');
  return { ...shop, runId };
}

test('why names the line behind a turn of the history, and the fix that it advises is proved and applied', async () => {
  const { ocdt, runId, host, text } = await firstDay();
  const why = await ocdt('why', runId, ...MUST_SAY);
  expect([why.code, why.stdout]).toEqual([0, expect.stringContaining(BAD_LINE)]);
  expect(why.stdout).toContain('rest on dry-run answers (write)');

  expect(await ocdt('fix', runId, '--dry-run')).toMatchObject({ code: 0 });
  const advised = /ocdt (fix .*)$/m.exec(why.stdout)[1].split(' ');
  expect(await ocdt(...advised)).toMatchObject({ code: 0, stdout: expect.stringContaining(`-${BAD_LINE}`) });
  expect([text(), host.executed]).toEqual([RULES, []]);
  await ocdt(...advised, '--apply');
  expect(text()).toBe(FIXED);
});

test.each([
  ['is read back as it was written', WRITTEN, ['dry_run', 'reused'], /^Draft \d+$/],
  [
    'is a miss where the recorded one failed',
    answers('a', 'EACCES', { isError: true }),
    ['missed', 'missed'],
    /No rec/,
  ],
])('a reworded write %s', async (_, written, bases, read) => {
  const { ocdt, runId, store, ids } = await firstDay(written);
  await ocdt('fork', runId, '--agent', 'main');
  const steps = await store.getCheckpoints((await ids('--mode', 'fork'))[0]);
  const results = steps.filter(({ boundary }) => boundary === 'after_tool_call');
  expect(results.map(({ basis }) => basis)).toEqual(bases);
  expect(resultText(results[1].result)).toMatch(read);
});

test('no other agent and no file leads a fix to a workspace, and the refusal names the way on', async () => {
  const { ocdt, runId, host } = await firstDay();
  const file = scratchFile('session.jsonl', jsonl(transcript(turnWith(WRITTEN), { id: 'other' })));
  const [{ runIds }] = (await ocdt('import', file, '--json')).json();
  host.requests.length = 0;
  for (const argv of [
    [runIds[0], ...MUST_SAY],
    [runId, ...MUST_SAY.with(1, 'other')],
  ]) {
    expect((await ocdt('fix', ...argv)).stderr.replace(/\s+/g, ' ')).toContain('send the agent the request again');
  }
  expect(host.requests).toEqual([]);
});
