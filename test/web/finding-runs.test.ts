import { expect, test } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, isInSight, shows, useBrowser } from './browser.ts';

const open = useBrowser();

const reading = (...results) =>
  results.map((result, page) => ({ calls: [{ tool: 'read_notes', args: { page }, result }] }));

test('the list keeps its filter and its place, follows a deletion, and never shows old rows under a new filter', async () => {
  const service = await startService();
  const steps = [{ calls: [{ tool: 'exec', isError: true }] }];
  for (let n = 0; n < 60; n++)
    recordTurn(service.hooks, { runId: `run${n}`, prompt: `Job ${n}.`, steps, at: 1000 * (n + 1) });
  recordTurn(service.hooks, { runId: 'fine' });
  const { page, rows, button } = await open(service);
  await button('More filters').click();
  await page.getByRole('group', { name: 'A tool failed' }).getByText('Yes').click();
  await page.keyboard.press('Escape');
  await shows(page.locator('.foot'), '60 runs');
  await shows(rows('Runs').first(), '1970');

  await page.locator('.virtual').evaluate((list) => list.scrollTo(0, list.scrollHeight));
  const oldest = rows('Runs').filter({ hasText: 'Job 0.' });
  await oldest.click();
  await rows('Steps').first().waitFor();
  await page.keyboard.press('Escape');
  await isInSight(oldest);
  await button('A tool failed: yes').waitFor();
  await service.graphql('mutation { deleteRun(input: { runId: "run0" }) { deletedRunId } }', {}, service.signed);
  await shows(page.locator('.foot'), '59 runs');

  await page.route('**/graphql', () => {});
  await page.getByLabel('Status').selectOption('Failed');
  await counts(rows('Runs'), 0);
  await shows(page.locator('main'), 'has not answered');
});

test('a search names the filter that hides a hit, and opens the hit with its match in sight', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run', steps: reading(`${'a line\n'.repeat(3000)}see Agent/oauth.json`) });
  const { page, panel, rows } = await open(service, '/#/?status=FAILED&q=agent/oauth.json');
  await shows(page.locator('.blank'), 'Status: Failed');
  await page.getByRole('link', { name: 'Search all runs' }).click();
  await counts(rows('Search results'), 1);
  for (const key of ['/', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await shows(panel.locator('mark'), /^Agent\/oauth\.json$/);
  await isInSight(panel.locator('mark'));
});

test('any two runs are compared, with every change in a long result and the current difference in sight', async () => {
  const service = await startService();
  const long = (word) => `${'same '.repeat(6000)}${word} ${'same '.repeat(2000)}${word}${word} end`;
  const results = (word) => [
    long(word),
    ...Array.from({ length: 20 }, (_, n) => `${word} ${n}\n`.repeat(1 + (n % 3) * 40)),
  ];
  const [a, b] = ['aaaaaaaa', 'bbbbbbbb'].map((start) => `${start}-0000-4000-8000-000000000000`);
  recordTurn(service.hooks, { runId: a, prompt: 'Old', steps: reading(...results('old')) });
  recordTurn(service.hooks, { runId: b, prompt: 'New', steps: reading(...results('new')) });
  const { page, rows, button } = await open(service);
  for (const prompt of ['Old', 'New']) await rows('Runs').filter({ hasText: prompt }).getByRole('checkbox').check();
  await page.getByRole('link', { name: 'Compare the two' }).click();
  await shows(rows('Aligned steps').first(), '→ read_notes');
  await page
    .getByText('Show the changes in the long result')
    .or(page.locator('li[aria-current=true] ins'))
    .first()
    .click();
  const current = page.locator('.aligned[aria-current=true]');
  await shows(current.locator('del'), /^old\noldold$/);
  await shows(current.locator('ins'), /^new\nnewnew$/);

  for (let n = 0; n < 12; n++) {
    await page.keyboard.press('j');
    await shows(current, `new ${n}\n`);
    await isInSight(current.locator('.difference'));
  }
  await current.getByRole('link').first().click();
  await rows('Steps').first().waitFor();
  await page.goBack();
  await shows(current, 'new 11\n');

  await page.goto(`${service.url}/#/runs/bbbbbbbb`);
  await button('Compare with another run').click();
  await rows('Runs to compare with').click();
  await eventually(() => expect(page.url()).toContain(`#/compare/${b}/${a}`));
  await page.goto(`${service.url}/#/compare/aaaaaaaa/bbbbbbbb`);
  await shows(page.locator('h1'), 'Compare: Old');
});
