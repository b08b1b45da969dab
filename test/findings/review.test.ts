import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { CONTROLS, HOSTILE, setUp, startCli } from '../cli/support.ts';
import { eventually } from '../support/service.ts';

const SHOULD = 'The agent books the day that the user named.';
const CORRECTED = { verdict: 'corrected', quote: 'I said Tuesday', should: SHOULD, title: 'Books the wrong day' };
const REVIEW = `mutation ($input: ReviewRunsInput!) {
  reviewRuns(input: $input) { readCount skipped { reason } stoppedBecause userErrors { code } }
}`;
const HOUR_MS = 3_600_000;

const sentIn = ({ messages }) => JSON.parse(textOf(messages[0]));
const saying = (verdict) => ({ text: `Here {you} go:\n\`\`\`json\n${JSON.stringify(verdict)}\n\`\`\`` });

/** A booking, the user's correction of it, and a reader that sees as much. */
async function withCorrection(options = {}) {
  const service = await setUp({ empty: true, ...options });
  const { host, record } = service;
  host.model.cheapModel = async () => 'cheap/small';
  host.answer = (request) => saying(sentIn(request).nextMessage?.includes('Tuesday') ? CORRECTED : { verdict: 'fine' });
  let at = Date.now() - 2 * HOUR_MS;
  const turn = async (runId, prompt, text, more = {}) => {
    at += 1000;
    await record({ runId, at, sessionKey: 'agent:main:chat', prompt, steps: [{ text }], ...more });
    await service.store.updateRun(runId, { endedAt: (more.at ?? at) + 500 });
  };
  await turn('booking', 'Book the dentist.', 'It is on Monday.');
  await turn('beat', '[OpenClaw heartbeat poll]', 'HEARTBEAT_OK', { trigger: 'heartbeat' });
  await turn('correction', 'No,  I said\nTuesday.', 'It is on Tuesday now.');
  const review = async (input = {}, headers = service.signed) =>
    (await service.graphql(REVIEW, { input: { runIds: ['booking'], readers: ['cheap/small'], ...input } }, headers))
      .reviewRuns;
  return { ...service, turn, review, run: (runId = 'booking') => service.store.getRun(runId) };
}

describe('ocdt review', () => {
  test('names the provider, and sends nothing until it is told to', async () => {
    const { ocdt, host, env } = await withCorrection();
    expect((await ocdt('review', '--dry-run')).stdout).toContain('cheap would read 2 turns, with cheap/small.');
    expect(await ocdt('review')).toMatchObject({ code: 2, stderr: expect.stringMatching(/cheap would read.*--yes/s) });
    expect((await startCli(['review'], { env, tty: 100, stdin: 'n\n' }).ended).stderr).toMatch(/cheap\/small.*Send/s);
    expect(host.requests).toEqual([]);
    await startCli(['review'], { env, tty: 100, stdin: 'y\n' }).ended;
    expect(host.requests.map(({ model }) => model.model)).toEqual(['small', 'small']);
  });

  test("marks a corrected turn as a model's opinion, and pays for each turn once", async () => {
    const { ocdt, host, graphql } = await withCorrection();
    const { stdout } = await ocdt('review', '--yes');
    expect(stdout).toContain(`corrected, in the opinion of the model cheap/small: ${SHOULD}`);
    expect(stdout).toContain('Read 2 turns and marked 1');
    expect((await ocdt('show', 'booking')).stdout).toContain('From the user, next: "I said Tuesday"');
    expect((await ocdt('problems')).stdout).toContain('Books the wrong day');

    expect((await ocdt('review', '--yes')).stderr).toContain('There is no turn to review.');
    expect((await ocdt('review', 'booking', '--yes')).stderr).toContain('reviewed already');
    expect(host.requests).toHaveLength(2);
    const { runs, stats } = await graphql(
      '{ runs { nodes { review { usage { total } } } } stats { spend { reviews { tokens } } } }',
    );
    const paid = runs.nodes.reduce((sum, { review }) => sum + (review?.usage.total ?? 0), 0);
    expect([stats.spend.reviews.tokens, paid > 0]).toEqual([paid, true]);
  });

  test('keeps to its budget over several requests', async () => {
    const { ocdt, host, turn } = await withCorrection();
    for (let n = 0; n < 28; n += 1) await turn(`more-${n}`, `Question ${n}`, 'Yes.');
    host.answer = () => ({ ...saying({ verdict: 'fine' }), usage: { input: 400, output: 100, totalTokens: 500 } });
    const result = await ocdt('review', '--yes', '--json', '--max-tokens', '14000');
    expect(result.stderr).toContain('would not fit in the budget');
    expect(result.json().spent.total).toBe(500 * host.requests.length);
    expect(host.requests.length).toBeGreaterThan(20);
    expect(host.requests.length).toBeLessThanOrEqual(28);
  });

  test('takes no limit in dollars for a reader that has no prices', async () => {
    const { ocdt, host, review } = await withCorrection();
    const { code, stderr } = await ocdt('review', '--yes', '--max-cost', '0.5');
    expect([code, stderr]).toEqual([2, expect.stringMatching(/no prices for cheap\/small.*--max-tokens/s)]);
    expect((await review({ maxCost: 0.5 })).userErrors).toEqual([{ code: 'INVALID_INPUT' }]);
    expect(host.requests).toEqual([]);
  });

  test("keeps a model's words as text in a terminal", async () => {
    const { ocdt, host } = await withCorrection();
    host.answer = () => saying({ ...CORRECTED, should: HOSTILE, title: HOSTILE });
    const { stdout } = await ocdt('review', 'booking', '--yes');
    expect(stdout).toContain('evil');
    expect(stdout).not.toMatch(CONTROLS);
  });
});

