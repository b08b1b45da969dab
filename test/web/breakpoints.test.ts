import { expect, test } from 'vitest';
import { startService } from '../support/service.ts';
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
  await page.getByLabel('User message').press('Control+Enter');
  await counts(pause, 0);
  await shows(page.locator('.meta'), 'Completed');
  expect(JSON.stringify(service.asked[0].messages.slice(-2))).toMatch(/The disk is full\..*Say so\./);
  await rows('Steps').filter({ hasText: 'answered' }).click();
  await shows(panel, /Held at a breakpoint for .*it was given a result/);

  await button('Breakpoints 1').click();
  await button('Remove this breakpoint').click();
  await counts(rows('Breakpoints'), 0);
});

test('a fork starts paused, shows its conversation, takes a message beside an edit, and is run again as answered', async () => {
  const call = { tool: 'read_notes', args: { path: '*.md' } };
  const service = await serviceWithGateway(async () =>
    service.asked.length > 1 ? { text: 'Ok.' } : { calls: [call] },
  );
  recordTurn(service.hooks, { runId: 'run' });
  const { page, button, rows } = await open(service, await signInPath(service, '/runs/run'));
  const dialog = page.getByRole('dialog');
  await rows('Steps').first().click();
  await button('Fork from here').click();
  await page.getByLabel('Pause before each call').check();
  await button('Start fork').click();

  await button('Add or edit…').click();
  await shows(dialog, /The conversation so far.*Report the revenue/);
  await dialog.getByLabel('User message').fill('In verse.');
  await dialog.getByRole('button', { name: /^System prompt/ }).click();
  await dialog.getByRole('button', { name: 'Edit the system prompt' }).click();
  expect(await dialog.getByLabel('Edit: System prompt').inputValue()).toBe('You are an analyst.');
  await dialog.getByLabel('Edit: System prompt').fill('You are a poet.');
  await button('Go on').click();

  await button('Change or block…').click();
  expect(service.asked[0].systemPrompt).toContain('You are a poet.');
  expect(JSON.stringify(service.asked[0].messages)).toMatch(/Report the revenue.*In verse\./);
  await button('Give a result').click();
  await dialog.getByLabel('Result', { exact: true }).fill('No notes.');
  await button('Answer the call').click();
  await shows(page.getByRole('region', { name: 'Pause' }), 'before a model call');
  await button('Continue').click();

  await button('Edit and run again').click();
  const rule = page.getByRole('group', { name: 'Rule 1' });
  expect(await rule.getByLabel('Mock result').inputValue()).toBe('No notes.');
  expect(JSON.parse(await rule.getByLabel('With arguments').inputValue())).toEqual({ path: '\\*.md' });
  await shows(page.getByRole('status'), 'changed at a pause');
});

test('of two held calls a double click releases one, and a dialog whose time runs out says so', async () => {
  const watching = Promise.withResolvers();
  const watch = (watched) => {
    watched.onReady();
    watching.resolve(watched);
    return new Promise((resolve) => watched.signal.addEventListener('abort', resolve));
  };
  const service = await startService({ host: { holds: { watch } } });
  recordTurn(service.hooks, { runId: 'first', agentId: 'sales', sessionKey: 'agent:sales:ann' });
  recordTurn(service.hooks, { runId: 'second' });
  const { page, button } = await open(service, await signInPath(service));
  const pause = page.getByRole('region', { name: 'Pause' });
  await button('Breakpoints').click();
  await page.getByLabel('Tool or pattern').fill('save_reprot');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('dialog'), 'No recorded run has called "save_reprot"');
  await page.keyboard.press('Escape');

  const watched = await watching.promise;
  const hold = (holdId, runId) => watched.onHeld({ holdId, runId, toolName: 'send', args: {}, expiresAt: Date.now() });
  const [first, second] = [hold(1, 'first'), hold(2, 'second')];
  await shows(pause, /Agent sales, session agent:sales:ann.*\n.*Agent main/);
  await button('Continue').first().dblclick({ delay: 100 });
  expect(await first).toEqual({});
  await counts(pause, 1);

  await button('Change or block…').click();
  await page.getByLabel('Arguments', { exact: true }).fill('{"to": "nobody"}');
  watched.onReleased(2);
  expect(await second).toBeUndefined();
  await shows(page.getByRole('dialog'), 'The time ran out, so the call went on as it was.');
  expect(await page.getByLabel('Arguments', { exact: true }).inputValue()).toBe('{"to": "nobody"}');
});
