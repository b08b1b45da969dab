import { test } from 'vitest';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { shows, useBrowser } from './browser.ts';

const open = useBrowser();

const LOOP = Array.from({ length: 6 }, () => ({
  calls: [{ tool: 'read_notes', args: { path: 'a' }, result: 'empty' }],
}));

test('a finding is counted in the stats, filters the list, heads its run and leads to its step', async () => {
  const service = await startService();
  const result = { role: 'toolResult', content: [{ type: 'text', text: 'FAIL' }], details: { exitCode: 2 } };
  recordTurn(service.hooks, { runId: 'exits', steps: [{ calls: [{ tool: 'exec', result }] }] });
  recordTurn(service.hooks, { runId: 'loops', prompt: 'Read it', steps: [...LOOP, { text: 'Done.' }] });
  const { page, panel, rows, button } = await open(service, '/#/stats');
  await shows(rows('Tools').first(), /^read_notes6/);
  await page.getByRole('link', { name: 'Loop' }).click();
  await shows(rows('Runs'), /^CompletedRead itloop[^\n]*$/);
  await rows('Runs').click();
  await shows(page.getByRole('region', { name: 'Findings' }), 'was called 6 times');
  await button('Show the step').click();
  await shows(panel, 'read_notes');
  await shows(rows('Steps').nth(2), 'loop');

  await rows('Steps').nth(3).click();
  await button('Show the parts').click();
  await shows(
    panel.getByRole('region', { name: 'What fills the context' }),
    /System prompt \d+%.*History \d+%.*read_notes #2/,
  );

  await page.goto(`${service.url}/#/runs/exits`);
  await shows(page.locator('.step.failed'), 'exit 2');
});
