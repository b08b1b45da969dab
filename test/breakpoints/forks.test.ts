import { describe, expect, it } from 'vitest';
import { resultText, textOf } from '../../src/model/message.ts';
import { CAPTURED, EXECUTE, forkBench, REUSE } from '../support/forks.ts';
import { eventually } from '../support/service.ts';
import { breakpointsOf, PAUSES, RESUME, SET } from './support.ts';

async function paused(breakpoint, config, { index = 1, ...options } = {}) {
  const bench = await forkBench(options);
  const debug = breakpointsOf((query, variables) => bench.graphql(query, variables, bench.signed));
  const id = await debug.set(breakpoint);
  const forking = bench.fork(index, config);
  return { ...bench, ...debug, id, forking, pause: await debug.next() };
}

describe('a fork at a breakpoint', () => {
  it('waits before the call, shows its context, and goes on as it was', async () => {
    const { pause, resume, forking } = await paused({ tool: 'save_*' }, { ...CAPTURED, ...REUSE });
    expect(pause).toMatchObject({
      inFork: true,
      toolName: 'save_report',
      args: { text: 'Revenue was 0' },
      run: { status: 'RUNNING' },
    });
    expect(pause.messages.nodes.map(({ text }) => text)).toContain('Q3 was busy.');
    await resume(pause);
    const { diff, resultOf } = await forking;
    expect([diff.identical, resultOf('save_report').pause.action]).toEqual([true, 'continued']);
  });

  it.each([
    [{ result: 'Given.' }, 'MOCKED', 'Given.', 'answered'],
    [{ block: 'Not now.' }, 'FORBIDDEN', 'Not now.', 'blocked'],
    [{ args: { text: 'Other' } }, 'LIVE', 'real save_report', 'changed'],
  ])('takes %j', async (resolution, origin, text, action) => {
    const { pause, resume, forking, executed } = await paused(
      { tool: 'save_report' },
      { ...CAPTURED, ...EXECUTE },
      { index: 8 },
    );
    await resume(pause, resolution);
    const result = (await forking).resultOf('save_report');
    expect([result.origin, resultText(result.result), result.pause.action, result.executedArgs]).toEqual([
      origin,
      text,
      action,
      resolution.args,
    ]);
    expect(executed.map(({ args }) => args)).toEqual(resolution.args ? [resolution.args] : []);
  });

  it('holds changed arguments to its policies, so a reused call does not come to run', async () => {
    const { pause, resume, forking, executed } = await paused({ tool: 'save_report' }, { ...CAPTURED, ...REUSE });
    await resume(pause, { args: { text: 'Other' } });
    expect([(await forking).resultOf('save_report').miss.action, executed]).toEqual(['error', []]);
  });

  it('is cleared anew for a change, and stays paused if the host could not do it', async () => {
    const { pause, resume, forking, host, requests } = await paused(
      { tool: 'save_report' },
      { modelOverride: { mode: 'auto', ref: 'no/such' }, ...REUSE },
    );
    expect(await resume(pause, { result: 'Given.' })).toMatchObject([{ code: 'UNKNOWN_MODEL' }]);
    host.model.resolve = async () => ({ model: 'mended' });
    expect(await resume(pause, { result: 'Given.' })).toEqual([]);
    expect([(await forking).run.reply.preview, requests.length]).toEqual(['Live answer.', 1]);
  });

  it('is stepped through every call from a breakpoint that was hit once', async () => {
    const { pause, resume, next, forking, state } = await paused(
      { modelCalls: true, once: true },
      { ...CAPTURED, ...REUSE },
    );
    const stops = [];
    for (let at = pause; ; at = await next(at)) {
      stops.push(at.toolName);
      await resume(at, { step: true });
      if (stops.length === 6) break;
    }
    await forking;
    expect(stops).toEqual([null, 'execute_sql', 'read_notes', null, 'save_report', null]);
    await eventually(async () => expect(await state()).toEqual({ breakpoints: [], pauses: [] }));
  });

  it('starts paused when asked to, which needs the token, and an answer does not end the stepping', async () => {
    const bench = await forkBench();
    const { next, resume, state } = breakpointsOf((query, variables) => bench.graphql(query, variables, bench.signed));
    const config = { ...CAPTURED, ...REUSE, step: true };
    const [{ checkpointId }] = await bench.store.getCheckpoints('source');
    const unsigned = await bench.post('/fork', { sourceRunId: 'source', sourceCheckpointId: checkpointId, ...config });
    expect(unsigned.status).toBe(401);
    const forking = bench.fork(1, config);
    const stops = [await next()];
    for (const resolution of [{ step: true }, { result: 'Given.' }]) {
      await resume(stops.at(-1), resolution);
      stops.push(await next(stops.at(-1)));
    }
    await resume(stops.at(-1));
    expect([(await forking).run.status, stops.map(({ toolName }) => toolName)]).toEqual([
      'completed',
      [null, 'execute_sql', 'read_notes'],
    ]);
    await eventually(async () => expect(await state()).toEqual({ breakpoints: [], pauses: [] }));
  });

  it('stays paused when one of two matching breakpoints is removed, and then ends as the other says', async () => {
    const { id, pause, set, remove, state, forking, executed } = await paused(
      { tool: 'save_report' },
      { ...CAPTURED, ...EXECUTE },
      { index: 8 },
    );
    const other = await set({ tool: 'save_*', onTimeout: 'BLOCK' });
    await remove(id);
    expect((await state()).pauses).toMatchObject([{ id: pause.id }]);
    await remove(other);
    expect([(await forking).resultOf('save_report').pause.action, executed]).toEqual(['blocked', []]);
  });

  it('goes live with an edit made before a model call', async () => {
    const { pause, resume, forking, requests } = await paused(
      { modelCalls: true, once: true },
      { modelOverride: { mode: 'auto' }, ...REUSE, debugContext: false },
      { index: 6 },
    );
    expect(await resume(pause, { messages: [{ index: 9, text: 'x' }] })).toMatchObject([{ code: 'INVALID_INPUT' }]);
    await resume(pause, {
      messages: [{ index: 2, text: '42' }],
      userMessage: 'Be careful.',
      systemPrompt: 'Be brief.',
    });
    const { checkpoints } = await forking;

    expect([requests[0].systemPrompt, ...requests[0].messages.map(textOf).slice(2)]).toEqual([
      'Be brief.',
      '42',
      'Q3 was busy.',
      'Be careful.',
    ]);
    expect(checkpoints[7]).toMatchObject({ origin: 'EDITED', pause: { action: 'changed' } });
  });

  it('does as the breakpoint says when nobody resumes it, and its time limit stands still meanwhile', async () => {
    const bench = await forkBench();
    await bench.graphql(SET, { input: { tool: 'save_report', pauseMs: 5500, onTimeout: 'BLOCK' } }, bench.signed);
    const { run, resultOf } = await bench.fork(8, { ...CAPTURED, ...EXECUTE, timeoutMs: 5000 });
    expect([run.status, resultOf('save_report').pause, bench.executed]).toMatchObject([
      'completed',
      { action: 'blocked', unattended: true },
      [],
    ]);
  });

  it('runs nothing when the service stops', async () => {
    const { plugin, executed, forking } = await paused({ tool: '*' }, CAPTURED);
    forking.catch(() => {});
    await plugin.close();
    expect(executed).toEqual([]);
  });
});

