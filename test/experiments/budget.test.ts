import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { neverAnswers } from '../cli/support.ts';
import { flatPrices } from '../host/memory-host.ts';
import { scratchDir } from '../support/scratch.ts';
import { eventually } from '../support/service.ts';
import { LONG_PROMPT, laboratory, RIGHT, reportsNoUsage, tokensSent, WRONG } from './support.ts';

const right = () => ({ text: RIGHT });
const ONE_STEP = { steps: [{ text: WRONG }] };

/** The source is a transcript's turn with no usage, so nothing tells what a call takes but its size. */
async function unmetered(answer, turn = { systemPrompt: LONG_PROMPT }) {
  const lab = await laboratory({ turn: { steps: [{ text: WRONG, usage: {} }], ...turn }, answer });
  reportsNoUsage(lab.host);
  return lab;
}

test('a budget binds where the provider reports no usage, and says that the spend is estimated', async () => {
  const { compare, host, ocdt } = await unmetered(right);
  const { status, spentUsage } = await compare({ repeat: 50, budget: { maxTokens: 100_000 } });
  expect(status).toBe('STOPPED');
  expect(spentUsage.total).toBeGreaterThanOrEqual(tokensSent(host));
  expect(spentUsage.total).toBeLessThanOrEqual(100_000);
  expect((await ocdt('experiments', 'last')).stdout).toMatch(/[\d,]+ of those tokens are estimated/);
});

test('calls that time out are charged', async () => {
  const { compare, host } = await unmetered(neverAnswers);
  const { spentUsage } = await compare({ variants: [{ timeoutMs: 100 }], budget: { maxTokens: 50_000 } });
  expect(tokensSent(host)).toBeGreaterThan(0);
  expect(spentUsage.total).toBeGreaterThanOrEqual(tokensSent(host));
  expect(spentUsage.total).toBeLessThanOrEqual(50_000);
});

test('a judge that reports no usage is charged', async () => {
  const { compare, host } = await unmetered(right, { prompt: LONG_PROMPT.slice(0, 20_000) });
  host.answer = ({ tools }) => (tools.length === 0 ? { text: '{"pass": true}' } : right());
  const { spentUsage } = await compare({ repeat: 2, expect: [{ rubric: 'Good' }] });
  expect(host.requests).toHaveLength(4);
  expect(spentUsage.total).toBeGreaterThanOrEqual(tokensSent(host));
});

test('a call that the provider turned away costs nothing', async () => {
  const { compare } = await unmetered(() => ({ error: '401 Incorrect API key provided' }));
  expect((await compare({ repeat: 2 })).spentUsage.total).toBe(0);
});

test('an image counts as an image, and not as its megabytes', async () => {
  const image = { type: 'image', mimeType: 'image/png', data: 'A'.repeat(2_000_000) };
  const { compare } = await unmetered(right, { history: [{ role: 'user', content: [image] }] });
  expect(await compare({ repeat: 2, budget: { maxTokens: 20_000 } })).toMatchObject({ status: 'COMPLETED' });
});

test('trials that were under way at a kill count after the resume', async () => {
  let answers = 1;
  const first = await laboratory({
    turn: ONE_STEP,
    answer: (request) => (answers-- > 0 ? right() : neverAnswers(request)),
  });
  const id = await first.start('startExperiment', first.comparison({ repeat: 50, budget: { maxTokens: 1200 } }));
  await eventually(() => expect(first.host.requests).toHaveLength(5));
  const folder = join(first.storeDir, '.store', 'experiments', id);
  const asKilled = scratchDir();
  cpSync(folder, asKilled, { recursive: true });
  await first.plugin.close();
  cpSync(asKilled, folder, { recursive: true });

  const second = await laboratory({ turn: null, answer: right, storeDir: first.storeDir });
  expect((await second.outcome(id)).spentUsage.total).toBe(5 * 115);
  expect((await second.mutate('resumeExperiment', { id, budget: { maxTrials: 5 } })).userErrors).toMatchObject([
    { message: expect.stringContaining('has used 5 already') },
  ]);
  await second.mutate('resumeExperiment', { id });
  expect((await second.finished(id)).status).toBe('STOPPED');
  expect(115 * (5 + second.host.requests.length)).toBeLessThanOrEqual(1200);
});

test('a resume that raises no limit is refused once a call has not fitted, and adds no trial', async () => {
  const lab = await unmetered(right);
  const { id, status, trialCount } = await lab.compare({ repeat: 20, budget: { maxTokens: 50_000 } });
  const { userErrors } = await lab.mutate('resumeExperiment', { id });
  expect([status, userErrors[0].message]).toEqual(['STOPPED', expect.stringContaining('Raise it to go on')]);
  expect((await lab.outcome(id)).trialCount).toBe(trialCount);
});

const NO_PRICES = /--max-cost: OpenClaw has no prices for acme\/free.*--max-tokens/s;
const pricedButFree = async (_, { model }) => (model === 'free' ? undefined : flatPrices());

test('a limit in dollars is refused before a token is spent, if any model or judge has no prices', async () => {
  const { ocdt, host } = await laboratory({ turn: ONE_STEP, answer: right });
  host.model.prices = pricedButFree;
  for (const argv of [
    ['experiment', 'last', '--model', 'acme/free'],
    ['check', 'last', '--model', 'acme/free'],
    ['why', 'last', 'It gives the figure', '--judge', 'acme/free'],
  ]) {
    const { code, stderr } = await ocdt(...argv, '--max-cost', '1');
    expect([code, stderr.replace(/\s+/g, ' ')], argv[0]).toEqual([2, expect.stringMatching(NO_PRICES)]);
  }
  expect(host.requests).toEqual([]);

  await ocdt('experiment', 'last', '--model', 'acme/free', '--max-trials', '3');
  const { stderr } = await ocdt('experiments', 'last', '--resume', '--max-trials', '9', '--max-cost', '1');
  expect([stderr.replace(/\s+/g, ' '), host.requests.length]).toEqual([expect.stringMatching(NO_PRICES), 3]);
});

test('a search under a limit in dollars calls no fallback model that has no prices', async () => {
  const { why, host } = await laboratory({ turn: ONE_STEP, answer: () => ({ text: WRONG }) });
  Object.assign(host.model, { prices: pricedButFree, modelsOf: async () => ['local/scripted', 'acme/free'] });
  const { voids } = await why({ budget: { maxCost: 1, maxTrials: 20 } });
  expect(voids).toMatchObject([{ reason: expect.stringContaining('no prices for acme/free') }]);
  expect(host.requests.filter(({ model }) => model.model === 'free')).toEqual([]);
});

test("a limit in dollars binds by the host's prices where a call reports only its tokens", async () => {
  const { compare, host } = await laboratory({ turn: ONE_STEP, answer: right });
  host.model.prices = flatPrices;
  const { status, spentUsage } = await compare({ repeat: 50, budget: { maxCost: 0.001 } });
  expect([status, spentUsage.total <= 1000]).toEqual(['STOPPED', true]);
  expect(spentUsage.cost).toBeCloseTo(spentUsage.total / 1e6, 9);
});
