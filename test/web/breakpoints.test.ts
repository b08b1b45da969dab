import { expect, test } from 'vitest';
import { recordTurn } from '../support/turns.ts';
import { counts, serviceWithGateway, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

test('a breakpoint stops a fork, whose pause shows on any page and is stepped, answered and sent a message', async () => {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, panel, button, rows } = await open(service, await signInPath(service, '/runs/run'));
  const pause = page.getByRole('region', { name: 'Pause' });
  await button('Breakpoints').click();
  await button('Set breakpoint').click();
  await shows(page.getByRole('dialog'), "Give a tool's name");
  await page.getByLabel('Tool or pattern').fill('save_*');
  await button('Set breakpoint').click();
  await shows(rows('Breakpoints'), /save_\* expires in/);
  await page.keyboard.press('Escape');

  await rows('Steps').nth(1).click();
  await button('Fork from here').click();
  await button('Start fork').click();
  await button('Cancel fork').waitFor();
  await page.getByRole('link', { name: 'Stats' }).click();
  await shows(pause, /A fork is paused before save_report.*Revenue was 0.*Goes on in \d:\d\d/);
  await button('Change or block…').click();
  await shows(page.getByRole('dialog'), 'Q3 was busy.');
  await page.getByLabel('Arguments', { exact: true }).fill('null');
  await button('Go on with these').click();
  await shows(page.getByRole('dialog'), 'must be a JSON object');
  await button('Give a result').click();
  await page.getByLabel('Result', { exact: true }).fill('The disk is full.');
  await page.getByLabel('Pause again before the next call').check();
  await button('Answer the call').click();

  await shows(pause, 'paused before a model call');
  await button('Show in its run').click();
  await button('Add or edit…').click();
  await page.getByLabel('User message').fill('Say so.');
  await button('Send it').click();
  await counts(pause, 0);
  await shows(page.locator('.meta'), 'Completed');
  expect(JSON.stringify(service.asked[0].messages.slice(-2))).toMatch(/The disk is full\..*Say so\./);
  await rows('Steps').filter({ hasText: 'answered' }).click();
  await shows(panel, /Held at a breakpoint for .*it was given a result/);

  await button('Breakpoints 1').click();
  await button('Remove this breakpoint').click();
  await counts(rows('Breakpoints'), 0);
});

test('a fork is stepped to its model call, where its system prompt is edited', async () => {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, button, rows } = await open(service, await signInPath(service, '/runs/run'));
  const pause = page.getByRole('region', { name: 'Pause' });
  await button('Breakpoints').click();
  await page.getByLabel('Tool or pattern').fill('save_*');
  await button('Set breakpoint').click();
  await counts(rows('Breakpoints'), 1);
  await page.keyboard.press('Escape');
  await rows('Steps').filter({ hasText: 'save_report' }).last().click();
  await button('Fork from here').click();
  await button('Start fork').click();
  await button('Step').click();

  await button('Add or edit…').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: /^System prompt/ }).click();
  await dialog.getByRole('button', { name: 'Edit the system prompt' }).click();
  expect(await page.getByLabel('New text').inputValue()).toBe('You are an analyst.');
  await page.getByLabel('New text').fill('You are a poet.');
  await button('Go on with this').click();
  await counts(pause, 0);
  await shows(page.locator('.meta'), 'Completed');
  expect(service.asked.at(-1).systemPrompt).toContain('You are a poet.');
});
