import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { startTurn, workspaceWith, writeFiles } from '../workspace/support.ts';
import { isInSight, serviceWithGateway, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

async function fork(service, index, config) {
  const { checkpointId } = (await service.store.getCheckpoints('run'))[index];
  const body = { sourceRunId: 'run', sourceCheckpointId: checkpointId, modelOverride: { mode: 'captured' }, ...config };
  return (await service.ended((await service.post('/fork', body, service.signed)).body.runId)).runId;
}

test.each([
  ['execute_sql', 'save_report'],
  ['save_report', 'execute_sql'],
])('an edit to the result of %s stays when that of %s is edited', async (...tools) => {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, button, rows } = await open(service, await signInPath(service, '/runs/run'));
  for (const tool of tools) {
    await rows('Steps')
      .filter({ has: page.locator('.tool.step'), hasText: tool })
      .click();
    await button('Edit result').click();
    await page.getByLabel(`Edit: Result of ${tool}`).fill(`New for ${tool}`);
  }
  await button('Start fork').click();
  await shows(rows('Steps'), 'A live reply.');
  expect(JSON.stringify(service.asked[0].messages)).toMatch(/New for execute_sql.*New for save_report/);
});

test('a fork is found by its label, its doubts show on either side, and a long tree scrolls alone', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const edits = { toolArgs: [{ toolCallId: 's0c0', args: { query: 'select 2' } }] };
  await fork(service, 3, { promptVersion: 'Zebra', toolPolicyMap: { '*': 'reuse_result' }, edits });
  for (let n = 0; n < 30; n++) await fork(service, 8, {});
  const { page, rows, button } = await open(service, '/#/runs/run');
  await button('Compare with another run').click();
  await page.keyboard.type('zebr');
  await shows(rows('Runs to compare with'), /^[^\n]*Zebra[^\n]*$/);
  await page.keyboard.press('Enter');
  await shows(page.locator('.banner'), /^ B: This fork rests on 1 missed call/);
  await page.getByRole('link', { name: 'Swap' }).click();
  await shows(page.locator('.banner'), /^ A: This fork rests on 1 missed call/);
  await page.locator('.tree li').nth(31).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(900);
});

test('a changed system prompt is in sight when a long comparison opens', async () => {
  const service = await startService();
  const steps = (word) =>
    Array.from({ length: 20 }, (_, n) => ({ calls: [{ tool: 'read_notes', args: { n, word } }] }));
  recordTurn(service.hooks, { runId: 'a', steps: steps('one'), systemPrompt: `Be kind. ${'Rule.\n'.repeat(60)}` });
  recordTurn(service.hooks, { runId: 'b', steps: steps('two'), systemPrompt: `Be terse. ${'Rule.\n'.repeat(60)}` });
  const { page } = await open(service, '/#/compare/a/b');
  await shows(page.locator('.meta'), 'differing steps');
  await isInSight(page.getByRole('region', { name: 'system prompt' }).locator('ins'));
  expect(await page.locator('.comparison').evaluate(({ scrollTop }) => scrollTop)).toBe(0);
});

test('compared files say which run has them, and show a mode and the target of a symlink', async () => {
  const service = await startService();
  const acts = {
    a: (dir) => writeFiles(dir, { 'report.md': 'Done.' }),
    b: (dir) => {
      chmodSync(join(dir, 'run.sh'), 0o755);
      symlinkSync('run.sh', join(dir, 'latest'));
    },
  };
  for (const [runId, act] of Object.entries(acts)) {
    const dir = workspaceWith({ 'run.sh': 'true' });
    chmodSync(join(dir, 'run.sh'), 0o644);
    const turn = await startTurn(service, runId, dir);
    await turn.batch({ tool: 'exec', args: { command: 'make' }, act: () => act(dir) });
    await turn.end();
  }
  const { page } = await open(service, '/#/compare/a/b');
  await shows(
    page.locator('.fold.file'),
    'latestonly in B: symlink to run.sh\nreport.mdonly in A\nrun.shdiffers: mode 0644 → 0755',
  );
});
