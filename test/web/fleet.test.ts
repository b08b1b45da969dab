import { expect, test } from 'vitest';
import { usePostgres } from '../support/postgres.ts';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, shows, signInPath, useBrowser } from './browser.ts';

const postgres = usePostgres();
const open = useBrowser();

const RUN_ID = '3f2a91c0-1111-4222-8333-444455556666';
const SESSION_ID = '77aa88bb-1111-4222-8333-444455556666';
const LOOP = Array(6).fill({ calls: [{ tool: 'read_notes', args: { path: 'a' }, result: 'empty' }] });

test("over a fleet's database, the viewer names each run's gateway, filters by it, and opens short ids and sessions", async () => {
  const url = await postgres.server.createDatabase();
  const [east, west] = await Promise.all(['east', 'west'].map((name) => startService({ mirror: { url, name } })));
  recordTurn(east.hooks, { runId: RUN_ID, prompt: 'Hello from one', steps: [...LOOP, { text: 'Done.' }] });
  recordTurn(west.hooks, { runId: RUN_ID, prompt: 'Hello from two', sessionId: SESSION_ID });
  const server = await startService({ host: { databaseUrl: url } });
  const { page, panel, rows } = await open(server, await signInPath(server, '/runs'));
  await shows(rows('Runs'), /Hello from one east/);
  await shows(rows('Runs'), /Hello from two west/);
  await page.getByLabel('Finding').selectOption('Any finding');
  await shows(rows('Runs'), /^[^\n]*Hello from one[^\n]*$/);
  await page.getByLabel('Finding').selectOption('');
  await page.getByLabel('Gateway').selectOption('west');
  await shows(rows('Runs'), /^[^\n]*Hello from two[^\n]*$/);

  const pages = page.getByRole('navigation');
  await pages.getByRole('link', { name: 'Stats' }).click();
  await shows(page.locator('main'), 'save_report');
  expect(await page.getByLabel('Gateway').inputValue()).toBe('west');
  await pages.getByRole('link', { name: 'Runs' }).click();
  await page.getByRole('searchbox').fill('hello from');
  await shows(rows('Search results'), /^[^\n]*Hello from two west[^\n]*$/);
  await page.getByRole('searchbox').fill(SESSION_ID.slice(0, 8));
  await rows('Search results').filter({ hasText: 'session' }).click();
  await shows(page.locator('main'), /Gateway west.*Hello from two.*Revenue was 0\./s);

  await page.goto(`${server.url}/#/runs/3f2a91c0@east`);
  await shows(panel, /Hello from one.*Gatewayeast/s);
  await page.goto(`${server.url}/#/sessions`);
  await counts(rows('Sessions'), 2);
  await page.getByRole('searchbox').fill('@EAST');
  await shows(rows('Sessions'), /^[^\n]*agent:main:test@east[^\n]*$/);

  recordTurn(east.hooks, { runId: 'later', prompt: 'One more' });
  await rows('Sessions').click();
  await shows(page.locator('.turn'), /Loop\..*One more/s);
});
