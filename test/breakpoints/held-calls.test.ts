import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HeldCalls } from '../../plugin/openclaw/held-calls.ts';
import { newBreakpoint } from '../../src/breakpoints/input.ts';
import { BreakpointService } from '../../src/breakpoints/service.ts';

const CALL = { toolName: 'exec', toolCallId: 'c1', params: { command: 'ls' } };
const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A watch from a debugger process that hangs. */
function watched(tool = 'exec') {
  const holds = new HeldCalls();
  const never = () => new Promise(() => {});
  const breakpoint = newBreakpoint({ tool, onTimeout: 'block' });
  void holds.watch({
    breakpoint,
    onReady() {},
    onHeld: never,
    onReleased: never,
    signal: new AbortController().signal,
  });
  const heldFor = async (call) => {
    const startedAt = Date.now();
    const answer = holds.hold('run', call, {});
    await vi.runAllTimersAsync();
    expect(await answer).toMatchObject({ block: true });
    return Math.round((Date.now() - startedAt) / 1000) * 1000;
  };
  return { holds, heldFor };
}

test('with no breakpoint that matches, a call gets no promise to wait for', () => {
  expect([
    new HeldCalls().hold('run', CALL, {}),
    watched().holds.hold('run', { ...CALL, toolName: 'read' }, {}),
  ]).toEqual([undefined, undefined]);
});

test("the holds of one model answer share five minutes, since OpenClaw's watchdog sees no progress between them", async () => {
  const { holds, heldFor } = watched();
  expect([await heldFor(CALL), await heldFor({ ...CALL, toolCallId: 'c2' })]).toEqual([5 * MINUTE, 0]);
  holds.modelCalled('run');
  expect(await heldFor(CALL)).toBe(5 * MINUTE);
});

test("a hold ends before the limit that the user's config sets for the hook", async () => {
  const { holds, heldFor } = watched();
  holds.hookLimitMs = 10_000;
  expect(await heldFor(CALL)).toBe(8000);
});

/** The debugger's own service on the gateway's holds, with a call that the first of two breakpoints holds. */
async function heldByTwo(first, second) {
  const holds = new HeldCalls();
  const service = new BreakpointService({ holds, storedIdOf: (id) => id });
  const ids = [(await service.set({ tool: 'exec', ...first })).id, (await service.set({ tool: '*', ...second })).id];
  const answer = holds.hold('run', CALL, {});
  await vi.advanceTimersByTimeAsync(10);
  return { service, ids, answer };
}

test('a live call stays held when one of two matching breakpoints is removed', async () => {
  const { service, ids, answer } = await heldByTwo();
  service.remove(ids[0]);
  await vi.advanceTimersByTimeAsync(10);
  expect(service.pauses).toMatchObject([{ breakpoint: { id: ids[1] } }]);
  await service.resume(service.pauses[0].id, { block: 'No.' });
  expect(await answer).toEqual({ block: true, blockReason: 'No.' });
});

test('when all its breakpoints go at once, a live call is blocked if one of them blocks', async () => {
  const { service, answer } = await heldByTwo({ onTimeout: 'block' });
  service.close();
  await vi.advanceTimersByTimeAsync(10);
  expect(await answer).toMatchObject({ block: true });
});

/** A turn on Codex, whose relay for the call `c1` started two seconds ago. */
function onCodex(tool) {
  const { holds, heldFor } = watched(tool);
  holds.codex.attemptBegan('run', [{ name: 'save_report' }]);
  holds.codex.turnStarts('run');
  const hookRunId = 'pre-tool-use:0:/<session-flags>/config.toml:c1';
  holds.codex.relayChanged('run', { eventName: 'preToolUse', phase: 'started', hookRunId });
  vi.advanceTimersByTime(2000);
  return { holds, heldFor };
}

test("a hold of one of Codex's own tools ends seven seconds after its relay started", async () => {
  const { holds, heldFor } = onCodex('exec');
  expect([await heldFor(CALL), await heldFor({ ...CALL, toolCallId: 'of-a-sub-agent' })]).toEqual([5000, 3000]);
  holds.codex.attemptBegan('run');
  holds.modelCalled('run');
  expect(await heldFor(CALL)).toBe(5 * MINUTE);
});

test.for(['openclawsave_report', 'save_report'])(
  'a tool that the relay calls %s is held at its second hook',
  async (toolName) => {
    const { holds, heldFor } = onCodex('*');
    expect(holds.hold('run', { ...CALL, toolName }, {})).toBeUndefined();
    expect(await heldFor({ ...CALL, toolName: 'save_report' })).toBe(45_000);
  },
);

test("a breakpoint that is set in a turn with no relay holds a tool of OpenClaw's at its only hook", async () => {
  const { holds, heldFor } = watched('*');
  holds.codex.attemptBegan('run', [{ name: 'save_report' }]);
  holds.codex.turnStarts('run');
  expect(await heldFor({ ...CALL, toolName: 'save_report' })).toBe(45_000);
});

test("other arguments are refused for one of Codex's own tools, and the call stays held", async () => {
  const { holds } = onCodex('other');
  const service = new BreakpointService({ holds, storedIdOf: (id) => id });
  await service.set({ tool: 'exec' });
  const answer = holds.hold('run', CALL, {});
  const [{ id }] = service.pauses;
  await expect(service.resume(id, { args: { command: 'pwd' } })).rejects.toThrow(
    'Codex blocks a call to one of its own tools',
  );
  await service.resume(id, {});
  expect(await answer).toBeUndefined();
});
