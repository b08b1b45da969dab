import { expect, test } from 'vitest';
import { recordTurn } from '../support/turns.ts';
import { shellWrites, startTurn, workspaceWith } from '../workspace/support.ts';
import { counts, serviceWithGateway, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

const choose = (page, group, choice) => page.getByRole('group', { name: group }).getByText(choice).click();

test('a draft outlasts other steps and a reload, its miss is called one, and its fork is edited and run again', async () => {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, panel, button, rows } = await open(service, await signInPath(service, '/runs/run'));
  const editor = page.getByLabel('Edit: Arguments of execute_sql');
  const sql = rows('Steps').filter({ has: page.locator('.tool.step'), hasText: 'execute_sql' });
  await sql.click();
  await button('Edit arguments').click();
  await editor.fill('{"query": "select 2"}');
  await rows('Steps').last().click();
  await page.reload();
  await button('Back to the draft').click();
  expect(await editor.inputValue()).toBe('{"query": "select 2"}');

  await page.getByLabel('Most model calls').fill('0');
  await shows(panel.locator('.callout.bad'), /^Most model calls: /);
  await page.getByLabel('Most model calls').fill('');
  await page.getByLabel('Label').fill('Other query');
  await shows(panel, /1 missed.*will be a miss/s);
  await button('Start fork').click();
  await shows(sql, 'editedmissed');
  await counts(page.locator('.step.failed'), 0);
  await shows(page.locator('.meta'), /tool calls, 1 missed/);
  await page.keyboard.press('e');
  await shows(panel, 'No recorded result fits this call');
  await shows(page.locator('main'), 'rests on 1 missed call, so its ending may not be true');
  await shows(page.locator('.meta'), /Other query.*Forked from the original.*Spent 115 tokens115 from the recording/);

  // Without what the tab kept, the form is filled from the fork's config.
  await page.evaluate(() => sessionStorage.clear());
  await page.reload();
  await button('Edit and run again').click();
  expect(JSON.parse(await editor.inputValue())).toEqual({ query: 'select 2' });
  await choose(page, 'Policy for execute_sql', 'Execute');
  await button('Add a rule').click();
  await page.getByLabel('Tool or pattern').fill('save_*');
  await page.getByRole('group', { name: 'Rule 1' }).getByLabel('Policy').selectOption('Execute');
  await shows(panel, /really executes execute_sql \(1 call\).*save_\*/s);
  await button('Start fork and execute').click();
  await shows(sql, 'editedreally run');
  expect(service.executed).toMatchObject([{ toolName: 'execute_sql' }]);
});

test('a file is changed in the form, for the fork alone', async () => {
  const service = await serviceWithGateway();
  const dir = workspaceWith({ 'a.txt': '1' });
  await (await startTurn(service, 'run', dir)).end();
  const { page, button, rows } = await open(service, await signInPath(service, '/runs/run'));
  await rows('Steps').first().click();
  await button('Fork from here').click();
  await button('Change a file').click();
  const file = page.getByRole('group', { name: 'File 1' });
  await file.getByLabel('Path').fill('a.txt');
  await file.getByLabel('Text', { exact: true }).fill('2');
  await button('Start fork').click();
  await button('Edit and run again').waitFor();
  const [{ fork }] = await service.store.listRuns(1);
  expect(fork.config.edits.files).toEqual([{ path: 'a.txt', append: '2' }]);
});

test('the form starts at Isolate where the files were recorded, once the user is signed in', async () => {
  const service = await serviceWithGateway();
  const dir = workspaceWith({ 'a.txt': '1' });
  const turn = await startTurn(service, 'run', dir);
  await turn.batch(shellWrites(dir, { 'a.txt': '2' }));
  await turn.end();
  const { page, panel, button, rows } = await open(service, '/#/runs/run');
  const policy = page.getByRole('group', { name: 'Default policy' }).getByRole('button', { pressed: true });
  await rows('Steps').nth(1).click();
  await button('Fork from here').click();
  await shows(panel, 'No tool really runs.');
  await shows(policy, 'Reuse');

  await button('Sign in').click();
  await page.keyboard.type(service.token);
  await page.keyboard.press('Enter');
  await shows(policy, 'Isolate');
  await button('Live').click();
  await shows(panel, 'Tools run only in a private copy');
});

test('a fork goes on through a later turn, which has a row of its own', async () => {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'first', at: Date.now() - 2000 });
  recordTurn(service.hooks, { runId: 'second', prompt: 'And the costs?', steps: [{ text: 'None.' }] });
  const { page, button, rows } = await open(service, '/#/runs/first');
  await rows('Steps').nth(1).click();
  await button('Fork from here').click();
  await button('Captured').click();
  await page.getByLabel('Later turns').fill('1');
  await button('Start fork').click();
  await shows(rows('Steps'), /Later turnAnd the costs\?\n.*None\./);
});

test("a fork's live call shows its debug block, and a fork of that fork says whose edit it inherited", async () => {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'run' });
  const forkAtEnd = async (runId, promptVersion) => {
    const { checkpointId } = (await service.store.getCheckpoints(runId)).at(-1);
    const input = { checkpointId, promptVersion, edits: { userMessage: `${promptVersion} question` } };
    const query = 'mutation ($input: ForkRunInput!) { forkRun(input: $input) { run { id } } }';
    return (await service.ended((await service.graphql(query, { input }, service.signed)).forkRun.run.id)).runId;
  };
  const second = await forkAtEnd(await forkAtEnd('run', 'First'), 'Second');
  const { page, panel, rows } = await open(service, `/#/runs/${second}`);
  await shows(page.locator('.meta'), /Second.*Forked from First/);
  await rows('Steps').filter({ hasText: 'First question' }).click();
  await shows(panel, 'Edited in an earlier fork: a user message was added');
  await rows('Steps').filter({ hasText: 'Second question' }).click();
  await shows(panel.locator('.panel-head'), 'editedlive');
  await shows(panel, /Edited in this fork.*Debug block/s);
});
