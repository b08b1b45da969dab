import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { callGateway, newSessionKey, sendByChat } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';

const REVIEW_WAIT_MS = 220_000;

export function derivedRuns(rig) {
  const say = (message, sessionKey) => sendByChat(rig.gateway, message, { sessionKey });
  const create = async (params) =>
    (await callGateway(rig.gateway, 'sessions.create', { agentId: 'main', ...params })).key;
  const excludedKey = () => `agent:main:diary-${randomUUID()}`;
  const PRIVATE_SESSIONS = [
    ['an incognito session', () => create({ incognito: true })],
    ['an excluded session', excludedKey],
    ['an excluded agent', () => newSessionKey('private')],
  ];

  /** Waits until the model has had a request that holds all of `words`. */
  const modelGets = (words, limitMs) =>
    waitFor(
      `a request with ${words.join(' and ')}`,
      () =>
        rig.model.requests.some(({ messages }) =>
          words.every((word) => messages.some(({ text }) => text.includes(word))),
        ),
      limitMs,
    );

  /** The runs that are recorded while `work` goes on. A last turn proves that the recorder has caught up. */
  async function recordedDuring(work) {
    const earlier = new Set((await rig.client.runs()).map(({ runId }) => runId));
    await work();
    const last = await rig.record('Be #plain');
    return (await rig.client.runs()).filter(({ runId }) => !earlier.has(runId) && runId !== last.run.runId);
  }

  test.each(PRIVATE_SESSIONS)('a sub-agent of %s and its announcement are left out', async (_, newKey) => {
    const secret = `secret-${Date.now()}`;
    const runs = await recordedDuring(async () => {
      await say(`#spawn-main ${secret}`, await newKey());
      await modelGets([`The child read ${secret}`]);
    });
    expect(runs).toEqual([]);
  });

  test("an excluded agent's result is left out when it is announced to a session that is recorded", async () => {
    let turn = { runId: '' };
    const runs = await recordedDuring(async () => {
      turn = await say('#spawn-private secret-result', newSessionKey());
      await modelGets(['The child read secret-result']);
    });
    expect(runs.map(({ runId }) => runId)).toEqual([turn.runId]);
  });

  test('a sub-agent of a recorded session and its announcement are background work', async () => {
    const sessionKey = newSessionKey();
    const { runId } = await say('#spawn-main public-task', sessionKey);
    const child = await rig.client.ended(({ spawnedByRunId }) => spawnedByRunId === runId);
    const announcement = await rig.client.ended((run) => run.sessionKey === sessionKey && run.runId !== runId);
    expect(child).toMatchObject({
      background: true,
      prompt: { preview: expect.stringMatching(/^#child public-task/) },
    });
    expect(announcement.background).toBe(true);
    expect((await rig.client.ended((run) => run.runId === runId)).background).toBeUndefined();
  });

  test('a fork of an excluded session is left out, and so is a fork of that', async () => {
    const runs = await recordedDuring(async () => {
      let sessionKey = excludedKey();
      for (const turn of ['secret-forked', 'first fork', 'second fork']) {
        await say(`Be #plain, ${turn}`, sessionKey);
        sessionKey = await create({ parentSessionKey: sessionKey, fork: true });
      }
      await modelGets(['secret-forked', 'second fork']);
    });
    expect(runs).toEqual([]);
  });

  test("a fork of a recorded session is a person's turn like any other", async () => {
    const { run: parent } = await rig.record('Be #plain');
    const sessionKey = await create({ parentSessionKey: parent.sessionKey, fork: true });
    expect((await rig.record('Be #plain', { sessionKey, send: sendByChat })).run.background).toBeUndefined();
  });

  test('a memory flush is background work of a recorded session, and left out for an excluded one', async () => {
    const turns = [];
    const runs = await recordedDuring(async () => {
      for (const [word, sessionKey] of [
        ['secret-flushed', excludedKey()],
        ['public-flushed', newSessionKey()],
      ]) {
        turns.push(await say(`Be #huge, ${word}`, sessionKey), await say('Be #plain', sessionKey));
        await modelGets([word, '#flush']);
      }
    });
    const recordedTurns = turns.slice(2).map(({ runId }) => runId);
    const flushes = runs.filter(({ runId }) => !recordedTurns.includes(runId));
    expect(flushes.length).toBeGreaterThan(0);
    for (const flush of flushes) {
      expect(flush).toMatchObject({
        trigger: 'memory',
        background: true,
        spawnedByRunId: expect.toBeOneOf(recordedTurns),
      });
    }
  });

  test('a review is background work of a recorded session, and left out for a private one', {
    timeout: 600_000,
  }, async () => {
    let turn = { runId: '' };
    const runs = await recordedDuring(async () => {
      await say('Be #busy, secret-incognito', await create({ incognito: true }));
      await say('Be #busy, secret-excluded', excludedKey());
      turn = await say('Be #busy, public-reviewed', newSessionKey());
      for (const word of ['secret-incognito', 'secret-excluded', 'public-reviewed']) {
        await modelGets([word, 'Skill review.'], REVIEW_WAIT_MS);
      }
    });
    expect(runs).toMatchObject([
      { runId: expect.stringMatching(/^skill-workshop-review:/), background: true, spawnedByRunId: turn.runId },
      { runId: turn.runId },
    ]);
  });
}