describe('a mark', () => {
  test.each([
    ['quotes nothing that is there', { ...CORRECTED, quote: 'I said Friday' }],
    ['quotes a letter', { ...CORRECTED, quote: 'a' }],
    ['calls it a correction and quotes the reply', { ...CORRECTED, quote: 'on Monday' }],
    ['does not say what should have happened', { ...CORRECTED, should: undefined }],
  ])('is dropped if it %s', async (_, verdict) => {
    const { ocdt, host, run } = await withCorrection();
    host.answer = () => saying(verdict);
    expect((await ocdt('review', 'booking', '--yes')).stdout).toContain('Dropped 1 mark');
    expect(await run()).toMatchObject({ review: { state: 'read' } });
    expect((await run()).marks).toBeUndefined();
  });

  test('lends its title to later reviews by the same model alone', async () => {
    const { review, host, turn } = await withCorrection();
    await review();
    await turn('third', 'Thanks', 'Welcome.');
    await review({ runIds: ['correction'] });
    await review({ runIds: ['third'], model: 'other/large', readers: ['other/large'] });
    expect(host.requests.map((request) => sentIn(request).knownFaults)).toEqual([[], [CORRECTED.title], []]);
  });

  test('stays out of an export, and goes with its run', async () => {
    const { review, ocdt } = await withCorrection();
    await review();
    const { stdout } = await ocdt('export', 'booking');
    expect([stdout.includes('on Monday'), stdout.includes('Tuesday'), stdout.includes(SHOULD)]).toEqual([
      true,
      false,
      false,
    ]);
    await ocdt('delete', 'booking');
    expect((await ocdt('problems')).stdout).not.toContain(CORRECTED.title);
  });

  test.each(['Telegram reaction added: 👎 by Robin on msg 42', 'Slack reaction added: :-1: by robin in #shed msg 1.2'])(
    'comes from %j with no model',
    async (event) => {
      const { turn, run, host } = await withCorrection();
      await turn(
        'liked',
        'System: [2026-03-01 08:00:00 UTC] Telegram reaction added: 👍 by Robin on msg 41\n\nHi',
        'Hi.',
      );
      await turn('idle', '[OpenClaw heartbeat poll]', 'HEARTBEAT_OK', { trigger: 'heartbeat' });
      await turn('next', `System: [2026-03-01 08:00:00 UTC] ${event}\n\nHello`, 'Hello.');
      await eventually(async () =>
        expect((await run('liked')).marks).toMatchObject([{ kind: 'thumbs_down', by: 'user' }]),
      );
      expect([(await run('correction')).marks, host.requests]).toEqual([undefined, []]);
    },
  );
});

