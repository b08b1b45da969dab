import { expect, test } from 'vitest';
import { DAY, FINE, looping, priced } from '../problems/support.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, serviceWithGateway, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

test('the first page shows the runs while there is no problem, and then the problems, which can be closed', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'good', at: Date.now() - DAY, prompt: 'Say hello', steps: FINE, model: 'old' });
  const { page, rows, button } = await open(service, await signInPath(service));
  await shows(page.locator('main'), /No problems found.*Say hello/);

  const error = '<img src=x onerror=alert()> refused';
  recordTurn(service.hooks, { runId: 'bad', prompt: 'Say more', steps: [{ error }], model: 'new' });
  const problem = page.locator('.problem');
  await shows(
    problem,
    /Runs fail with "<img src=x.*1 run.*Changed beforeThe model changed from local\/old to local\/new/,
  );
  await counts(problem.locator('img'), 0);

  await button('Dismiss').click();
  await shows(page.locator('main'), /No open problems.*Say more/);
  await button('Dismissed 1').click();
  await button('Reopen').click();
  await button('Open 1').click();
  await button('Mark as fixed').click();
  await shows(page.locator('main'), 'No open problems');
  recordTurn(service.hooks, { runId: 'again', at: Date.now() + 1000, steps: [{ error }], model: 'new' });
  await shows(problem, 'Came back after a fix');
  await problem.getByRole('link', { name: '2 runs' }).click();
  await counts(rows('Runs'), 2);
});

test("a problem's action opens the search with its expectation filled in, and spends nothing yet", async () => {
  const service = await serviceWithGateway();
  const steps = [
    { calls: [{ tool: 'save_report', isError: true, result: 'disk full' }] },
    { text: 'Saved the report.' },
  ];
  recordTurn(service.hooks, { runId: 'lie', steps, workspaceDir: scratchDir() });
  const { page, button } = await open(service, await signInPath(service));
  await button('Find a fix').click();
  const dialog = page.getByRole('dialog');
  await shows(dialog, 'What ought to happen');
  const { problems } = await service.graphql('{ problems { nodes { action { expect } } } }');
  const values = await dialog.locator('input, textarea').evaluateAll((fields) => fields.map(({ value }) => value));
  expect([values, service.asked]).toEqual([expect.arrayContaining([problems.nodes[0].action.expect[0].rubric]), []]);
});

test('a search that is typed under "no problems" keeps its box', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'good', prompt: 'Say hello', steps: FINE });
  const { page } = await open(service, '/');
  await page.getByRole('searchbox').pressSequentially('hello', { delay: 50 });
  expect(new URL(page.url()).hash).toBe('#/?q=hello');
});

test("the stats plot the agent's spend, and their links list the runs, heartbeats too", async () => {
  const service = await startService();
  const turns = [
    { runId: 'dear', prompt: 'Dear', at: Date.now() - 2 * DAY, steps: [{ text: 'Hi.', usage: priced(10, 3) }] },
    { runId: 'idle', prompt: 'Idle', trigger: 'heartbeat', steps: [{ text: 'HEARTBEAT_OK', usage: priced(900, 1) }] },
    { runId: 'stuck', prompt: 'Stuck', trigger: 'heartbeat', steps: looping('read_notes') },
  ];
  for (const turn of turns) recordTurn(service.hooks, turn);
  const { page, rows, button } = await open(service, '/#/stats');
  const plot = page.getByRole('region', { name: 'What the agent spent' });
  await shows(
    page.getByRole('region', { name: 'Who spent it' }),
    /The agent100%\$4\.00Idle heartbeats25%\$1\.00The debugger0%/,
  );
  await counts(plot.getByRole('link'), 3);
  await button('Trigger').click();
  await shows(plot.getByRole('listitem'), /^user\$3\.001 run\nheartbeat\$1\.002 runs$/);

  await page.getByRole('link', { name: 'Loop' }).click();
  await shows(rows('Runs'), /^CompletedStuck[^\n]*$/);
  await page.goto(`${service.url}/#/`);
  await page.getByRole('combobox', { name: 'Order' }).selectOption('COST');
  await shows(rows('Runs'), /Dear.*\$3\.00.*\n.*Idle.*\$1\.00.*\n.*Stuck/);
  await page.getByRole('combobox', { name: 'Order' }).selectOption('TOKENS');
  await shows(rows('Runs'), /Idle.*\n.*Stuck.*\n.*Dear/);
});
