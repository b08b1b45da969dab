import { expect, test } from 'vitest';
import { eventually } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, serviceWithGateway, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

async function openRun() {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'run' });
  const opened = await open(service, await signInPath(service, '/runs/run'));
  return { ...opened, service, dialog: opened.page.getByRole('dialog') };
}

test('Esc keeps what was typed, an error goes at the next key, Enter submits, and a double click submits once', async () => {
  const { page, dialog, button, rows } = await openRun();
  const tool = dialog.getByLabel('Tool or pattern');
  await button('Breakpoints').click();
  await page.keyboard.press('Enter');
  await shows(dialog, "Give a tool's name");
  await page.keyboard.type('save_*');
  await counts(dialog.locator('.callout.bad'), 0);
  await page.keyboard.press('Escape');
  await counts(dialog, 0);
  await button('Breakpoints').click();
  expect(await tool.inputValue()).toBe('save_*');
  await tool.press('Enter');
  await counts(rows('Breakpoints'), 1);

  await tool.fill('read_*');
  await button('Set breakpoint').dblclick();
  await eventually(async () => expect(await tool.inputValue()).toBe(''));
  await shows(rows('Breakpoints'), /^save_\*[^\n]*\nread_\*[^\n]*$/);
  await counts(dialog.locator('.callout.bad'), 0);
});

test("a refusal has the form's names and units, and one failed request does not block the form", async () => {
  const { page, dialog, button } = await openRun();
  await button('Does it still work?').click();
  await dialog.getByLabel('Minutes').fill('2,000');
  await shows(dialog.locator('.callout.bad'), 'Minutes: must be at most 1,440');

  let failures = 1;
  await page.route('**/graphql', (route) =>
    route.request().postData().includes('PlanCheck') && failures-- > 0
      ? route.fulfill({ status: 500, json: { errors: [{ message: 'Unexpected error.' }] } })
      : route.continue(),
  );
  await dialog.getByLabel('Minutes').fill('20');
  await shows(dialog, /About \d+ trials?/);
  expect(failures).toBeLessThan(0);
});

test('on a phone no page is wider than the screen, and no dialog runs off it', async () => {
  const { page, service, dialog, button, rows } = await openRun();
  await page.setViewportSize({ width: 360, height: 640 });
  const overflowing = () =>
    page.evaluate(() =>
      [...document.querySelectorAll('#root, main, .sheet, .panel-body, dialog[open]')]
        .filter((box) => box.scrollWidth > box.clientWidth || box.getBoundingClientRect().right > innerWidth)
        .map((box) => box.className || box.tagName),
    );
  for (const name of ['Breakpoints', 'Why did this happen?', 'Does it still work?', 'Save as a case']) {
    await button(name).click();
    await dialog.waitFor();
    expect([name, await overflowing()]).toEqual([name, []]);
    await page.keyboard.press('Escape');
  }
  await rows('Steps').nth(1).click();
  await button('Fork from here').click();
  await shows(page.getByRole('complementary'), 'No tool really runs');
  expect(await overflowing()).toEqual([]);
  for (const [path, text] of [
    ['/runs', '1 run'],
    ['/sessions', '1 session'],
    ['/stats', 'read_notes'],
    ['/compare/run/run', 'Identical'],
  ]) {
    await page.goto(`${service.url}/#${path}`);
    await shows(page.locator('main'), text);
    expect([path, await overflowing()]).toEqual([path, []]);
  }
});
