import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { counts, shows, useBrowser } from './browser.ts';

const open = useBrowser();

function transcript(id) {
  const timestamp = '2026-01-01T10:00:00.000Z';
  const entry = (n, message) => ({
    type: 'message',
    id: `m${n}`,
    parentId: n ? `m${n - 1}` : null,
    timestamp,
    message,
  });
  const lines = [
    { type: 'session', version: 3, id, timestamp },
    entry(0, { role: 'user', content: `Task ${id}` }),
    entry(1, {
      role: 'assistant',
      content: [{ type: 'toolCall', id: 'c', name: 'lookup', arguments: {} }],
      stopReason: 'toolUse',
    }),
    entry(2, { role: 'toolResult', toolCallId: 'c', toolName: 'lookup', content: [{ type: 'text', text: 'found' }] }),
    entry(3, { role: 'assistant', content: [{ type: 'text', text: 'Done.' }], stopReason: 'stop' }),
  ];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

test('the import card takes a damaged file and counts its warnings, and a dropped folder gives its recordings', async () => {
  const { page, rows } = await open(await startService());
  const notices = page.getByRole('status');
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: /Import a file/ }).click();
  const buffer = Buffer.from(transcript('damaged') + '{"broken\n'.repeat(504));
  await (await chooser).setFiles({ name: 'damaged.jsonl', mimeType: 'text/plain', buffer });
  await shows(notices, /Imported 1 run from damaged\.jsonl\.\nLine 6 [^:].*And 499 more warnings\./s);
  await shows(page.getByLabel('Tool', { exact: true }), 'lookup');

  const folder = scratchDir();
  mkdirSync(join(folder, 'older'));
  const files = {
    'a.jsonl': transcript('a'),
    'older/b.jsonl': transcript('b'),
    'other.jsonl': '{"a":1}',
    'notes.md': 'Hi',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  // A page cannot make a folder entry itself, so the browser is asked to drop one.
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await browser.send('Input.dispatchDragEvent', { type, x: 600, y: 500, data });
  await shows(notices, 'Imported 2 runs from 2 files.\nSkipped 1 file of another kind.');
  await page.getByRole('link', { name: 'Show the 2 runs' }).click();
  await counts(rows('Runs'), 2);
  await shows(rows('Runs'), /Task a.*\n.*Task b/);

  await page.getByRole('link', { name: 'Runs' }).last().click();
  const chosen = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Import', exact: true }).click();
  const pair = { 'c.trajectory.jsonl': transcript('again'), 'c.jsonl': transcript('c') };
  await (await chosen).setFiles(
    Object.entries(pair).map(([name, text]) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) })),
  );
  await shows(notices, 'Imported 1 run from c.jsonl.\nSkipped 1 file whose turns a transcript has.');
});
