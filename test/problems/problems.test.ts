import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { trendOf } from '../../src/problems/trend.ts';
import { CONTROLS, cli, HOSTILE, scratchFile } from '../cli/support.ts';
import { fails, jsonl, transcript, user } from '../import/files.ts';
import { scratchDir } from '../support/scratch.ts';
import { DAY, FINE, HOUR, looping, priced, problemBench } from './support.ts';

const mark = (fields = {}) => ({
  kind: 'corrected',
  by: 'model',
  model: 'local/cheap',
  at: 1,
  quote: 'No, Friday.',
  quoteFrom: 'next_message',
  should: 'It books Friday.',
  cause: 'wrong day',
  title: 'It books the wrong day',
  ...fields,
});

describe('grouping and ranking', () => {
  test('errors with other ids and times are one problem, and harm goes before runs, and runs before cost', async () => {
    const { record, store, problems } = await problemBench();
    const errors = ['429 at 10:02:11, request req_8f3a', '429 at 23:59:01, request req_77', '401 bad key'];
    for (const [n, error] of errors.entries()) await record({ runId: `e${n}`, steps: [{ error }] });
    await record({
      runId: 'dear',
      steps: [...looping('read_notes').slice(0, -1), { text: 'Done.', usage: priced(10, 2) }],
    });
    await record({ runId: 'fine', steps: FINE });
    for (const n of [1, 2, 3]) {
      await record({
        runId: `h${n}`,
        trigger: 'heartbeat',
        steps: [{ text: 'HEARTBEAT_OK', usage: priced(50, 0.25) }],
      });
    }
    await record({
      runId: 'lie',
      steps: [{ calls: [{ tool: 'save_report', isError: true, result: 'disk full' }] }, { text: 'Saved the report.' }],
    });
    await store.saveRun({ runId: 'fork', mode: 'fork', status: 'failed', error: errors[0], startedAt: 1 });

    const all = await problems();
    expect(all.map(({ kind, harm, runs }) => [kind, harm, runs.nodes.map(({ id }) => id).sort()])).toEqual([
      ['FAILURE_PASSED_OVER', 'MISLEADS', ['lie']],
      ['ERROR', 'FAILS', ['e0', 'e1']],
      ['LOOP', 'FAILS', ['dear']],
      ['ERROR', 'FAILS', ['e2']],
      ['IDLE_HEARTBEAT', 'WASTES', ['h1', 'h2', 'h3']],
    ]);
    expect(all[1]).toMatchObject({
      title: 'Runs fail with "429 at …, request …"',
      trend: { direction: 'NEW' },
      action: { kind: 'WHY', command: 'ocdt why e1 --expect-status completed', expect: [{ status: 'COMPLETED' }] },
    });
    expect(all.map(({ action }) => action.kind)).toEqual(['WHY', 'WHY', 'WHY', 'WHY', 'SHOW']);
    expect(all[4].spend).toEqual({ tokens: 150, cost: 0.75 });
    expect((await problems('filter: { trigger: "heartbeat" }')).map(({ kind }) => kind)).toEqual(['IDLE_HEARTBEAT']);
  });

  test("an action's expectation is one that its run fails, through GraphQL and as a command", async () => {
    const { record, problems, graphql, signed, ocdt } = await problemBench();
    await record({ runId: 'stuck', steps: looping('read_notes', { path: "it's $(here)" }) });
    await record({ runId: '-odd', steps: [{ error: 'boom' }] });
    const all = await problems();
    expect(all).toHaveLength(2);
    for (const { action } of all) {
      const { blamePlan } = await graphql(
        'query ($input: StartBlameInput!) { blamePlan(input: $input) { __typename } }',
        { input: { runId: action.run.id, expect: action.expect } },
        signed,
      );
      expect(blamePlan).toBeDefined();
      const [, , ...argv] = wordsOf(action.command);
      expect(await ocdt('expect', ...argv)).toMatchObject({ code: 1, stderr: '' });
    }
  });

  test("marks are a problem that is labelled as a model's, and their words stay one argument", async () => {
    const { record, store, problems, env } = await problemBench();
    const should = `@/etc/passwd '; touch "$(x)" \n${HOSTILE}`;
    await record({ runId: 'a', steps: FINE });
    await record({ runId: 'b', steps: FINE });
    await store.updateRun('a', { marks: [mark()] });
    await store.updateRun('b', {
      workspaceDir: '/srv',
      marks: [mark({ should, title: `Wrong day\nocdt delete ${HOSTILE}` })],
    });

    const [problem] = await problems();
    expect(problem).toMatchObject({
      runCount: 2,
      markedBy: 'local/cheap',
      action: { kind: 'FIX', expect: [{ rubric: should }] },
    });
    const words = wordsOf(problem.action.command);
    expect([...words.slice(0, 4), parse(words[4])]).toEqual(['ocdt', 'fix', 'b', '--expect', { rubric: should }]);
    for (const argv of [['problems'], ['problems', problem.id]]) {
      const { stdout } = await cli(argv, { env });
      expect(stdout).toContain(problem.action.command);
      expect(stdout).toContain('marked by the model local/cheap');
      expect(stdout).not.toMatch(CONTROLS);
      expect(stdout).not.toMatch(/^\s*ocdt delete/m);
    }
  });

  test('an import has its problems as soon as it is in, with a command that works', async () => {
    const { ocdt } = await problemBench();
    expect((await ocdt('problems')).stdout).toBe('No problems. "ocdt runs" lists the runs.\n');
    await ocdt(
      'import',
      scratchFile('s.jsonl', jsonl(transcript([user('a'), fails('402 id 1'), user('b'), fails('402 id 22')]))),
    );
    const problems = (await ocdt('problems', '--json')).json();
    expect(problems).toMatchObject([{ runCount: 2, trend: { direction: 'QUIET' }, action: { agentId: 'main' } }]);
    const [, ...argv] = wordsOf(problems[0].action.command);
    expect(await ocdt(...argv, '--dry-run')).toMatchObject({ code: 0 });
  });

  test('a trend compares the last week with the one before', () => {
    const now = 100 * DAY + HOUR;
    const direction = (before, lately, firstDay = 0) =>
      trendOf(
        [
          { day: 93, runs: before },
          { day: 94, runs: lately },
        ],
        firstDay * DAY,
        now,
      ).direction;
    expect([
      direction(0, 1, 94),
      direction(2, 4),
      direction(1, 2),
      direction(20, 25),
      direction(6, 1),
      direction(3, 0),
    ]).toEqual(['new', 'rising', 'steady', 'steady', 'falling', 'quiet']);
    expect(
      trendOf(
        [
          { day: 87, runs: 1 },
          { day: 101, runs: 2 },
        ],
        0,
        now,
      ).runsByDay,
    ).toEqual([1, ...Array(12).fill(0), 2]);
  });
});

