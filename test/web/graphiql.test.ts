import { expect, test } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

const resultOf = (page) => page.getByRole('region', { name: 'Result Window' });

async function run(page, name) {
  await page.getByRole('list', { name: 'Select active operation' }).getByRole('button', { name }).click();
  await shows(page.getByRole('region', { name: 'Operation Editor' }), name);
  await shows(page.getByRole('banner').first(), name);
  await page.getByRole('button', { name: 'Run operation' }).click();
}

test('the example tabs find a failed run, read it, fork it, diff it and subscribe, with the token kept out of what is saved', async () => {
  const service = await startService({ auth: 'all' });
  recordTurn(service.hooks, { runId: 'broken', steps: [{ error: 'overloaded' }] });
  recordTurn(service.hooks, { runId: 'fine' });
  const { page, rows } = await open(service, await signInPath(service, '/runs'));
  await counts(rows('Runs'), 2);
  await page.goto(`${service.url}/graphql`);

  await run(page, 'FindFailedRun');
  await shows(resultOf(page), '"id": "broken"');
  await run(page, 'ReadTimeline');
  await shows(resultOf(page), 'BEFORE_MODEL_CALL');
  await run(page, 'ForkRun');
  await shows(resultOf(page), '"userErrors": []');
  await service.ended(/"id":\s"([^"]+)"/.exec(await resultOf(page).textContent())[1]);
  await run(page, 'DiffFork');
  await shows(resultOf(page), '"identical": true');

  const subscribed = page.waitForEvent('websocket');
  await run(page, 'WatchRuns');
  await subscribed;
  let turns = 0;
  await eventually(async () => {
    recordTurn(service.hooks, { runId: `watched${turns++}`, steps: [] });
    await resultOf(page).getByText('watched').first().waitFor({ timeout: 2000 });
  });

  const saved = await page.evaluate(() => Object.entries(localStorage));
  expect(saved.filter(([, value]) => value.includes(service.token)).map(([key]) => key)).toEqual(['ocdt:token']);
});

test('each view opens its own query in GraphiQL, on a first visit and on later ones', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'a&b' });
  recordTurn(service.hooks, { runId: 'c' });
  const { page } = await open(service);
  for (const [route, name, expected] of [
    ['/#/runs/a%26b', 'Timeline', '"agentId": "main"'],
    ['/#/compare/a%26b/c', 'Compare', '"identical": true'],
    ['/#/?status=COMPLETED', 'Runs', '"totalCount": 2'],
  ]) {
    await page.goto(service.url + route);
    const link = page.locator(`a[href^="/graphql#query=query+${name}"]`);
    await page.goto(service.url + (await link.getAttribute('href')));
    await shows(page.getByRole('banner').first(), name);
    await page.getByRole('button', { name: 'Run operation' }).click();
    await shows(resultOf(page), expected);
    await page.getByRole('button', { name: 'FindFailedRun' }).waitFor();
  }
});

test('GraphiQL drops a token that is refused, reads without it, and says how to sign in', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { page } = await open(service, '/health');
  await page.evaluate(() => localStorage.setItem('ocdt:token', 'of-another-store'));
  await page.goto(`${service.url}/graphql`);
  await page.getByText('This browser is not signed in').waitFor();
  await run(page, 'ReadTimeline');
  await shows(resultOf(page), '"status": "COMPLETED"');
});

test('examples from an empty store get real ids, and a subscription ends in words on signing out and when the service stops', async () => {
  const service = await startService();
  const { page } = await open(service, '/graphql');
  await run(page, 'ReadTimeline');
  await page.evaluate((token) => localStorage.setItem('ocdt:token', token), service.token);
  await eventually(async () =>
    expect(await page.evaluate(() => localStorage['graphiql:tabState'])).toContain('an id from'),
  );
  recordTurn(service.hooks, { runId: 'run' });
  // As when a reload comes between two of GraphiQL's timers.
  await page.evaluate(() => localStorage.setItem('graphiql:variables', '{ "of": "another tab" }'));
  await page.reload();
  await run(page, 'ReadTimeline');
  await shows(resultOf(page), '"status": "COMPLETED"');

  const subscribe = async () => {
    await run(page, 'WatchRuns');
    await eventually(async () => {
      const { recorderStatus } = await service.graphql('{ recorderStatus { subscriberCount } }');
      expect(recorderStatus.subscriberCount).toBe(1);
    });
  };
  await subscribe();
  const other = await page.context().newPage();
  await other.goto(`${service.url}/health`);
  await other.evaluate(() => localStorage.removeItem('ocdt:token'));
  await other.close();
  await shows(resultOf(page), /signed\sout/);
  await subscribe();
  await service.plugin.close();
  await shows(resultOf(page), /connection\sto\sthe/);
});
