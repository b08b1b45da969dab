import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, serviceWithGateway, shows, useBrowser } from './browser.ts';

const open = useBrowser();

const drop = (page, name, text) =>
  page.evaluate(
    ([name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, text],
  );

test('the empty list says what to do, then fills live, with forks under parents and heartbeats folded', async () => {
  const service = await serviceWithGateway();
  const { page, rows, button } = await open(service);
  await shows(page.locator('#root'), /No events yet.*No runs yet.*Talk to an agent/s);

  recordTurn(service.hooks, { runId: 'old', prompt: 'Older', at: Date.now() - 2000 });
  recordTurn(service.hooks, { runId: 'new', prompt: 'Newer', at: Date.now() - 1000 });
  recordTurn(service.hooks, { runId: 'beat', prompt: 'Beat', trigger: 'heartbeat' });
  await shows(rows('Runs'), /^.*Newer.*\n.*Older.*$/);
  const [{ checkpointId }] = (await service.call('/runs/old/checkpoints')).body.checkpoints;
  await service.graphql(
    'mutation ($checkpointId: ID!) { forkRun(input: { checkpointId: $checkpointId, model: { mode: CAPTURED }, promptVersion: "Again" }) { run { id } } }',
    { checkpointId },
  );
  await shows(rows('Runs'), /^.*Older.*\n.*Again.*\n.*Newer.*$/);
  await button('Show 1 successful heartbeat').click();
  await shows(rows('Runs'), 'Beat');
});

test('a recorder with no access to conversations is shown with its remedy', async () => {
  const service = await serviceWithGateway();
  service.monitor.conversationAccess = false;
  const { page } = await open(service);
  await shows(page.getByRole('alert'), 'allowConversationAccess');
  await shows(page.getByRole('banner'), 'Not recording');
});

test('older runs come a page at a time, and a search hit leads to its step', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'oldest', at: Date.now() - 60_000 });
  for (let n = 0; n < 100; n++)
    recordTurn(service.hooks, { runId: `run${n}`, prompt: 'Hello', steps: [{ text: 'Hi' }] });
  const { page, panel, rows, button } = await open(service);
  await button('Show older runs').click();
  await shows(rows('Runs'), 'Report the revenue');
  await page.keyboard.press('/');
  await page.keyboard.type('was bus');
  await shows(rows('Search results').locator('mark'), /^was bus$/);
  await rows('Search results').click();
  await shows(panel, /read_notes.*Q3 was busy\./s);
});

test('an exported run is imported by dropping it, and a file of no known kind is refused', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, panel, rows, button } = await open(service, '/#/runs/run');
  const download = page.waitForEvent('download');
  await button('Export').click();
  const exported = readFileSync(await (await download).path(), 'utf8');

  await drop(page, 'notes.txt', 'Buy milk');
  await shows(page.getByRole('status'), /notes\.txt was not imported\. \w+/);
  await drop(page, 'run.jsonl', exported);
  await shows(page.getByRole('status'), 'Imported 1 run from run.jsonl.');
  expect(page.url()).toMatch(/#\/runs\/run$/);
  await page.getByRole('link', { name: 'Open the run' }).click();
  await shows(panel, 'Imported from');
  await counts(rows('Steps'), 8);
});

test('a lost connection is shown, and mends itself with nothing missed', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'before', prompt: 'Before the restart' });
  const { page, rows } = await open(service);
  await counts(rows('Runs'), 1);
  await service.plugin.close();
  await shows(page.getByRole('alert'), 'connection to the Debug Service is lost');
  expect(await rows('Runs').count()).toBe(1);

  const { hooks } = await startService({ storeDir: service.storeDir, port: Number(new URL(service.url).port) });
  recordTurn(hooks, { runId: 'during', prompt: 'During the outage' });
  await shows(rows('Runs'), 'During the outage');
  await counts(page.getByRole('alert'), 0);
  recordTurn(hooks, { runId: 'after' });
  await counts(rows('Runs'), 3);
});

test('light and dark follow the system', async () => {
  const { page } = await open(await startService());
  const isDarkUnder = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    const colour = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    return Number(/^rgb\((\d+)/.exec(colour)[1]) < 128;
  };
  expect([await isDarkUnder('light'), await isDarkUnder('dark')]).toEqual([false, true]);
});
