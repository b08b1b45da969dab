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

const FIELDS = [
  'at',
  'durationMs',
  'attempt',
  'status',
  'via',
  'error',
  'isError',
  'agentId',
  'sessionKey',
  'senderIsOwner',
  'model',
  'host',
  'finishReason',
  'toolName',
  'usage',
  'prompt',
];
const ODD_VALUES = [
  -1,
  0.5,
  1e18,
  Number.NaN,
  10n,
  null,
  true,
  'odd',
  [1],
  new Error('x'),
  { input: 1e300, output: 0.5 },
];

test.each(FIELDS)('no odd value for %s makes the list fail', async (field) => {
  const { hooks, runs } = await serve();
  for (const [n, value] of ODD_VALUES.entries()) {
    const meddling = Object.entries(hooks).map(([name, hook]) => [name, (event) => hook({ ...event, [field]: value })]);
    recordTurn(Object.fromEntries(meddling), { runId: `r${n}` });
  }
  expect(await runs()).toHaveLength(ODD_VALUES.length);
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