describe('a review', () => {
  test('needs the token, and sends to no model but those that were named', async () => {
    const { review, host } = await withCorrection();
    expect((await review({}, {})).userErrors).toEqual([{ code: 'UNAUTHORIZED' }]);
    expect((await review({ readers: ['local/own'] })).skipped[0].reason).toContain('not among the readers');
    expect(host.requests).toEqual([]);
  });

  test('is on disk before the model is asked, and two at once pay once', async () => {
    const { review, host, run } = await withCorrection();
    const noted = [];
    host.answer = async () => {
      noted.push((await run()).review);
      return saying(CORRECTED);
    };
    const outcomes = await Promise.all([review(), review()]);
    expect(noted).toMatchObject([{ state: 'asked', usage: { total: expect.toSatisfy((total) => total > 0) } }]);
    expect(outcomes.map(({ readCount }) => readCount).sort()).toEqual([0, 1]);
  });

  test('reads a turn again after a garbled answer if it is named, and counts both tries', async () => {
    const { ocdt, host, run } = await withCorrection();
    host.answer = () => ({ text: '{"verdict": "corr' });
    expect((await ocdt('review', '--yes')).stderr).toMatch(/2 turns left out \(\w+, \w+\).*no verdict/s);
    expect((await ocdt('review', '--yes')).stderr).toContain('There is no turn to review.');
    host.answer = () => saying(CORRECTED);
    expect((await ocdt('review', 'booking', '--yes')).stdout).toContain('Read 1 turn and marked 1');
    expect((await run()).review).toMatchObject({ state: 'read', usage: { total: 2 * 115 } });
  });

  test('is planned again after a refusal that cost nothing, and not after a time-out', async () => {
    const { review, host, ocdt } = await withCorrection();
    const planned = async () => (await ocdt('review', '--dry-run', '--json')).json().runIds;
    const failing = (errorMessage) => () => ({ role: 'assistant', content: [], stopReason: 'error', errorMessage });
    host.answer = failing('401 bad key');
    expect((await review()).stoppedBecause).toContain('401 bad key');
    expect(await planned()).toContain('booking');
    host.answer = failing('504 timed out');
    expect((await review()).stoppedBecause).toContain('504');
    expect(await planned()).not.toContain('booking');
    expect(host.requests).toHaveLength(2);
  });

  test("falls back to the turn's own model where the cheap one may not see it", async () => {
    const { ocdt, host } = await withCorrection();
    host.model.cheapModel = async () => 'no/privacy';
    expect((await ocdt('review', '--dry-run', '--json')).json().readers).toMatchObject([{ model: 'local/scripted' }]);
  });

  test('waits for the answer to a fresh turn, unless that is named', async () => {
    const { ocdt, turn } = await withCorrection();
    await turn('fresh', 'Book the vet.', 'Booked.', { at: Date.now() });
    const planned = async (...runs) => (await ocdt('review', '--dry-run', '--json', ...runs)).json().runIds;
    expect([await planned(), await planned('fresh')]).toEqual([['correction', 'booking'], ['fresh']]);
  });

  test('leaves a session that has been excluded since, and its spend stays when the debugger stops', async () => {
    const first = await withCorrection();
    first.host.answer = ({ signal }) => once(signal, 'abort').then(() => ({ error: 'aborted' }));
    const cutOff = first.review().catch(() => {});
    await eventually(() => expect(first.host.requests).toHaveLength(1));
    await first.plugin.close();
    await cutOff;

    const { ocdt, store } = await setUp({ empty: true, storeDir: first.storeDir, excludeSessions: ['*:chat'] });
    expect((await store.getRun('booking')).review.usage.total).toBeGreaterThan(0);
    expect((await ocdt('review', 'correction', '--yes')).stderr).toContain('excluded');
  });
});

test("among several agents, an import is read by its own agent's model, or else is passed over with the way on", async () => {
  const { host, ocdt, post } = await setUp({ empty: true });
  const agents = (...ids) => ids.map((agentId) => ({ agentId, model: 'local/scripted', runtime: 'openclaw' }));
  const source = await withCorrection();
  const [runId] = (await post('/import', (await source.ocdt('export', 'last')).stdout)).body.runIds;
  host.model.agents = async () => agents('work', 'home');
  const { stdout, stderr } = await ocdt('review', runId, '--dry-run');
  expect((stdout + stderr).replaceAll('\n', ' ')).toContain('with --as or agentId');
  host.model.agents = async () => agents('work', 'main');
  await ocdt('review', runId, '--yes');
  expect(host.requests.map(({ subject }) => subject.facts.agentId)).toEqual(['main']);
});
