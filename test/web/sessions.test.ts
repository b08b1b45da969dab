import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, isInSight, shows, useBrowser } from './browser.ts';

const open = useBrowser();

const MARKUP = '<img src=x onerror="reportFault(1)"> [link](/planted)';
const SESSION = '/#/sessions/session%3Alive%3Aagent%3Amain%3Atest';

test('a session reads as a conversation: whole messages, tools, sub-agents, findings, and a Why? on each turn', async () => {
  const service = await startService();
  const loop = Array(6).fill({ calls: [{ tool: 'read_notes', args: { path: 'a' }, result: 'empty' }] });
  const child = { sessionKey: 'agent:main:subagent:1', spawnedByRunId: 'first', background: true };
  const turns = [
    {
      runId: 'first',
      prompt: `Count ${MARKUP}`,
      steps: [...loop, { text: `${MARKUP}${'word '.repeat(2000)}The end.` }],
    },
    { runId: 'child', prompt: 'Count aisle 1', ...child },
    { runId: 'second', prompt: 'Order more' },
  ];
  for (const [n, turn] of turns.entries()) recordTurn(service.hooks, { at: Date.now() - 9000 + n * 1000, ...turn });
  const { page, rows, button } = await open(service, '/#/sessions');
  await counts(rows('Sessions'), 2);
  await page.getByRole('searchbox').fill('order MORE');
  await counts(rows('Sessions'), 1);
  await rows('Sessions').click();

  const turn = page.locator('.turn');
  await shows(turn.first(), /^Turn 1.*Count <img.*read_notes ×6.*<img.*Count aisle 1.*Loop\./s);
  await shows(turn.last(), /^Turn 2.*Order more.*Looking it up\..*execute_sql.*save_report.*Revenue was 0\./s);
  await counts(page.locator('main :is(img, a[href="/planted"])'), 0);
  await page.getByRole('button', { name: /^Load all/ }).click();
  await shows(turn.first(), 'The end.');
  await counts(button('Why?'), 2);
  await button('Why?').last().click();
  await shows(page.getByRole('dialog'), 'What ought to happen');
});

test('a long session opens at its end, draws only a stretch, and Back returns to the place', async () => {
  const service = await startService();
  for (let n = 1; n <= 210; n++) {
    const usage = { input: n === 205 ? 150_000 : 1000, output: 1 };
    recordTurn(service.hooks, { runId: `run${n}`, at: n, prompt: `Question ${n}.`, steps: [{ text: 'Yes.', usage }] });
  }
  const { page } = await open(service, SESSION);
  const link = (name) => page.getByRole('link', { name, exact: true });
  await isInSight(page.getByText('Question 210.'));
  await counts(page.locator('.turn'), 50);
  await shows(page.getByRole('region', { name: 'Context size by turn' }), 'Up to 150k tokens');

  await link('160 earlier turns').click();
  await isInSight(link('Turn 160'));
  await link('Turn 145').scrollIntoViewIfNeeded();
  const place = await link('Turn 145').boundingBox();
  await link('Turn 145').click();
  await shows(page.getByRole('heading', { level: 1 }), 'Question 145.');
  await page.goBack();
  await eventually(async () => expect(await link('Turn 145').boundingBox()).toEqual(place));
});

test.each([
  ['compacted-in-a-turn', /^Turn 8[^\n]*150(\.\d)?k context.*Compacted/ms],
  ['branch', /^Turn 2, branch 1.*^Turn 2, branch 2/ms],
])('the imported session %s is drawn as it went', async (name, expected) => {
  const service = await startService();
  const body = readFileSync(new URL(`../findings/fixtures/${name}.jsonl`, import.meta.url));
  await service.call('/import', { method: 'POST', headers: { 'content-type': 'application/octet-stream' }, body });
  const { page, rows } = await open(service, '/#/sessions');
  await rows('Sessions').click();
  await shows(page.locator('.turn'), expected);
});
