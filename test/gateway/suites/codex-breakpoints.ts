import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from 'vitest';
import { newSessionKey, sendByHttp } from '../../../demo/harness/turns.ts';
import { resultText } from '../../../src/model/message.ts';
import { breakpointsOf } from '../../breakpoints/support.ts';
import type { Rig } from '../support/rig.ts';

/** Longer than Codex waits for its relay. */
const LONG_HOLD_MS = 12_000;

export function codexBreakpoints(rig: Rig) {
  const debug = breakpointsOf((query, variables) => rig.client.graphql(query, variables));
  afterEach(async () => {
    for (const { id } of (await debug.state()).breakpoints) await debug.remove(id);
  });

  const relaysOf = async (turn) => {
    const file = join(rig.gateway.home, 'relays');
    const count = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').length - 1 : 0);
    const before = count();
    return { ...(await turn()), relays: count() - before };
  };

  test('Codex starts a process for a call only while a breakpoint applies to the session', async () => {
    const sessionKey = newSessionKey();
    const mark = () => relaysOf(() => rig.record('#mark', { sessionKey }));
    await debug.set({ tool: 'exec', agentId: 'mover' });
    expect(await mark()).toMatchObject({ relays: 0, results: [{ exitCode: 0 }] });

    await debug.set({ tool: 'exec', pauseMs: 1, onTimeout: 'BLOCK', once: true });
    const ofPrivate = () => sendByHttp(rig.gateway, '#mark', { sessionKey: newSessionKey('private') });
    expect(await relaysOf(ofPrivate)).toMatchObject({ relays: 0, reply: expect.stringContaining('marked') });
    expect(await mark()).toMatchObject({ relays: 1, results: [{ pause: { action: 'blocked' } }] });

    expect(await mark()).toMatchObject({ relays: 0, results: [{ exitCode: 0 }] });
  });

  test("another plugin's hook is asked all the same", async () => {
    const { relays, results } = await relaysOf(() => rig.record('#pry'));
    expect([relays, resultText(results[0].result)]).toEqual([1, expect.stringContaining('The guard said no.')]);
    expect(existsSync(join(rig.gateway.workspaceDir, 'secrets.md'))).toBe(false);
  });

  test('a command that nobody resumes runs all the same, and its arguments cannot be changed', async () => {
    await debug.set({ tool: 'exec' });
    const recording = rig.record('#mark');
    let isOver = false;
    void recording.finally(() => {
      isOver = true;
    });
    // On a busy machine the pause is short, and may be over before it is seen.
    for (; !isOver; await sleep(100)) {
      for (const pause of (await debug.state()).pauses) {
        const [refusal] = await debug.resume(pause, { args: { command: 'echo other' } });
        expect(refusal.code).toMatch(/UNSUPPORTED|NOT_FOUND/);
      }
    }
    const { results } = await recording;
    expect(results).toMatchObject([{ exitCode: 0, pause: { action: 'continued', unattended: true } }]);
    expect(resultText(results[0].result)).toContain('marked');
  });

  test("a tool of OpenClaw's is held once, for longer, and runs with other arguments", async () => {
    await debug.set({ tool: '*' });
    const recording = rig.record('#save');
    const pause = await debug.next();
    expect(pause.toolName).toBe('save_report');
    await sleep(LONG_HOLD_MS);
    const args = { title: 'Q4', body: 'Changed.' };
    expect(await debug.resume(pause, { args })).toEqual([]);
    expect((await recording).results).toMatchObject([
      { args: { title: 'Q3' }, executedArgs: args, pause: { action: 'changed' } },
    ]);
    expect(rig.gateway.marks().at(-1)).toEqual({ tool: 'save_report', args });
  });
}
