import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newSessionKey, sendByHttp } from '../../../demo/harness/turns.ts';
import { launchChromium } from '../../support/chromium.ts';
import { openPage, shows } from '../../web/browser.ts';
import { SUMMARY } from '../support/script.ts';

/** Its last test restarts the debugger's process. */
export function viewer(rig) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  }, 120_000);
  afterAll(() => browser?.close(), 120_000);

  async function open(sessionKey) {
    const opened = await openPage(browser, rig.client, `/#/?${new URLSearchParams({ sessionKey })}`);
    await opened.button('Sign in').click();
    await opened.page.getByLabel('Token').fill(rig.client.token);
    await opened.button('Use token').click();
    await opened.button('Sign out').waitFor();
    const row = (status) => opened.rows('Runs').filter({ hasText: status });
    return { ...opened, row, recorder: opened.page.locator('.recorder') };
  }

  test('a turn has a running row until it ends, and the top bar says that it is recorded', async () => {
    const sessionKey = newSessionKey();
    const { row, rows, recorder } = await open(sessionKey);
    const caller = new AbortController();
    const sending = sendByHttp(rig.gateway, '#hang', { sessionKey, signal: caller.signal }).catch(() => {});
    try {
      await row('Running').waitFor();
      await recorder.filter({ hasText: 'Recording' }).waitFor();
    } finally {
      caller.abort();
      await sending;
    }
    await row('Aborted').waitFor();
    expect(await rows('Runs').count()).toBe(1);
  });

  test('a breakpoint that is set in the top bar holds a live call, which is blocked from the page', async () => {
    const sessionKey = newSessionKey();
    const { page, button, row } = await open(sessionKey);
    await button('Breakpoints').click();
    await page.getByLabel('Tool or pattern').fill('exec');
    await page.getByRole('textbox', { name: 'Session' }).fill(sessionKey);
    await page.getByLabel('Stop only once').check();
    await button('Set breakpoint').click();
    await button('Breakpoints 1').waitFor();
    await page.keyboard.press('Escape');

    const before = rig.shellMarks().length;
    const recording = rig.record('#shell', { sessionKey });
    await page.getByText('A live run is paused before exec').waitFor();
    await button('Change or block…').click();
    await button('Block').click();
    await page.getByLabel('The reason, which the model gets').fill('Not from here.');
    await button('Block the call').click();
    const { run } = await recording;
    expect([rig.shellMarks().length, run.reply.preview]).toEqual([before, expect.stringContaining('Not from here.')]);
    await row('Completed').waitFor();
  });

  test('a live compaction appears within its turn as the session is read, and its summary and session are found', async () => {
    const sessionKey = newSessionKey();
    await rig.record('Be #long', { sessionKey });
    const { page, rows, button, panel } = await open(sessionKey);
    await page.goto(`${rig.client.url}/#/sessions/${encodeURIComponent(`session:live:${sessionKey}`)}`);
    await button('Load all 24k characters').waitFor();
    const { run } = await rig.record('Now #overflow', { sessionKey });
    const turn = page.locator('.turn').last();
    const hitIn = (field) => rows('Search results').getByText(field, { exact: true });
    await shows(
      turn,
      /^Turn 2.*Now #overflow execute_sql.*Compacted 1 message.*Done after compaction\..*Context lost/s,
    );
    await shows(turn.locator('.compaction'), SUMMARY);
    await page.getByRole('link', { name: /^Turn 2: .* tokens, compacted$/ }).waitFor();

    await page.goto(`${rig.client.url}/#/?${new URLSearchParams({ sessionKey, q: 'many long things' })}`);
    await hitIn('summary').click();
    await shows(panel.locator('mark'), 'many long things');
    await page.goto(`${rig.client.url}/#/?q=${run.sessionId}`);
    await hitIn('session').click();
    await shows(page.getByRole('heading', { level: 1 }), sessionKey);
  });

  test("the death of the debugger's process shows as a lost connection, and then the page follows again", async () => {
    const sessionKey = newSessionKey();
    const { page, row, recorder } = await open(sessionKey);
    await recorder.waitFor();
    // The banner may stand too briefly to be polled for.
    await page.evaluate(() =>
      new MutationObserver(() => {
        globalThis.sawLoss ||= document.body.textContent.includes('connection to the Debug Service is lost');
      }).observe(document.body, { childList: true, subtree: true }),
    );
    process.kill(rig.gateway.debuggerPid(), 'SIGKILL');
    await expect.poll(() => page.evaluate(() => globalThis.sawLoss), { timeout: 45_000 }).toBe(true);
    await recorder.waitFor({ timeout: 90_000 });

    await rig.record('#report', { sessionKey });
    await row('Completed').waitFor();
    await recorder.filter({ hasText: 'Recording' }).waitFor();
  });
}
