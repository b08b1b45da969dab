import { expect, test } from 'vitest';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

const storedToken = (page) => page.evaluate(() => localStorage.getItem('ocdt:token'));

test('a ticket signs the browser in, leaves the URL and the history, and does no harm when used again', async () => {
  const service = await startService({ auth: 'all' });
  recordTurn(service.hooks, { runId: 'run' });
  const link = await signInPath(service, '/runs/run');
  const { page, rows } = await open(service, link);
  await counts(rows('Steps'), 8);
  expect(page.url()).toBe(`${service.url}/#/runs/run`);
  expect(await page.evaluate(() => navigation.entries().map((entry) => entry.url))).toEqual([page.url()]);

  const refusal = page.waitForResponse('**/auth/sessions');
  await page.goto(service.url + link);
  expect((await refusal).status()).toBe(401);
  await page.reload();
  await counts(rows('Steps'), 8);
  expect(await storedToken(page)).toBe(service.token);
});

test('a guarded service asks for the token, refuses a wrong one, and locks again on signing out', async () => {
  const service = await startService({ auth: 'all' });
  const { page, rows, button } = await open(service, '/#ticket=stale');
  await shows(page.getByRole('status'), 'used already');
  await shows(page.locator('main'), 'ocdt open');
  await page.getByLabel('Token').fill('wrong');
  await button('Use token').click();
  await shows(page.locator('main'), "That is not this store's token.");
  expect(await storedToken(page)).toBeNull();

  await page.getByLabel('Token').fill(`${service.token} `);
  await button('Use token').click();
  await shows(page.locator('main'), 'No runs yet');
  recordTurn(service.hooks, { runId: 'run' });
  await counts(rows('Runs'), 1);
  await button('Sign out').click();
  await shows(page.locator('main'), 'Sign in to see the runs');
});

test('a stored token that is refused is dropped, and reading goes on without it', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, rows, button } = await open(service);
  await page.evaluate(() => localStorage.setItem('ocdt:token', 'of-another-store'));
  await page.reload();
  await counts(rows('Runs'), 1);
  await button('Sign in').waitFor();
  expect(await storedToken(page)).toBeNull();
});

test('the viewer is served under a policy that allows nothing inline and nothing foreign', async () => {
  const { url } = await startService();
  const policy = (await fetch(url)).headers.get('content-security-policy');
  expect(policy).toMatch(/default-src 'none'.*require-trusted-types-for 'script'/);
  expect(policy).not.toMatch(/unsafe|\*|https?:/);
});