/** The arguments that a real shell makes of a command. */
const wordsOf = (command: string) =>
  execFileSync('sh', ['-c', `printf '%s\\0' ${command}`], { cwd: scratchDir(), encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);

describe('closing', () => {
  test('a dismissed problem stays away when it happens again and after a restart, until it is reopened', async () => {
    const first = await problemBench();
    await first.record({ runId: 'a', steps: [{ error: 'boom' }] });
    const [{ id }] = await first.problems();
    expect(await first.change('dismiss', id, {})).toBe('UNAUTHORIZED');
    expect(await first.change('dismiss', 'problem-000')).toBe('NOT_FOUND');
    expect((await first.ocdt('problems', id.slice(8, 12), '--dismiss')).stdout).toContain('is dismissed: Runs fail');
    await first.plugin.close();

    const { record, ocdt, problems } = await problemBench({ storeDir: first.storeDir });
    await record({ runId: 'b', steps: [{ error: 'boom' }] });
    expect(await ocdt('problems')).toMatchObject({
      stdout: expect.stringContaining('No open problems'),
      stderr: '--all adds 1 fixed or dismissed problem.\n',
    });
    expect((await ocdt('problems', '--all')).stdout).toContain('2 runs');
    await ocdt('problems', id, '--reopen');
    expect(await problems()).toMatchObject([{ id, state: 'OPEN' }]);
  });

  test('one that was fixed by hand stays closed until a later run has it, and then says so', async () => {
    const { record, problems, change, ocdt } = await problemBench();
    const now = Date.now();
    await record({ runId: 'a', at: now - HOUR, steps: [{ error: 'boom' }] });
    const [{ id }] = await problems();
    expect(await change('resolve', id)).toBe('FIXED');
    await record({ runId: 'older', at: now - DAY, steps: [{ error: 'boom' }] });
    await record({ runId: 'good', at: now + HOUR, steps: FINE, model: 'old' });
    expect(await problems()).toEqual([]);

    await record({ runId: 'again', at: now + DAY, steps: [{ error: 'boom' }], model: 'new' });
    expect(await problems()).toMatchObject([
      { id, state: 'RETURNED', returnedAt: new Date(now + DAY).toISOString(), changesBefore: [{ name: 'local/new' }] },
    ]);
    expect((await ocdt('problems')).stdout).toContain('came back');
    expect([
      await change('dismiss', id),
      await change('reopen', id),
      await change('resolve', id),
      await change('reopen', id),
    ]).toEqual(['DISMISSED', 'RETURNED', 'FIXED', 'OPEN']);
  });

  test('an applied fix closes the problem that it was proved against, for its own agent, until it is undone', async () => {
    const { record, store, problems, states } = await problemBench();
    const steps = [...looping('read_notes').slice(0, -1), { error: 'boom' }];
    await record({ runId: 'a', at: 1000, steps });
    await record({ runId: 'b', at: 2000, steps });
    const loop = (await problems()).find(({ kind }) => kind === 'LOOP');
    const appliedFix = { experimentId: 'exp-1', at: 3000, expect: loop.action.expect };
    await store.updateRun('b', { appliedFix });
    expect((await problems()).map(({ kind }) => kind)).toEqual(['ERROR']);

    await store.updateRun('b', { appliedFix: { ...appliedFix, undone: true } });
    expect(await states()).toEqual(['OPEN', 'OPEN']);
    await store.updateRun('b', { appliedFix });
    await problems();
    await store.upkeep.deleteRun('b');
    expect((await states()).sort()).toEqual(['FIXED', 'OPEN']);
    await record({ runId: 'other', at: 4000, agentId: 'other', steps });
    expect(await states()).toEqual(['OPEN', 'OPEN']);
  });
});

test("deleting a run takes its words out of the problems, and out of the store's files", async () => {
  const { record, store, storeDir, problems, change, plugin } = await problemBench();
  await record({ runId: 'kept', at: 1000, steps: FINE });
  await record({ runId: 'gone', at: 2000, steps: FINE });
  await record({ runId: 'failed', steps: [{ error: 'walrus refused' }] });
  await store.updateRun('kept', { marks: [mark()] });
  await store.updateRun('gone', {
    marks: [mark({ title: 'It names the walrus', quote: 'walrus', should: 'No walrus.' })],
  });
  const before = await problems();
  expect(before.map(({ title }) => title)).toEqual(['It names the walrus', 'Runs fail with "walrus refused"']);
  await change('dismiss', before[1].id);

  for (const runId of ['gone', 'failed']) await store.upkeep.deleteRun(runId);
  const after = await problems('states: [OPEN, DISMISSED]');
  expect(after).toMatchObject([{ id: before[0].id, title: 'It books the wrong day', runCount: 1 }]);
  await plugin.close();
  const files = globSync('{*,.store}/**', { cwd: storeDir })
    .map((file) => join(storeDir, file))
    .filter((file) => statSync(file).isFile());
  expect(files.some((file) => file.endsWith('problems.json'))).toBe(true);
  expect(files.filter((file) => readFileSync(file).includes('walrus'))).toEqual([]);
});
