import { readFileSync } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { HostObserver } from '../../plugin/openclaw/capture/gateway/observer.ts';
import { RunRouter } from '../../plugin/openclaw/capture/run-router.ts';
import { EXECUTOR } from '../../plugin/openclaw/live.ts';
import { Gate } from '../../plugin/openclaw/tools/gate.ts';
import { assertExecutable } from '../../plugin/openclaw/tools/refusals.ts';
import * as product from '../../src/client/product.ts';
import { PLUGIN_ID } from '../../src/client/product.ts';
import * as settings from '../../src/settings.ts';
import { scratchStore } from '../support/scratch.ts';

// What a real gateway cannot be made to do on demand: faults, and endings that never come.

const CONTEXT = { runId: 'r1', agentId: 'main', sessionKey: 'agent:main:one' };
const INPUT = { provider: 'openai', model: 'gpt', prompt: 'Count', historyMessages: [], tools: [] };
const NO_EXCLUSIONS = { excludeAgents: [], excludeSessions: [] };
const runtime = {
  config: { current: () => ({}) },
  agent: { session: { getSessionEntry: () => undefined }, resolveThinkingDefault: () => 'off' },
  sandbox: { resolveWorkspaceAuthority: () => ({ sandboxed: false, workspaceAccess: 'none' }) },
};

async function routerOn(host = runtime) {
  const parts = await scratchStore();
  parts.monitor.conversationAccess = true;
  const router = new RunRouter({ ...parts, openRun: (context) => parts.recorder.open(context), onRunEnded() {} });
  const observer = new HostObserver({
    runtime: host,
    exclusions: () => NO_EXCLUSIONS,
    forward: (name, event, context) => router.receive(name, event, context),
    onFault(message) {
      parts.logger.error(message);
      parts.monitor.fault(message);
    },
  });
  return { ...parts, router, send: (name, event) => observer.receive(name, event, CONTEXT) };
}

test('the manifest has the id, the provider and the options of the code', () => {
  const manifest = JSON.parse(readFileSync(new URL('../../openclaw.plugin.json', import.meta.url), 'utf8'));
  const { $schema, ...configSchema } = z.toJSONSchema(settings.optionsSchema, { io: 'input', target: 'draft-7' });
  expect(manifest.configSchema).toEqual(configSchema);
  expect([manifest.id, PLUGIN_ID]).toEqual([product.PLUGIN_ID, product.PLUGIN_ID]);
  expect(manifest.providers).toEqual([EXECUTOR]);
});

test("a session's facts are read once a run, however often the model is tried", async () => {
  const resolveWorkspaceAuthority = vi.fn(runtime.sandbox.resolveWorkspaceAuthority);
  const { send } = await routerOn({ ...runtime, sandbox: { resolveWorkspaceAuthority } });
  for (let attempt = 0; attempt < 3; attempt += 1) send('llm_input', INPUT);
  await nextTick();
  expect(resolveWorkspaceAuthority).toHaveBeenCalledOnce();
});

test('a run whose ending never comes is closed from its last message', async () => {
  const { send, store } = await routerOn();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  send('llm_input', INPUT);
  send('model_call_started', INPUT);
  send('before_message_write', { message: { role: 'assistant', stopReason: 'error', errorMessage: 'Overloaded' } });
  send('agent_end', { messages: [], success: true });
  vi.advanceTimersByTime(11 * 60_000);
  vi.useRealTimers();

  expect(await store.getRun('r1')).toMatchObject({ status: 'failed', error: 'Overloaded' });
});

test('a run that lost events, and perhaps its ending, is interrupted after a long silence', async () => {
  const { send, router, store } = await routerOn();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  send('llm_input', INPUT);
  router.lost('r1');
  vi.advanceTimersByTime(11 * 60_000);
  vi.useRealTimers();

  expect(await store.getRun('r1')).toMatchObject({ status: 'interrupted', incomplete: true });
});

test('a malformed event or a failing host is counted and logged, and throws into no hook', async () => {
  const failing = { ...runtime, config: { current: () => expect.fail('no config') } };
  const { send, monitor, logger, store } = await routerOn(failing);
  send('before_prompt_build', {});
  send('lifecycle', null);
  send('llm_input', INPUT);
  await nextTick();

  expect(monitor.faults).toBe(3);
  expect(logger.lines.at(-1)).toContain('no config');
  const subject = { facts: await store.getRun('r1'), imported: false, toolNames: [] };
  expect(() => assertExecutable(runtime, subject)).toThrow('limits of its session were not recorded');
});

test.each([
  ['a call that the fork did not ask for', { toolCallId: 'other', toolName: 'exec' }, 'did not ask'],
  ['a name that the host resolved to another tool', { toolCallId: 'host1', toolName: 'write' }, 'reached write'],
  ['a script that turns out to be the shell', { toolCallId: 'host1', toolName: 'exec' }, 'is the shell'],
  ['a nested call whose admission fails', { toolCallId: 'tool_search_code:host1:read:1', toolName: 'read' }, 'broken'],
])('the gate blocks %s', async (_, event, reason) => {
  const asked = new Map([['host1', { id: 'c1', name: 'exec', arguments: { code: '1', command: 'ls' } }]]);
  const gate = new Gate(asked, { admit: () => Promise.reject(new Error('broken')) });
  expect(await gate.decide({ params: {}, ...event })).toEqual({
    block: true,
    blockReason: expect.stringContaining(reason),
  });
});
