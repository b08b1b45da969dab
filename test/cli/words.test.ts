import { describe, expect, it } from 'vitest';
import { cli, REPORT, setUp } from './support.ts';

const repeated = (times: number, stepsOf) => Array.from({ length: times }, (_, n) => stepsOf(n)).flat();

/** A fork whose calls ended in each way that one can. */
async function withFork(fork = {}) {
  const service = await setUp();
  const { store } = service;
  const config = { sourceRunId: REPORT, sourceCheckpointId: 'ckp-gone' };
  const runId = 'fork-1';
  const info = { config, rootRunId: REPORT, staleCalls: 1, missedCalls: 1, ...fork };
  await store.saveRun({ runId, mode: 'fork', status: 'running', startedAt: 1, parentRunId: REPORT, fork: info });
  const endings = {
    t_reused: { origin: 'REPLAYED' },
    t_stale: { origin: 'REPLAYED', stale: 'the fork edited price.js' },
    t_missed: { origin: 'FORBIDDEN', isError: true, miss: { action: 'error', difference: 'path differs' } },
    t_mocked: { origin: 'MOCKED' },
    t_forbidden: { origin: 'FORBIDDEN', isError: true },
    t_isolated: { origin: 'LIVE', isolated: true },
    t_really_run: { origin: 'LIVE' },
  };
  for (const [toolName, ending] of Object.entries(endings)) {
    const call = { runId, toolName, toolCallId: toolName, args: {}, origin: ending.origin };
    await store.appendCheckpoint({ ...call, checkpointId: `ckp-a${toolName}`, boundary: 'before_tool_call' });
    await store.appendCheckpoint({
      ...call,
      checkpointId: `ckp-b${toolName}`,
      boundary: 'after_tool_call',
      result: 'r',
      ...ending,
    });
  }
  if (!fork.waitingFor) await store.updateRun(runId, { status: 'completed' });
  return { ...service, labels: Object.keys(endings).map((name) => [name, name.slice(2).replace('_', ' ')]) };
}

describe("a fork's steps", () => {
  it.each(['show', 'tail', 'diff'])(
    'say in %s what they rest on, and that the ending may not be true',
    async (command) => {
      const { ocdt, labels } = await withFork();
      const { stdout } = await ocdt(command, 'fork-1');
      for (const [name, label] of labels) expect(stdout).toMatch(new RegExp(`${name} .* ${label}$`, 'm'));
      expect(stdout).toContain('rests on 1 stale call and 1 missed call, so its ending may not be true.');
    },
  );

  it('give the reason for a doubt, in words and in JSON', async () => {
    const { ocdt } = await withFork();
    expect((await ocdt('show', 'fork-1')).stdout).toMatch(
      /stale: the fork edited price.js\n.*missed, no recorded result: path differs/s,
    );
    expect((await ocdt('show', 'fork-1', '--at', '3')).stdout).toMatch(/^Stale +the fork edited price.js$/m);
    expect((await ocdt('runs')).stdout).toContain('[1 stale call and 1 missed call]');
    const { checkpoints } = (await ocdt('show', 'fork-1', '--json')).json();
    expect([3, 11, 13].map((index) => checkpoints[index].toolCall)).toMatchObject([
      { executed: false, isolated: false, stale: true, staleReason: 'the fork edited price.js' },
      { executed: true, isolated: true, stale: false, staleReason: null },
      { executed: true, isolated: false, stale: false },
    ]);
  });

  it('are not taken for a hang while the fork waits for a person', async () => {
    const { ocdt } = await withFork({ waitingFor: 'Approve the command.' });
    expect((await ocdt('show', 'fork-1')).stdout).toContain('waiting: Approve the command.');
    expect((await ocdt('runs')).stdout).toContain('[waiting]');
  });
});

describe('a loop', () => {
  const call = (tool: string, result: string, args = {}) => ({ calls: [{ tool, args, result }] });

  it('is folded between its first and last time round, unless --full is given', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    await record({
      runId: 'r',
      steps: [...repeated(40, (n) => [call('exec', `busy at 10:${n}`), call('wait', 'ok')]), { text: 'No.' }],
    });

    const { stdout } = await ocdt('show', 'r');
    expect(stdout).toContain('↻ the same calls to exec, wait, 38 more times  (9 to 312; --full shows them)');
    expect(stdout.match(/← exec .*busy at \S+/g).map((row) => row.slice(-5).trim())).toEqual(['10:0', '10:39']);
    expect((await ocdt('show', 'r', '--full')).stdout.match(/← exec/g)).toHaveLength(40);
    expect((await ocdt('show', 'r', '--json')).json().checkpoints).toHaveLength(324);
  });

  it('is none where the arguments or the results move on', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    const steps = [
      ...repeated(8, (n) => call('read', 'ok', { page: n })),
      ...repeated(8, (n) => call('poll', 'x'.repeat(n))),
    ];
    await record({ runId: 'r', steps });
    expect((await ocdt('show', 'r')).stdout).not.toContain('↻');
  });
});

describe('a long id', () => {
  const LONG = `announce:v1:agent:main:subagent:${REPORT}:b00c91c0-1111-4222-8333-444455556666`;

  it('moves no other row of a table, and is shown so that it can be typed', async () => {
    const { env, record, ocdt } = await setUp();
    const rowOf = (table: string) => table.split('\n').find((line) => line.startsWith('3f2a91c0'));
    const table = async (tty: number) => (await cli(['runs'], { env: { ...env, NO_COLOR: '1' }, tty })).stdout;
    const statusColumn = rowOf(await table(100)).indexOf('✓');
    await record({ runId: LONG });

    for (const tty of [100, 0]) expect(rowOf(await table(tty)).indexOf('✓')).toBe(statusColumn);
    const [, shown, rest] = (await table(100)).split('\n');
    expect(rest.indexOf('✓')).toBe(statusColumn);
    expect((await ocdt('show', shown, '--json')).json().id).toBe(LONG);
  });
});

describe('show', () => {
  it("names a run's neighbours, its parent and its children", async () => {
    const { ocdt, record } = await setUp({ empty: true });
    for (const runId of ['one', 'two', 'three']) await record({ runId, prompt: `Turn ${runId}` });
    await record({ runId: 'helper', sessionKey: 'sub', spawnedByRunId: 'two' });
    expect((await ocdt('show', 'two')).stdout).toMatch(
      /^Previous +one {2}Turn one\nNext +three {2}Turn three\nSpawned +helper$/m,
    );
    expect((await ocdt('show', 'helper')).stdout).toMatch(/^Spawned by +two {2}Turn two$/m);
  });
});

describe('stats', () => {
  it('counts the runs that the options pick', async () => {
    const { ocdt, record } = await setUp();
    await record({
      runId: 'bad',
      agentId: 'ops',
      steps: [{ calls: [{ tool: 'exec', isError: true }] }, { error: 'boom' }],
    });
    expect((await ocdt('stats')).stdout).toMatch(/^Runs +2 · 1 failed\n.*^ +1 +1 +7 ms +7 ms {2}exec$/ms);
    expect((await ocdt('stats', '--agent', 'main', '--json')).json()).toMatchObject({ runCount: 1, failureCount: 0 });
  });
});
