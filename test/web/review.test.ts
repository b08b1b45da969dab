import { expect, test } from 'vitest';
import { memoryHost } from '../host/memory-host.ts';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

test("a review names its provider first, and its mark stands as a model's plain words on the run and in the session", async () => {
  const should = 'It books <img src=x onerror=alert(1)> Tuesday.';
  const verdict = { verdict: 'corrected', quote: 'I said Tuesday', should, title: 'Books the wrong day' };
  const host = memoryHost({ answer: () => ({ text: JSON.stringify(verdict) }) });
  host.model.cheapModel = async () => 'acme/small';
  const service = await startService({ host });
  const turn = (runId, at, prompt, text) =>
    recordTurn(service.hooks, { runId, at, sessionKey: 'agent:main:chat', prompt, steps: [{ text }] });
  turn('booking', 1000, 'Book the dentist.', 'It is on Monday.');
  turn('correction', 2000, 'No, I said Tuesday.', 'Moved.');
  const { page, button } = await open(service, await signInPath(service, '/runs/booking'));

  await button('Review with a model').click();
  await shows(page.getByRole('dialog'), 'acme would read 1 turn, with acme/small.');
  expect(host.requests).toEqual([]);
  await button('Send for review').click();
  await shows(page.getByRole('dialog'), 'Read 1 turn and marked 1.');
  await page.keyboard.press('Escape');

  const marks = page.getByRole('region', { name: 'Marks' });
  await shows(marks, `${should} From the user, next: “I said Tuesday” a model's opinion: acme/small`);
  await page.goto(`${service.url}/#/sessions/${encodeURIComponent('session:live:agent:main:chat')}`);
  await shows(marks, 'Books the wrong day');
  await button('Review with a model').click();
  await shows(page.getByRole('dialog'), 'the user may yet answer it');
});
