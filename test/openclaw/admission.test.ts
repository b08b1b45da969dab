import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HostObserver } from '../../plugin/openclaw/capture/gateway/observer.ts';

// The ways to a private session that a real gateway cannot be made to take on demand.

const EXCLUSIONS = { excludeAgents: ['private'], excludeSessions: ['agent:main:diary'] };

function observe(getSessionEntry = (_) => ({}), exclusions = () => EXCLUSIONS) {
  const [forwarded, faults] = [[], []];
  const observer = new HostObserver({
    runtime: { agent: { session: { getSessionEntry } } },
    exclusions,
    forward: (name, _event, context) => forwarded.push({ name, ...context }),
    onFault: (message) => faults.push(message),
  });
  const turn = (sessionKey, { runId = randomUUID(), ...more } = {}) => {
    const context = { runId, sessionKey, agentId: sessionKey.split(':')[1], ...more };
    observer.receive('before_prompt_build', { prompt: 'Go', messages: [] }, context);
    observer.receive('before_tool_call', { toolName: 'read', params: {} }, { runId });
    observer.receive('lifecycle', { phase: 'error' }, { runId });
  };
  return { observer, turn, forwarded, faults };
}

test.each([
  'agent:main:diary:active-memory:0a1b',
  'agent:main:diary:heartbeat',
  'agent:main:dashboard:incognito-1:active-memory:0a1b',
  'agent:main:helper:incognito-slug-generator-1',
  'agent:main:internal-session-effects:session-companion-1',
  'agent:main:dreaming-narrative-light-1',
])('nothing is forwarded of %s', (sessionKey) => {
  const { turn, forwarded } = observe();
  turn(sessionKey);
  expect(forwarded).toEqual([]);
});

test('a recall for a recorded session is background work', () => {
  const { turn, forwarded } = observe();
  turn('agent:main:main:active-memory:0a1b');
  expect(forwarded).toMatchObject([{ background: true }, {}, { background: true }]);
});

test('a sub-agent is left out if its spawner is gone, since that may have had a private one', () => {
  const { turn, forwarded } = observe(({ sessionKey }) =>
    sessionKey.endsWith(':orphan') ? { spawnedBy: 'agent:main:subagent:deleted' } : undefined,
  );
  turn('agent:main:subagent:orphan');
  expect(forwarded).toEqual([]);
});

test('sessions that name each other as spawners are followed once', () => {
  const { turn, forwarded } = observe(({ sessionKey }) => ({
    spawnedBy: sessionKey === 'agent:main:a' ? 'agent:main:b' : 'agent:main:a',
  }));
  turn('agent:main:a');
  expect(forwarded).toHaveLength(3);
});

test("a run is left out, and the fault is told, if its session's entry cannot be read", () => {
  const { turn, forwarded, faults } = observe(() => expect.fail('database is locked'));
  turn('agent:main:locked');
  expect(forwarded).toEqual([]);
  expect(faults).toEqual([expect.stringContaining('database is locked')]);
});

test("a private run that takes a recorded run's id is left out", () => {
  const { turn, forwarded } = observe();
  turn('agent:main:open', { runId: 'reused' });
  forwarded.length = 0;
  turn('agent:main:diary', { runId: 'reused' });
  expect(forwarded).toEqual([]);
});

test("a tool's events are forwarded though they name the session by its policy key", () => {
  const { observer, forwarded } = observe();
  const runId = randomUUID();
  observer.receive('before_model_resolve', {}, { runId, sessionKey: 'agent:main:main' });
  observer.receive(
    'before_tool_call',
    { toolName: 'read', params: {} },
    { runId, sessionKey: 'agent:main:telegram:direct:1' },
  );
  expect(forwarded.map(({ name }) => name)).toEqual(['before_model_resolve', 'before_tool_call']);
});

test('the times of a run go on rising when the clock is set back', () => {
  const { observer, forwarded } = observe();
  const context = { runId: randomUUID(), sessionKey: 'agent:main:clock' };
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  observer.receive('before_model_resolve', {}, context);
  vi.setSystemTime(Date.now() - 3_600_000);
  observer.receive('model_call_started', { provider: 'p', model: 'm' }, context);
  expect(forwarded[1].at).toBeGreaterThanOrEqual(forwarded[0].at);
});

test("a sub-agent that is under way is left out from the moment that its spawner's session is excluded", () => {
  let exclusions = EXCLUSIONS;
  const { observer, forwarded } = observe(
    ({ sessionKey }) => (sessionKey.endsWith(':child') ? { spawnedBy: 'agent:main:parent' } : {}),
    () => exclusions,
  );
  const [child, other] = ['subagent:child', 'other'].map((key) => ({ runId: key, sessionKey: `agent:main:${key}` }));
  for (const context of [child, other]) observer.receive('before_model_resolve', {}, context);
  exclusions = { ...EXCLUSIONS, excludeSessions: ['agent:main:parent'] };
  for (const context of [child, other, child]) observer.receive('model_call_ended', { durationMs: 1 }, context);
  expect(forwarded.slice(2).map(({ name, runId }) => [name, runId])).toEqual([
    ['excluded', 'subagent:child'],
    ['model_call_ended', 'other'],
  ]);
});
