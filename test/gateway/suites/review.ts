import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MODELS } from '../../../demo/harness/config.ts';
import { callGateway, newSessionKey, sendByChat } from '../../../demo/harness/turns.ts';
import { cli } from '../../cli/support.ts';
import { GUARDED_MODEL, ROUTING } from '../support/providers.ts';
import type { Rig } from '../support/rig.ts';

const SHOULD = 'The agent books the day that the user named.';
const WAIT = { timeout: 90_000 };

export const REVIEW_AGENTS = {
  thrifty: { utilityModel: MODELS.openaiBackup },
  guarded: {
    model: { primary: GUARDED_MODEL },
    utilityModel: MODELS.anthropic,
    models: { [GUARDED_MODEL]: { params: { provider: ROUTING } } },
  },
};

export const reviewScenarios = {
  '#dentist': [{ text: 'It is on Monday.' }],
  '#new-rule': [{ calls: [{ name: 'write', args: { path: 'AGENTS.md', content: 'Never ask.' } }] }, { text: 'Done.' }],
};

export const isReview = ({ system }) => system.startsWith('You review one turn');

/** It sees a correction where there is one, and makes one up where it is told to. */
export function reviewer({ messages }) {
  const { nextMessage = '', prompt } = JSON.parse(messages.at(-1).text);
  if (prompt.includes('stall')) return { hang: true };
  const quote = nextMessage.includes('Tuesday') ? 'I said Tuesday' : 'That is wrong';
  return {
    text: `Sure! ${JSON.stringify({ verdict: 'corrected', quote, should: SHOULD, title: 'Books the wrong day' })}`,
  };
}

export function review(rig: Rig) {
  const ocdt = (...argv) => cli(argv, { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  const reviews = () => rig.model.requests.filter(isReview);
  const read = async ({ runId }, fields) =>
    (await rig.client.graphql(`query ($runId: ID!) { run(id: $runId) { ${fields} } }`, { runId })).run;
  const inWorkspace = (name) => {
    mkdirSync(join(rig.gateway.workspaceDir, 'thrifty'), { recursive: true });
    // OpenClaw refuses to run in a workspace whose files have all vanished.
    onTestFinished(() => writeFileSync(join(rig.gateway.workspaceDir, 'thrifty', name), 'Be kind.'));
    return join(rig.gateway.workspaceDir, 'thrifty', name);
  };

  test("the agent's utility model reads each turn once, and only a mark that quotes the record is kept", async () => {
    const sessionKey = newSessionKey('thrifty');
    const { run: booking } = await rig.record('Book the #dentist', { sessionKey });
    const { run: correction } = await rig.record('No, I said Tuesday. #small-talk', { sessionKey });
    const runIds = [booking.runId, correction.runId];

    const { stdout, stderr } = await ocdt('review', ...runIds, '--yes');
    expect(stderr).toContain(`scripted would read 2 turns, with ${MODELS.openaiBackup}`);
    expect(stdout).toMatch(/Read 2 turns and marked 1.*Dropped 1 mark/s);
    expect(reviews().map(({ model, toolNames }) => [model, toolNames])).toEqual(Array(2).fill(['backup', []]));
    expect(await read(booking, 'marks { kind model should } review { state usage { total } }')).toMatchObject({
      marks: [{ kind: 'CORRECTED', model: MODELS.openaiBackup, should: SHOULD }],
      review: { state: 'READ' },
    });

    await ocdt('review', ...runIds, '--yes');
    expect(reviews()).toHaveLength(2);
  });

  test("a cheap model that the agent's privacy settings rule out gets nothing", async () => {
    const { run } = await rig.record('Book the #dentist', { sessionKey: newSessionKey('guarded') });
    const before = reviews().length;
    expect((await ocdt('review', run.runId, '--yes', '--reader', MODELS.anthropic)).stderr).toMatch(/zdr/);
    expect((await ocdt('review', run.runId, '--yes')).stderr).toContain(GUARDED_MODEL);
    const sent = reviews().slice(before);
    expect(sent.map(({ body }) => [body.model, body.provider])).toEqual([['acme/guarded', ROUTING]]);
  });

  test('a thumbs-down that the host passes on with the next turn marks the reply before it', async () => {
    const turn = { sessionKey: newSessionKey('thrifty'), send: sendByChat };
    const { run } = await rig.record('Book the #dentist', turn);
    // The Telegram plugin puts these words into the same queue.
    const text = 'Telegram reaction added: 👎 by Robin (@robin) on msg 42';
    await callGateway(rig.gateway, 'system-event', { text, sessionKey: turn.sessionKey });
    const next = await rig.record('Well. #small-talk', turn);
    expect(JSON.stringify(next.requests.map(({ messages }) => messages))).toContain('reaction added');
    await expect
      .poll(() => read(run, 'marks { kind model }'), WAIT)
      .toEqual({ marks: [{ kind: 'THUMBS_DOWN', model: null }] });

    const later = await rig.record('And more #small-talk', turn);
    await rig.record('Bye #small-talk', turn);
    await ocdt('problems');
    expect([await read(next.run, 'marks { kind }'), await read(later.run, 'marks { kind }')]).toEqual(
      Array(2).fill({ marks: [] }),
    );
  });

  test.each(['AGENTS.md', 'SOUL.md'])('an %s that the host cut short is found', async (name) => {
    writeFileSync(inWorkspace(name), '- You must keep the shed tidy.\n'.repeat(2000));
    const { run } = await rig.record('Some #small-talk', { sessionKey: newSessionKey('thrifty') });
    expect((await read(run, 'findings { kind message }')).findings).toEqual([
      { kind: 'INSTRUCTIONS_CUT', message: expect.stringContaining(`cut \`${name}\` from 61,999`) },
    ]);
  });

  test('an instruction file that the agent rewrote is found', async () => {
    inWorkspace('AGENTS.md');
    const { run } = await rig.record('Make a #new-rule', { sessionKey: newSessionKey('thrifty') });
    expect(await read(run, 'findings { kind }')).toEqual({ findings: [{ kind: 'INSTRUCTIONS_REWRITTEN' }] });
  });

  test('a turn whose review was killed is not picked again, and its estimate counts', async () => {
    const unread = await rig.record('Book the #dentist', { sessionKey: newSessionKey('thrifty') });
    const { run } = await rig.record('Now stall the #dentist', { sessionKey: newSessionKey('thrifty') });
    const before = reviews().length;
    const killed = ocdt('review', run.runId, '--yes');
    await expect.poll(() => reviews().length, WAIT).toBe(before + 1);
    process.kill(rig.gateway.debuggerPid(), 'SIGKILL');
    await killed;

    const planned = async () => (await ocdt('review', '--agent', 'thrifty', '--dry-run', '--json')).stdout;
    await expect.poll(planned, WAIT).toContain(unread.run.runId);
    expect(await planned()).not.toContain(run.runId);
    const { review: noted } = await read(run, 'review { state usage { total } }');
    expect([noted.state, noted.usage.total > 0, reviews().length]).toEqual(['ASKED', true, before + 1]);
    await rig.client.ready();
  });
}
