import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from 'vitest';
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
