import { expect, test } from 'vitest';
import { startService } from '../support/service.ts';
import { shellWrites, startTurn, workspaceWith } from '../workspace/support.ts';
import { shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();
const MARKUP = '<img src=x onerror=alert(1)>';

async function recordJobs() {
  const service = await startService();
  for (const [runId, factor] of Object.entries({ first: 3, other: 4 })) {
    const dir = workspaceWith({ 'src/price.js': 'price * 2', [MARKUP]: MARKUP, 'node_modules/x': '' });
    const turn = await startTurn(service, runId, dir);
    await turn.batch(shellWrites(dir, { 'src/price.js': `price * ${factor}` }));
    await turn.end();
  }
  return service;
}

test("a step shows the files that it changed and its workspace's, and a comparison those that differ", async () => {
  const service = await recordJobs();
  const { page, panel, rows, button } = await open(service, await signInPath(service, '/runs/first'));
  await rows('Steps').filter({ hasText: 'exec' }).last().click();
  const changed = panel.getByRole('region', { name: 'Changed files' });
  await changed.getByRole('button', { name: 'src/price.js' }).click();
  await shows(changed.locator('ins'), '3');

  await button('Browse files').click();
  const workspace = panel.getByRole('region', { name: 'Workspace' });
  await shows(workspace, 'Workspace before exec');
  await shows(workspace, /node_modules.*left out: ignored/);
  await workspace.getByRole('button', { name: MARKUP }).click();
  await shows(workspace.locator('pre'), MARKUP);
  expect(await panel.locator('img').count()).toBe(0);
  await workspace.getByRole('button', { name: 'src/' }).click();
  await shows(workspace, 'price.js');

  await page.goto(`${service.url}/#/compare/first/other`);
  const compared = page.getByRole('region', { name: 'Files at the end' });
  await compared.getByRole('button', { name: 'src/price.js' }).click();
  await shows(compared.locator('ins'), '4');
});

test('without the token, a file is listed but not shown', async () => {
  const { panel, rows } = await open(await recordJobs(), '/#/runs/first');
  await rows('Steps').filter({ hasText: 'exec' }).last().click();
  await panel.getByRole('button', { name: 'src/price.js' }).click();
  await shows(panel, 'Sign in to see what a file holds.');
});