describe('a breakpoint', () => {
  it.each([
    [{ tool: 'other' }],
    [{ tool: '*', args: { query: 'drop *' } }],
    [{ tool: '*', agentId: 'other' }],
    [{ tool: '*', sessionKey: 'agent:other:*' }],
    [{ tool: '*', lifetimeMs: 1 }],
  ])('%j lets a fork pass', async (input) => {
    const bench = await forkBench();
    await bench.graphql(SET, { input }, bench.signed);
    const { results } = await bench.fork(1, { ...CAPTURED, ...REUSE });
    expect(results.map(({ pause }) => pause)).toEqual([undefined, undefined, undefined]);
  });

  it.each([
    [{}, 'tool'],
    [{ tool: 'a', pauseMs: 600_000 }, 'pauseMs'],
    [{ tool: 'a', args: 'x' }, 'args'],
    [{ modelCalls: true, scope: 'LIVE' }, 'modelCalls'],
    [{ tool: 'a', scope: 'LIVE' }, 'scope'],
  ])('%j is refused', async (input, field) => {
    const bench = await forkBench();
    expect((await bench.graphql(SET, { input }, bench.signed)).setBreakpoint.userErrors).toMatchObject([
      { field: ['input', field] },
    ]);
  });

  it.each([
    ['save_report', null],
    ['save_*', null],
    ['save_reprot', 'No recorded run has called "save_reprot". Check its spelling.'],
    ['safe_*', 'No recorded run has called "safe_*". Check its spelling.'],
  ])('on %s has the warning %j', async (tool, warning) => {
    const { graphql, signed } = await forkBench();
    const set = 'mutation ($tool: String) { setBreakpoint(input: { tool: $tool }) { warning } }';
    expect(await graphql(set, { tool }, signed)).toEqual({ setBreakpoint: { warning } });
  });

  it('needs the token to be set, seen or resumed', async () => {
    const { graphql, post, pause, remove, id, forking } = await paused(
      { tool: 'save_report' },
      { ...CAPTURED, ...REUSE },
    );
    const refused = { userErrors: [{ code: 'UNAUTHORIZED' }] };
    expect(await graphql(SET, { input: { tool: '*' } })).toMatchObject({ setBreakpoint: refused });
    expect(await graphql(RESUME, { input: { pauseId: pause.id } })).toMatchObject({ resume: refused });
    expect((await post('/graphql', { query: PAUSES })).body.errors[0].extensions.code).toBe('UNAUTHORIZED');
    await remove(id);
    expect((await forking).resultOf('save_report').pause).toMatchObject({ action: 'continued', unattended: true });
  });
});
