import { join } from 'node:path';
import { expect, test } from 'vitest';
import { memoryHost } from '../host/memory-host.ts';
import { eventually } from '../support/service.ts';
import { priced, problemBench } from './support.ts';

const fixture = (path) => join(import.meta.dirname, '..', path);
const says = (input, cost, text = 'Hello.') => [{ text, usage: priced(input, cost) }];

async function threeRuns(options = {}) {
  const bench = await problemBench(options);
  const at = (time) => Date.parse(`2026-03-0${time}Z`);
  const turns = [
    { runId: 'dear', at: at('1T23:30'), end: { at: at('1T23:31') }, steps: says(10, 4), model: 'large' },
    {
      runId: 'wordy',
      at: at('2T08:00'),
      end: { at: at('2T08:02') },
      steps: says(900, 1, 'HEARTBEAT_OK'),
      trigger: 'heartbeat',
    },
    { runId: 'slow', at: at('2T09:00'), end: { at: at('2T09:30') }, steps: says(90, 2), agentId: 'other' },
  ];
  for (const turn of turns) await bench.record(turn);
  return bench;
}

test('runs are sorted by cost, tokens and time, in pages, with heartbeats among them', async () => {
  const { ids, ocdt, graphql, post } = await threeRuns();
  expect([await ids('--sort', 'cost'), await ids('--sort', 'tokens'), await ids('--sort', 'time')]).toEqual([
    ['dear', 'slow', 'wordy'],
    ['wordy', 'slow', 'dear'],
    ['slow', 'wordy', 'dear'],
  ]);
  expect((await ocdt('runs', '--sort', 'cost')).stdout).toMatch(/COST.*\ndear .*\$4\.00/);

  const query =
    'query ($after: String, $by: RunOrder) { runs(orderBy: $by, first: 2, after: $after) { nodes { id } pageInfo { endCursor } } }';
  const after = (await graphql(query, { by: 'COST' })).runs.pageInfo.endCursor;
  expect((await graphql(query, { by: 'COST', after })).runs.nodes).toEqual([{ id: 'wordy' }]);
  const { body } = await post('/graphql', { query, variables: { by: 'TOKENS', after } });
  expect(body.errors[0].message).toContain('not a cursor of this list');
});

test("stats are grouped by agent, model, trigger and the caller's day, and drawn as bars", async () => {
  const { graphql, ocdt, post } = await threeRuns();
  const groups = async (args) =>
    (await graphql(`{ stats { groups(${args}) { nodes { key agentUsage { cost } } } } }`)).stats.groups.nodes.map(
      ({ key, agentUsage }) => `${key} ${agentUsage.cost}`,
    );
  expect(await groups('by: AGENT')).toEqual(['main 5', 'other 2']);
  expect(await groups('by: MODEL')).toEqual(['local/large 4', 'local/scripted 3']);
  expect(await groups('by: TRIGGER')).toEqual(['user 6', 'heartbeat 1']);
  expect(await groups('by: DAY')).toEqual(['2026-03-01 4', '2026-03-02 3']);
  expect(await groups('by: DAY, timeZone: "Asia/Kathmandu"')).toEqual(['2026-03-02 7']);
  const { body } = await post('/graphql', { query: '{ stats { groups(by: DAY, timeZone: "Mars") { totalCount } } }' });
  expect(body.errors[0].message).toContain('"Mars" is no time zone');

  const { stdout } = await ocdt('stats', '--by', 'trigger');
  expect(stdout).toMatch(/user .*\$6\.00 +█{24}\nheartbeat .*\$1\.00 +█{4}\n/);
  expect(stdout).toMatch(/idle heartbeats +\$1\.00 · 900 tokens · 1 run · 14% of the agent's cost/);
});

test("the debugger's forks, experiments and reviews are counted apart from the agent, and once", async () => {
  const host = memoryHost({ answer: () => ({ text: 'Hello.', usage: priced(7, 0.25) }) });
  const { ocdt, store } = await threeRuns({ host });
  await ocdt('fork', 'dear');
  await ocdt('fork', 'dear', '--captured');
  await ocdt('experiment', 'dear', '--repeat', '2', '--expect-reply', 'Hello');
  await store.updateRun('slow', {
    review: { model: 'm', at: Date.now(), state: 'read', usage: { total: 3, cost: 0.125 } },
  });
  const spend = async (...argv) => (await ocdt('stats', '--json', ...argv)).json().spend;

  const all = {
    agent: { tokens: 1000, cost: 7 },
    forks: { cost: 0.25 },
    experiments: { tokens: 14, cost: 0.5 },
    reviews: { cost: 0.125 },
    debugger: { tokens: 24, cost: 0.875 },
  };
  expect([await spend(), await spend('--with-trials')]).toMatchObject([all, all]);
  expect(await spend('--agent', 'other')).toMatchObject({ agent: { cost: 2 }, debugger: { cost: 0.125 } });
  expect(await spend('--since', '1h')).toMatchObject({ agent: { tokens: 0 }, debugger: all.debugger });
  expect((await ocdt('stats', '--by', 'agent')).stdout).toMatch(/The debugger +\$0\.88.*\nmain +2 +910 +\$5\.00/s);
});

test('a rewritten cache counts as waste', async () => {
  const { ocdt, problems } = await problemBench();
  await ocdt('import', fixture('import/fixtures/files/cache-rewritten.jsonl'));
  const { spend } = (await ocdt('stats', '--json')).json();
  expect(spend.rewrittenCaches.tokens).toBeGreaterThan(5000);
  expect(spend.rewrittenCaches.tokens).toBeLessThan(spend.agent.tokens);
  const wasted = (await problems()).filter(({ kind }) => kind === 'CACHE_REWRITTEN');
  expect(wasted.reduce((sum, problem) => sum + problem.spend.tokens, 0)).toBe(spend.rewrittenCaches.tokens);
});

test('the stats, the list and the filter agree on which commands failed', async () => {
  const { ocdt, ids } = await problemBench();
  await ocdt('import', fixture('findings/fixtures/exit-codes.jsonl'));
  const runs = (await ocdt('runs', '--json')).json();
  const failing = runs.filter(({ failedToolCallCount }) => failedToolCallCount > 0);
  const { tools } = (await ocdt('stats', '--json')).json();
  expect(failing.length).toBeGreaterThan(0);
  expect(await ids('--any-tool-failed')).toEqual(failing.map(({ id }) => id));
  expect(tools.nodes.find(({ name }) => name === 'exec').errorCount).toBe(5);
  expect(tools.nodes.reduce((sum, { errorCount }) => sum + errorCount, 0)).toBe(
    failing.reduce((sum, run) => sum + run.failedToolCallCount, 0),
  );
});

test("a heartbeat's loop is listed by each filter that the stats lead to, and an idle one is not a finding to look at", async () => {
  const { ocdt, ids, record, problems } = await problemBench();
  await record({ runId: 'idle', trigger: 'heartbeat', steps: says(1, 1, 'HEARTBEAT_OK') });
  const [{ id }] = await ocdt('import', fixture('findings/fixtures/heartbeat-loop.jsonl')).then(() => problems());
  const [looped] = await eventually(async () => {
    const found = await ids('--finding', 'loop');
    expect(found).toHaveLength(1);
    return found;
  });
  expect((await ocdt('stats')).stdout).toContain('loop in 1 run');
  for (const filter of [['--any-finding'], ['--failed-tool', 'web_fetch'], ['--problem', id]])
    expect(await ids(...filter)).toEqual([looped]);
});
