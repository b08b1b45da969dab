import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';

const EVERYTHING = `{ runs(first: 100) { nodes {
  id status startedAt endedAt durationMs agentId sessionKey trigger senderIsOwner model error notices usage { total }
  checkpoints(first: 50) { nodes { createdAt attempt } }
  toolCalls(first: 9) { nodes { name via isError durationMs } }
  modelCalls(first: 9) { nodes { finishReason durationMs } }
} } }`;

async function serve() {
  const service = await startService();
  const runs = async () => (await service.graphql(EVERYTHING)).runs.nodes;
  return { hooks: service.hooks, runs };
}

test.each([
  ['success', 'completed'],
  ['error', 'failed'],
  ['running', 'interrupted'],
  [7, 'interrupted'],
])('the status %j is recorded as %s, with a notice that names it', async (status, recorded) => {
  const { hooks, runs } = await serve();
  recordTurn(hooks, { runId: 'r', end: { status } });
  expect(await runs()).toMatchObject([
    { status: recorded.toUpperCase(), notices: [expect.stringContaining(`but was ${JSON.stringify(status)}`)] },
  ]);
});

test('a time in nanoseconds is left out, and the run is kept whole', async () => {
  const { hooks, runs } = await serve();
  recordTurn(hooks, { runId: 'r', at: Date.now() * 1e6, end: { at: Date.now() * 1e6 } });
  const [run] = await runs();
  expect(run.checkpoints.nodes).toHaveLength(14);
  expect(run.notices[0]).toContain('at must be a time in epoch milliseconds');
});

test('no odd value in any field of any hook makes the list fail', async () => {
  const { hooks, runs } = await serve();
  const fields =
    'at durationMs attempt status via error isError agentId sessionKey trigger senderIsOwner model provider host finishReason toolName usage prompt'.split(
      ' ',
    );
  const odd = fc.constantFrom(-1, 0.5, 1e18, Number.NaN, 10n, null, true, 'odd', {}, [1], new Error('x'), new Date(0), {
    input: 1e300,
  });
  const extras = [...fc.sample(fc.dictionary(fc.constantFrom(...fields), odd), { seed: 1, numRuns: 80 })];
  for (const [n, extra] of extras.entries()) {
    const meddling = Object.fromEntries(
      Object.entries(hooks).map(([name, hook]) => [name, (event) => hook({ ...event, ...extra })]),
    );
    recordTurn(meddling, { runId: `r${n}` });
  }
  expect(await runs()).toHaveLength(80);
});

test('a clock that is set back in mid-run gives no negative duration', async () => {
  const { hooks, runs } = await serve();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  hooks.llmInput({ runId: 'r', prompt: 'Go', model: 'm' });
  vi.setSystemTime(Date.now() - 3_600_000);
  hooks.llmOutput({ runId: 'r', output: 'Gone.', durationMs: -3_600_000 });
  hooks.agentEnd({ runId: 'r' });
  expect(await runs()).toMatchObject([{ durationMs: 0, modelCalls: { nodes: [{ durationMs: 0 }] } }]);
});
