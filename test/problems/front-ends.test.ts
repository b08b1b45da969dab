import { expect, test } from 'vitest';
import { FIXED, workshop } from '../fix/support.ts';
import { forkBench } from '../support/forks.ts';
import { recordTurn } from '../support/turns.ts';
import { looping, problemsOf } from './support.ts';

test("/ocdt problems ranks the agent's problems, quotes this session's alone, and offers the next step", async () => {
  const { plugin, hooks, requests } = await forkBench({ turn: { steps: looping('read_notes') } });
  const say = (args, more = {}) => plugin._chat({ sessionKey: 'agent:main:test', args, inGroup: false, ...more });
  for (const runId of ['a', 'b'])
    recordTurn(hooks, { runId, sessionKey: 'agent:main:diary', steps: [{ error: 'walrus' }] });
  recordTurn(hooks, { runId: 'c', agentId: 'other', sessionKey: 'agent:other:main', steps: [{ error: 'boom' }] });

  const reply = await say('problems');
  expect(reply).toMatch(
    /^1\. error, in other sessions: fails, 2 runs.*\n2\. `.*read_notes.*`: fails, 1 run.*\nFor the next/,
  );
  expect(await say('problems', { sessionKey: 'agent:main:new' })).toMatch(/^1\. error, in other.*\n2\. loop, in other/);
  expect(await say('problems 1')).toMatch(
    /^error, in other sessions\.\nOn the gateway, run: ocdt problems [0-9a-f]{12}$/,
  );
  expect(await say('problems 2')).toMatch(/read_notes.*\nFinding the cause takes.*\/ocdt go/s);
  expect(await say('problems nine')).toContain('No problem has that number');
  const inGroup = await say('problems', { inGroup: true });
  expect(inGroup).toMatch(/^1\. loop: fails, 1 run.*\nThis is a group/);
  expect([reply + inGroup, requests]).toEqual([expect.not.stringContaining('walrus'), []]);
});

test("a problem's action starts a fix, which closes it once applied and opens it once undone", {
  timeout: 180_000,
}, async () => {
  const lab = await workshop();
  const { problems, states } = problemsOf(lab);
  const should = 'It gives the real figure.';
  const mark = {
    kind: 'corrected',
    by: 'model',
    at: 1,
    quote: 'zero',
    quoteFrom: 'reply',
    should,
    cause: 'zero',
    title: 'It says zero',
  };
  await lab.store.updateRun('source', { marks: [mark] });
  const [{ action }] = await problems();
  const { id } = await lab.proved({ runId: action.run.id, expect: action.expect });
  expect(await states()).toEqual(['OPEN']);

  await lab.act('applyFix', id);
  expect([lab.text(), await states()]).toEqual([FIXED, ['FIXED']]);
  await lab.act('undoFix', id);
  expect(await states()).toEqual(['OPEN']);
});
