import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { PLUGIN_ID } from '../../../demo/harness/config.ts';
import { callGateway, newSessionKey, sendByHttp } from '../../../demo/harness/turns.ts';
import { resultText } from '../../../src/model/message.ts';
import { breakpointsOf } from '../../breakpoints/support.ts';

const HOLD_MS = 3000;

export function liveBreakpoints(rig) {
  const debug = breakpointsOf((query, variables) => rig.client.graphql(query, variables));
  const saves = () => rig.gateway.marks().filter(({ tool }) => tool === 'save_report');
  afterEach(async () => {
    for (const { id } of (await debug.state()).breakpoints) await debug.remove(id);
  });

  test('a call behind Tool Search is held while other sessions go on, and then runs with other arguments', async () => {
    const sessionKey = newSessionKey();
    await debug.set({ tool: 'save_*', sessionKey });
    const before = saves().length;
    const recording = rig.record('#report', { sessionKey });
    const pause = await debug.next();
    expect(pause).toMatchObject({
      inFork: false,
      toolName: 'save_report',
      args: { title: 'Q3' },
      run: { status: 'RUNNING' },
    });
    expect(JSON.stringify(pause.messages)).toContain('#report');

    await Promise.all([sendByHttp(rig.gateway, '#report', { sessionKey: newSessionKey() }), sleep(HOLD_MS)]);
    expect(saves()).toHaveLength(before + 1);
    expect(await debug.resume(pause, { result: 'x' })).toMatchObject([{ code: 'INVALID_INPUT' }]);
    const args = { title: 'Q4', body: 'Changed.' };
    await debug.resume(pause, { args });
    const saved = (await recording).results.at(-1);

    expect(saves().at(-1).args).toEqual(args);
    expect(saved).toMatchObject({ args: { title: 'Q3' }, executedArgs: args, pause: { action: 'changed' } });
    expect(saved.pause.waitedMs).toBeGreaterThanOrEqual(HOLD_MS);
    expect(saved.durationMs).toBeLessThan(saved.pause.waitedMs);
  });

  test('a blocked command does not run, the model gets the reason, and a breakpoint for once is gone', async () => {
    await debug.set({ tool: 'exec', args: { command: 'echo *' }, once: true });
    const before = rig.shellMarks().length;
    const recording = rig.record('#shell');
    await debug.resume(await debug.next(), { block: 'Ask me first.' });
    const { run, results } = await recording;

    expect([rig.shellMarks().length, results[0].pause.action]).toEqual([before, 'blocked']);
    expect([resultText(results[0].result), run.reply.preview]).toEqual([
      expect.stringContaining('Ask me first.'),
      expect.stringContaining('Ask me first.'),
    ]);
    expect(await debug.state()).toEqual({ breakpoints: [], pauses: [] });
  });

  test.each([
    ['CONTINUE', 'continued', 1],
    ['BLOCK', 'blocked', 0],
  ])('a pause that nobody resumes ends by itself under %s', async (onTimeout, action, runs) => {
    await debug.set({ tool: 'save_report', pauseMs: 500, onTimeout });
    const before = saves().length;
    const { run, results } = await rig.record('#report');
    expect([run.status, results.at(-1).pause, saves().length - before]).toMatchObject([
      'completed',
      { action, unattended: true },
      runs,
    ]);
    expect((await debug.state()).pauses).toEqual([]);
  });

  test('an abort ends the pause, and the call does not run', async () => {
    await debug.set({ tool: 'save_report' });
    const before = saves().length;
    const caller = new AbortController();
    const sending = sendByHttp(rig.gateway, '#report', { signal: caller.signal }).catch(() => {});
    const { run } = await debug.next();
    caller.abort();
    await sending;

    expect((await rig.client.ended(({ runId }) => runId === run.id)).status).toBe('aborted');
    await vi.waitFor(async () => expect((await debug.state()).pauses).toEqual([]), { timeout: 20_000 });
    expect(saves()).toHaveLength(before);
  });

  test('an excluded agent is never stopped', async () => {
    await debug.set({ tool: '*', onTimeout: 'BLOCK' });
    const before = saves().length;
    await sendByHttp(rig.gateway, '#report', { sessionKey: newSessionKey('private') });
    expect(saves()).toHaveLength(before + 1);
  });

  test("the death of the debugger's process ends a pause with the chosen action, and the breakpoint with it", async () => {
    await debug.set({ tool: 'save_report', onTimeout: 'BLOCK' });
    const before = saves().length;
    const sending = sendByHttp(rig.gateway, '#report');
    await debug.next();
    process.kill(rig.gateway.debuggerPid(), 'SIGKILL');

    expect([(await sending).status, saves().length]).toEqual([200, before]);
    await vi.waitFor(async () => expect(await debug.state()).toEqual({ breakpoints: [], pauses: [] }), {
      timeout: 90_000,
      interval: 200,
    });
  });
}

/** A reload is slow, so this belongs with the other tests that need one. */
export function breakpointsAtReload(rig) {
  test('a reload ends a pause, and its breakpoint', async () => {
    const debug = breakpointsOf((query, variables) => rig.client.graphql(query, variables));
    await debug.set({ tool: 'save_report' });
    const recording = sendByHttp(rig.gateway, '#report');
    await debug.next();
    await callGateway(rig.gateway, 'plugins.reload', { plugins: [{ pluginId: PLUGIN_ID }] });

    expect((await recording).status).toBe(200);
    await vi.waitFor(async () => expect(await debug.state()).toEqual({ breakpoints: [], pauses: [] }), {
      timeout: 90_000,
      interval: 200,
    });
  });
}
