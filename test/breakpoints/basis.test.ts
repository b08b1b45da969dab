import { expect, it } from 'vitest';
import { cli } from '../cli/support.ts';
import { CAPTURED, EXECUTE, forkBench } from '../support/forks.ts';
import { eventually, startService } from '../support/service.ts';
import { assistantMessage } from '../support/turns.ts';
import { breakpointsOf } from './support.ts';

const BASES = 'query Bases($id: ID!) { run(id: $id) { toolCalls(first: 100) { nodes { name basis executed } } } }';
const callsOf = async ({ graphql }, id) => (await graphql(BASES, { id })).run.toolCalls.nodes;
const basesOf = async (service, id) => (await callsOf(service, id)).map(({ basis }) => basis);

it("a live run's call is running, held, blocked or unanswered, and says that it ran only if it did", async () => {
  const watching = Promise.withResolvers();
  const watch = (watched) => {
    watched.onReady();
    watching.resolve(watched);
    return new Promise((resolve) => watched.signal.addEventListener('abort', resolve));
  };
  const service = await startService({ host: { holds: { watch } } });
  const { hooks, graphql, signed, storeDir } = service;
  const debug = breakpointsOf((query, variables) => graphql(query, variables, signed));
  const runId = 'live';
  const ask = (toolCallId) => {
    hooks.llmInput({ runId, model: 'scripted' });
    hooks.llmOutput({ runId, output: assistantMessage({ calls: [{ tool: 'send' }] }, toolCallId.slice(0, -1)) });
    hooks.beforeToolCall({ runId, toolCallId, toolName: 'send', args: {} });
  };
  hooks.beforeAgentRun({ runId });
  ask('a0');
  expect(await basesOf(service, runId)).toEqual(['RUNNING']);

  await debug.set({ tool: 'send' });
  const held = (await watching.promise).onHeld({ holdId: 1, runId, toolName: 'send', args: {}, expiresAt: 1 });
  expect(await basesOf(service, runId)).toEqual(['HELD']);
  await debug.resume(await debug.next(), { block: 'No.' });
  const { block } = await held;
  const pause = { action: 'blocked', waitedMs: 5 };
  hooks.afterToolCall({ runId, toolCallId: 'a0', result: block, isError: true, pause });

  ask('b0');
  const details = { status: 'blocked', deniedReason: 'plugin-before-tool-call' };
  hooks.afterToolCall({ runId, toolCallId: 'b0', result: { content: [{ type: 'text', text: 'No.' }], details } });
  ask('c0');
  ask('d0');
  hooks.afterToolCall({ runId, toolCallId: 'd0', result: 'sent' });
  const calls = await callsOf(service, runId);
  expect(calls.map(({ basis }) => basis)).toEqual(['BLOCKED', 'BLOCKED', 'UNANSWERED', 'EXECUTED']);
  expect([calls[0].executed, calls[3].executed]).toEqual([false, true]);
  const { stdout } = await cli(['show', runId], { env: { OCDT_STORE_DIR: storeDir } });
  expect(stdout).toMatch(/send .* blocked$/m);
});

it("a fork's call whose start was inherited is held, then running, then really run", async () => {
  const bench = await forkBench();
  const debug = breakpointsOf((query, variables) => bench.graphql(query, variables, bench.signed));
  const { promise: released, resolve: release } = Promise.withResolvers();
  const { execute } = bench.host.tools;
  bench.host.tools.execute = (request) => released.then(() => execute(request));
  await debug.set({ tool: 'save_report' });
  const { runId } = (await bench.start(9, { ...CAPTURED, ...EXECUTE })).body;
  const pause = await debug.next();
  expect(await basesOf(bench, runId)).toEqual(['INHERITED', 'INHERITED', 'HELD']);
  await debug.resume(pause);
  await eventually(async () => expect((await basesOf(bench, runId)).at(-1)).toBe('RUNNING'));
  release();
  await bench.ended(runId);
  expect(await basesOf(bench, runId)).toEqual(['INHERITED', 'INHERITED', 'EXECUTED']);
});
