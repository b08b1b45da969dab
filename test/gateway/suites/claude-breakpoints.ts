import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { resultText } from '../../../src/model/message.ts';
import { breakpointsOf } from '../../breakpoints/support.ts';
import type { Rig } from '../support/rig.ts';

/** Longer than Codex allows. */
const HOLD_MS = 10_000;

export function claudeBreakpoints(rig: Rig) {
  const debug = breakpointsOf((query, variables) => rig.client.graphql(query, variables));
  async function resumed(prompt, tool, decide) {
    await debug.set({ tool, once: true });
    const recording = rig.record(prompt);
    const pause = await debug.next();
    expect(await debug.resume(pause, await decide(pause))).toEqual([]);
    const { run, results } = await recording;
    return { run, pause, call: results[0], inWorkspace: (name) => join(run.workspaceDir, name) };
  }

  test('a command is held, and then runs with other arguments', async () => {
    const args = { command: 'echo changed | tee greeting.txt' };
    const { run, call, inWorkspace } = await resumed('Please #greet', 'Bash', () => sleep(HOLD_MS, { args }));
    expect(call).toMatchObject({ toolName: 'Bash', executedArgs: args, pause: { action: 'changed' } });
    expect([run.reply.preview, readFileSync(inWorkspace('greeting.txt'), 'utf8')]).toEqual([
      'Result: changed',
      'changed\n',
    ]);
    expect(call.pause.waitedMs).toBeGreaterThanOrEqual(HOLD_MS);
    expect(call.durationMs).toBeLessThan(call.pause.waitedMs);
  });

  test("a file tool is held with the model's own arguments, and writes where it is told", async () => {
    const { pause, call, inWorkspace } = await resumed('Take a #note', 'Write', ({ args }) => ({
      args: { ...args, file_path: args.file_path.replace('note.md', 'other.md') },
    }));
    expect([pause.toolName, pause.args]).toEqual(['Write', call.args]);
    expect([existsSync(inWorkspace('note.md')), existsSync(inWorkspace('other.md'))]).toEqual([false, true]);
  });

  test("OpenClaw's name for the shell stops it too, and a blocked command does not run", async () => {
    const { run, call } = await resumed('Please #greet', 'exec', () => ({ block: 'Ask me first.' }));
    expect(call).toMatchObject({ basis: 'blocked', pause: { action: 'blocked' } });
    expect([resultText(call.result), run.reply.preview]).toEqual(
      Array(2).fill(expect.stringContaining('Ask me first.')),
    );
  });

  test("one of OpenClaw's tools runs with other arguments", async () => {
    const args = { sql: 'select count(*)' };
    const { call } = await resumed('Run a #query', 'execute_sql', () => ({ args }));
    expect(call).toMatchObject({ args: { sql: 'select revenue' }, executedArgs: args, pause: { action: 'changed' } });
    expect(rig.gateway.marks().at(-1).args).toEqual(args);
  });
}
