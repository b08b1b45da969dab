import { writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { isAlive, patiently, processStatus, supervise } from './support.ts';

const ended = (client, runId) => client.ended((run) => run.runId === runId);

describe('the debugger process', { timeout: 240_000 }, () => {
  test('records what was sent before it had started, at a lower priority', async () => {
    const { supervisor, attach, client, turn } = supervise();
    attach();
    turn.begin('early');
    turn.end('early');
    expect(await ended(await client(), 'early')).toMatchObject({ status: 'completed', totals: { modelCalls: 1 } });
    expect(getPriority(supervisor.pid)).toBe(Math.min(getPriority() + 5, 19));
  });

  test('is started again when it dies, and the status says what was lost', async () => {
    const { supervisor, attach, client, turn, health } = supervise();
    attach();
    const first = await client();
    turn.begin('cut');
    await patiently(() => expect(supervisor.progress).toMatchObject({ handled: 2, openRuns: 1 }));
    await patiently(async () => expect(await first.checkpoints('cut')).toHaveLength(1));
    process.kill(supervisor.pid, 'SIGSTOP');
    turn.end('cut');
    process.kill(supervisor.pid, 'SIGKILL');
    await patiently(() => expect(health).toEqual(['The debugger process was ended by SIGKILL.']));
    turn.begin('meanwhile');
    turn.end('meanwhile');

    const second = await client();
    expect(await ended(second, 'meanwhile')).toMatchObject({ status: 'completed' });
    expect(await ended(second, 'cut')).toMatchObject({ status: 'interrupted' });
    expect(await processStatus(second)).toEqual({
      pid: supervisor.pid,
      restarts: 1,
      lostEvents: 3,
      cutRuns: 1,
      lastFailure: 'The debugger process was ended by SIGKILL.',
    });
  });

  test('that falls behind costs one wait and a bounded backlog, and the runs that lost events say so', async () => {
    const { supervisor, attach, client, turn, send } = supervise({ limits: { backlogBytes: 1e6, toolWaitMs: 20 } });
    attach();
    const service = await client();
    turn.begin('flooded');
    await patiently(() => expect(supervisor.progress.handled).toBe(2));
    process.kill(supervisor.pid, 'SIGSTOP');
    for (let n = 0; n < 100; n += 1)
      send('flooded', 'after_tool_call', { toolName: 'read', result: `${n}`.padEnd(1e5) });
    await supervisor.beforeTool('flooded');
    expect(supervisor.beforeTool('flooded')).toBeUndefined();
    expect(supervisor.losses.lostEvents).toBe(90);

    process.kill(supervisor.pid, 'SIGCONT');
    await patiently(async () => expect(await processStatus(service)).toMatchObject({ restarts: 0, lostEvents: 90 }));
    turn.end('flooded');
    expect(await ended(service, 'flooded')).toMatchObject({ status: 'completed', incomplete: true });
  });

  test('that hangs is ended, and one that keeps failing is started less and less often', async () => {
    const entry = join(scratchDir(), 'hang.js');
    writeFileSync(entry, 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000);');
    const limits = { heartbeatMs: 5, missedHeartbeats: 2, restart: { firstMs: 10, maxMs: 40 } };
    const jitter = vi.spyOn(Math, 'random').mockReturnValue(0);
    onTestFinished(() => jitter.mockRestore());
    const { attach, logger } = supervise({ entry, limits });
    attach();
    await patiently(() => expect(logger.lines.length).toBeGreaterThan(3));
    expect(logger.lines.slice(0, 4)).toEqual(
      [0.01, 0.02, 0.04, 0.04].map(
        (seconds) => `The debugger process stopped answering, and was ended. It is started again in ${seconds} s.`,
      ),
    );
  });

  test('keeps a run whole through a reload that changes the options, and then through one that moves the store', async () => {
    const { supervisor, attach, client, turn } = supervise();
    const first = attach();
    await client();
    const { pid } = supervisor;
    turn.begin('across');
    turn.begin('moved');
    await supervisor.detach(first);
    const second = attach({ auth: 'all' });
    const guarded = await client();
    turn.end('across');
    expect(await ended(guarded, 'across')).toMatchObject({ status: 'completed', totals: { modelCalls: 1 } });
    expect((await fetch(`${guarded.url}/runs`)).status).toBe(401);

    const storeDir = scratchDir();
    await supervisor.detach(second);
    const third = attach({ storeDir });
    const elsewhere = await client(storeDir);
    turn.end('moved');
    turn.begin('new');
    turn.end('new');
    await ended(elsewhere, 'new');
    expect(await elsewhere.runs()).toHaveLength(1);

    await supervisor.detach(third);
    attach();
    const runs = await (await client()).runs();
    expect(runs.map(({ status }) => status)).toEqual(['completed', 'completed']);
    expect(supervisor.pid).toBe(pid);
  });

  test('frees the port when the service stops, and exits if no start follows', async () => {
    const { supervisor, attach, client } = supervise({ limits: { reloadMs: 50 } });
    const attachment = attach();
    const { url } = await client();
    const { pid } = supervisor;
    await supervisor.detach(attachment);
    await patiently(() => expect(isAlive(pid)).toBe(false));
    await expect(fetch(url)).rejects.toThrow();
    expect(supervisor.losses.restarts).toBe(0);
  });
});
