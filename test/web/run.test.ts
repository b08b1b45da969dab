import { expect, test } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { assistantMessage, REPORT_STEPS, recordTurn } from '../support/turns.ts';
import { counts, isInSight, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const longSteps = (odd = 'ok') =>
  Array.from({ length: 500 }, (_, n) => ({
    calls: [{ tool: 'read_notes', args: { page: n }, result: n === 400 ? odd : 'ok' }],
  }));

test('a run grows as it is recorded, and an open call gets its result', async () => {
  const service = await startService();
  const { hooks } = service;
  const runId = 'run';
  recordTurn(hooks, { runId, steps: REPORT_STEPS.slice(0, 1), end: null });
  const { page, panel, rows } = await open(service, '/#/runs/run');
  await counts(rows('Steps'), 4);

  hooks.llmInput({ runId });
  hooks.llmOutput({ runId, output: assistantMessage({ calls: [{ tool: 'slow_tool' }] }) });
  hooks.beforeToolCall({ runId, toolCallId: 'c0', toolName: 'slow_tool', args: {} });
  await counts(rows('Steps'), 6);
  await rows('Steps').last().click();
  await shows(panel, 'The tool has not answered.');
  hooks.afterToolCall({ runId, toolCallId: 'c0', result: 'at last' });
  await shows(panel, 'at last');
  hooks.agentEnd({ runId });
  await shows(page.locator('.meta'), 'Completed');
  await counts(rows('Steps'), 7);
});

test('the keyboard steps through every checkpoint, each with its own URL', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { checkpoints } = (await service.call('/runs/run/checkpoints')).body;
  const { page, panel, rows } = await open(service);
  await counts(rows('Runs'), 1);
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await counts(rows('Steps'), 8);
  for (const { checkpointId } of checkpoints) {
    await page.keyboard.press('ArrowRight');
    await page.waitForURL((url) => url.hash === `#/runs/run?checkpoint=${encodeURIComponent(checkpointId)}`);
  }
  for (const key of ['Home', 'j', 'ArrowDown', 'j', 'k']) await page.keyboard.press(key);
  await page.reload();
  await shows(panel, /select sum\(total\) from orders.*"sum": 0/s);
  await page.keyboard.press('f');
  await shows(panel, 'The source run stays as it is.');
  for (let times = 0; times < 3; times++) await page.keyboard.press('Escape');
  await counts(rows('Runs'), 1);
});

test('a model call shows what it was given, with only the new messages marked', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { panel, rows, button } = await open(service, '/#/runs/run');
  await rows('Steps').nth(6).click();
  await shows(panel, '6 messages, 2 new');
  await shows(panel.locator('.fold.new'), /save_report.*saved/s);
  await button('2 earlier messages').click();
  await shows(panel.locator('.fold:not(.new)'), 'Report the revenue');
  await counts(panel.locator('.fold.new'), 2);
});

test('a large result and an image are loaded only on demand', async () => {
  const service = await startService();
  const content = [
    { type: 'text', text: `${'a line of output\n'.repeat(20_000)}THE END` },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  ];
  recordTurn(service.hooks, {
    runId: 'run',
    steps: [{ calls: [{ tool: 'dump', result: { role: 'toolResult', content } }] }],
  });
  const { page, panel, rows } = await open(service, '/#/runs/run');
  const detail = page.waitForResponse((response) => response.request().postData()?.includes('ToolCallDetail'));
  await rows('Steps').nth(2).click();
  expect((await (await detail).body()).length).toBeLessThan(10_000);
  await panel.getByText('Load all 340k characters').click();
  await shows(panel, 'THE END');
  await counts(panel.locator('img'), 0);
  await panel.getByText('Show image').click();
  await eventually(async () => expect(await panel.locator('img').evaluate((image) => image.naturalWidth)).toBe(1));
});

test('a run of 1,000 steps draws only the rows in sight, and its comparison opens at the divergence', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'a', steps: longSteps() });
  recordTurn(service.hooks, { runId: 'b', steps: longSteps('not ok') });
  const { page, rows } = await open(service, '/#/runs/a');
  await shows(page.locator('.foot'), '1,000 steps');
  await rows('Steps').first().hover();
  await page.mouse.wheel(0, 16_000);
  await shows(rows('Steps'), '{"page":255}');
  expect(await rows('Steps').count()).toBeLessThan(60);
  await page.keyboard.press('End');
  await isInSight(rows('Steps').filter({ hasText: '{"page":499}' }));

  await page.goto(`${service.url}/#/compare/a/b`);
  await isInSight(page.getByText('First divergence'));
  await shows(rows('Aligned steps').filter({ hasText: 'First divergence' }), '{"page":400}');
  expect(await rows('Aligned steps').count()).toBeLessThan(20);
  await page.getByText('795 identical steps').click();
  await shows(rows('Aligned steps'), '{"page":200}');
});

test('a run can be pinned and unpinned', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { button } = await open(service, await signInPath(service, '/runs/run'));
  const isPinned = async () => (await service.store.getRun('run')).pinned === true;
  await button('Pin').click();
  await button('Unpin').waitFor();
  expect(await isPinned()).toBe(true);
  await button('Unpin').click();
  await button('Pin').waitFor();
  expect(await isPinned()).toBe(false);
});

test('a link to nothing says so', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { page } = await open(service, '/#/runs/gone');
  await shows(page.locator('main'), 'There is no run "gone"');
  await page.goto(`${service.url}/#/compare/run/lost`);
  await shows(page.locator('main'), '"lost"');
  await page.goto(`${service.url}/#/runs/%E0%A4%A`);
  await shows(page.locator('main'), 'There is no such page');
});
