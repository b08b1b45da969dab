import { afterEach, describe, expect, it, vi } from 'vitest';
import { completeWithRetries, retryAfterMsOf } from '../../src/fork/run/retry.ts';
import { UserError } from '../../src/model/errors.ts';
import { forkBench, REUSE } from '../support/forks.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

// Fake timers do not reach this module by themselves.
vi.mock('node:timers/promises', async (original) => ({
  ...(await original()),
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));

describe('a model call', () => {
  afterEach(() => vi.useRealTimers());

  /** A provider that gives these errors and then answers. `seconds` has the time of each request. */
  function provider(errors) {
    vi.useFakeTimers();
    const began = performance.now();
    const seconds = [];
    const port = {
      async complete() {
        seconds.push((performance.now() - began) / 1000);
        const error = errors.shift();
        if (error instanceof Error) throw error;
        return assistantMessage(error ? { error } : { text: 'Here.' });
      },
    };
    const call = ({ model = 'm', signal = new AbortController().signal, ...options } = {}) =>
      completeWithRetries(port, { model: { model }, signal }, { timeLeftMs: () => 3_600_000, ...options });
    const finish = async (options?) => (await Promise.all([call(options), vi.runAllTimersAsync()]))[0];
    return { seconds, call, finish };
  }

  it.each([
    ['503 Service Unavailable', 2],
    ['Google Generative AI API error (500): try later', 2],
    ['{"type":"error","error":{"type":"overloaded_error"}}', 2],
    [new Error('fetch failed'), 2],
    ['429 Rate limit of 30000 tokens per minute, quota of your daily plan', 2],
    ['429 You exceeded your current quota', 1],
    ['400 The connection field is not allowed', 1],
    ['401 Incorrect API key', 1],
    [new UserError('UNAVAILABLE', 'The client is unavailable.'), 1],
  ])('that meets "%s" is sent %i times', async (error, attempts) => {
    const { seconds, finish } = provider([error]);
    expect((await finish()).stopReason).toBe(attempts === 1 ? 'error' : 'stop');
    expect(seconds).toHaveLength(attempts);
  });

  it('gives up after ten rate limits, or 90 seconds of an outage, and shows each attempt to the budget', async () => {
    const limited = provider(Array(20).fill('429 Slow down'));
    const [beforeAttempt, afterAttempt] = [vi.fn(), vi.fn()];
    expect((await limited.finish({ beforeAttempt, afterAttempt })).errorMessage).toBe('429 Slow down');
    expect([limited.seconds, beforeAttempt.mock.calls, afterAttempt.mock.calls].map(({ length }) => length)).toEqual([
      10, 10, 10,
    ]);

    const down = provider(Array(20).fill('502 Bad gateway'));
    await down.finish();
    expect(down.seconds.at(-1)).toBeGreaterThan(60);
    expect(down.seconds.at(-1)).toBeLessThanOrEqual(90);
  });

  it('waits for as long as Retry-After says, and so does every other call to that model', async () => {
    const { seconds, call, finish } = provider(['429 Slow down; Retry-After: 120 seconds']);
    const first = call();
    await vi.advanceTimersByTimeAsync(5000);
    await call({ model: 'other' });
    await Promise.all([first, finish()]);
    expect(seconds).toEqual([0, 5, 120, 120]);
  });

  it('fails at once if the wait would outlast the time limit', async () => {
    const { seconds, call } = provider(['429 Slow down; Retry-After: 7200 seconds']);
    expect(retryAfterMsOf((await call()).errorMessage)).toBe(7_200_000);
    expect(retryAfterMsOf((await call()).errorMessage)).toBe(7_200_000);
    expect(seconds).toEqual([0]);
  });

  it('can be aborted while it waits', async () => {
    const { seconds, call } = provider(['503 Down; Retry-After: 30 seconds']);
    const controller = new AbortController();
    const waiting = call({ signal: controller.signal, onWaiting: () => controller.abort(new Error('Stop.')) });
    await expect(waiting).rejects.toThrow('Stop.');
    expect(seconds).toEqual([0]);
  });
});

describe('a fork', () => {
  it('goes on after a 503, and records the answer alone', async () => {
    const bench = await forkBench({ script: [{ error: '503 Down' }] });
    const { run, checkpoints } = await bench.fork(1, REUSE);
    expect(run).toMatchObject({ status: 'completed', reply: { preview: 'Live answer.' } });
    expect(checkpoints.filter(({ boundary }) => boundary === 'after_model_call')).toHaveLength(1);
  });

  it('does not begin a wait that would outlast its time limit', async () => {
    const bench = await forkBench({ script: [{ error: '429 Retry-After: 30 seconds' }] });
    const { run } = await bench.fork(1, { ...REUSE, timeoutMs: 20_000 });
    expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('Retry-After: 30') });
  });

  it('asks the fallback that answered, with the prompt that it was given', async () => {
    const runId = 'source';
    const bench = await forkBench({
      record(hooks) {
        hooks.beforeAgentRun({ runId });
        for (const [at, model] of ['primary', 'backup'].entries()) {
          hooks.llmInput({
            runId,
            model,
            attempt: at + 1,
            systemPrompt: `You are ${model}.`,
            messages: [userMessage('go')],
          });
          hooks.llmOutput({ runId, output: assistantMessage(at === 0 ? { error: '404' } : { text: 'Here.' }) });
        }
        hooks.agentEnd({ runId });
      },
    });
    await bench.fork(0, { ...REUSE, debugContext: false });
    expect(bench.requests).toMatchObject([{ model: { model: 'backup' }, systemPrompt: 'You are backup.' }]);
  });
});
