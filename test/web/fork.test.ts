import { expect, test } from 'vitest';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, serviceWithGateway, shows, signInPath, useBrowser } from './browser.ts';

const open = useBrowser();

const MARKUP =
  '</pre><script>reportFault("script ran")</script><img src="/planted.png" onerror="reportFault(\'handler ran\')">' +
  '<a href="/planted">link</a><iframe src="/planted.html"></iframe><style>*{display:none}</style> ![x](/planted.gif)';

test('a failed run is forked with an edited result and compared, and its markup stays text all the way', async () => {
  const answer = Promise.withResolvers();
  const service = await serviceWithGateway(() => answer.promise);
  const runId = 'a/b?c#d %é<b>';
  recordTurn(service.hooks, { runId: 'fine' });
  recordTurn(service.hooks, {
    runId,
    prompt: `Fetch ${MARKUP}`,
    steps: [
      { text: MARKUP, calls: [{ tool: 'web_fetch', args: { [MARKUP]: MARKUP }, result: MARKUP, isError: true }] },
      { error: `Rejected ${MARKUP}` },
    ],
  });
  const { page, panel, button, rows, requests } = await open(service, await signInPath(service, '/runs'));
  const hasNoMarkup = () =>
    counts(page.locator('main :is(script, img, iframe, style, a[href*="/planted"]:not([href^="/graphql#"]))'), 0);

  await counts(rows('Runs'), 2);
  await page.getByLabel('Status').selectOption('Failed');
  await counts(rows('Runs'), 1);
  await hasNoMarkup();
  await rows('Runs').click();
  await shows(panel, `Rejected ${MARKUP}`);
  await button('Go to the first error').click();
  await shows(panel.getByRole('region', { name: 'Error' }), MARKUP);
  await hasNoMarkup();

  await button('Edit result').click();
  const editor = page.getByLabel('Edit: Result of web_fetch');
  expect(await editor.inputValue()).toBe(MARKUP);
  await editor.fill('The page says 42.');
  await page.getByLabel('The result is an error').uncheck();
  await shows(panel, /No tool really runs\. A live model can be called/);
  await button('Start fork').click();

  await button('Cancel fork').waitFor();
  await shows(rows('Steps').filter({ hasText: 'web_fetch' }), 'edited');
  answer.resolve({ text: 'It is 42.' });
  await shows(page.locator('.meta'), 'Completed');
  await shows(rows('Steps').filter({ hasText: 'It is 42.' }), 'live');
  expect(service.asked[0].messages.at(-1)).toMatchObject({ content: [{ text: 'The page says 42.' }], isError: false });
  expect(service.executed).toEqual([]);

  await page.getByRole('link', { name: 'Compare with parent' }).click();
  const divergence = rows('Aligned steps').filter({ hasText: 'First divergence' });
  await shows(divergence, 'web_fetch');
  await shows(divergence.locator('del'), '<script>');
  await shows(divergence.locator('ins'), '42.');
  await shows(page.getByRole('region', { name: 'Fork tree' }), /Original.*fork-[0-9a-f]{8}/s);
  await hasNoMarkup();
  await page.reload();
  await shows(divergence, 'web_fetch');
  expect(requests.filter((url) => /planted|graphiql|worker/.test(url))).toEqual([]);
});

test('only the tool set to execute really runs, after a warning and with the token', async () => {
  const service = await serviceWithGateway();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, panel, button, rows } = await open(service, '/#/runs/run');
  const choose = (tool, policy) =>
    page
      .getByRole('group', { name: `Policy for ${tool}` })
      .getByText(policy)
      .click();
  await rows('Steps').first().click();
  await button('Fork from here').click();
  await button('Captured').click();
  await shows(panel, 'No tool really runs. No model is called. Recorded calls ahead: 3 reused.');

  await choose('execute_sql', 'Execute');
  await choose('read_notes', 'Mock');
  await expect
    .poll(() => page.getByLabel('Mock result of read_notes').inputValue(), { timeout: 20_000 })
    .toBe('Q3 was busy.');
  await shows(panel, /This really executes execute_sql \(1 call\).*ocdt open/s);
  expect(await button('Start fork and execute').isDisabled()).toBe(true);

  await page.getByLabel('Token').fill(service.token);
  await button('Use token').click();
  await button('Start fork and execute').click();
  await shows(rows('Steps'), /execute_sql.*really run.*\n.*read_notes.*mocked.*\n.*\n.*save_report.*(reused|stale)/);
  expect(service.executed).toMatchObject([{ toolName: 'execute_sql' }]);
});

test('a long message and the system prompt are edited whole, in place', async () => {
  const service = await serviceWithGateway();
  const prompt = `${'word '.repeat(3000)}end`;
  recordTurn(service.hooks, { runId: 'run', prompt });
  const { page, button, rows } = await open(service, await signInPath(service, '/runs/run'));
  await rows('Steps').nth(4).click();
  await page.getByRole('button', { name: /^User/ }).or(button('1 earlier message')).first().click();
  await page.locator('.fold', { hasText: '#0' }).getByText('Edit this message').click();
  expect(await page.getByLabel('Edit: Message #0').inputValue()).toBe(prompt);
  await page.getByLabel('Edit: Message #0').fill('Report the costs');
  await button('Edited').click();
  expect(await page.getByLabel('Edited system prompt').inputValue()).toBe('You are an analyst.');
  await page.getByLabel('Edited system prompt').fill('You are terse.');
  await button('Start fork').click();
  await shows(rows('Steps'), 'A live reply.');
  expect(service.asked[0].systemPrompt).toMatch(/^You are terse\./);
  expect(service.asked[0].messages[0].content).toEqual([{ type: 'text', text: 'Report the costs' }]);
});

test('a fork from the end waits for a user message, and can be cancelled', async () => {
  const service = await serviceWithGateway(
    ({ signal }) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
  );
  recordTurn(service.hooks, { runId: 'run' });
  const { page, panel, button, rows } = await open(service, await signInPath(service, '#/runs/run'));
  await rows('Steps').filter({ hasText: 'Completed' }).click();
  await button('Fork from here').click();
  await shows(panel, 'Write a user message to go on');
  expect(await button('Start fork').isDisabled()).toBe(true);
  await page.getByRole('textbox', { name: 'User message' }).fill('Are you sure?');
  await button('Start fork').click();
  await button('Cancel fork').click();
  await shows(page.locator('.meta'), 'Aborted');
  await shows(rows('Steps'), 'Added message"Are you sure?"');
  await shows(panel, /Report the revenue.*Added message.*Are you sure/s);
});

test('with no gateway a fork starts as a replay, and what cannot be done is explained', async () => {
  const service = await startService();
  recordTurn(service.hooks, { runId: 'run' });
  const { page, panel, button, rows } = await open(service, '/#/runs/run');
  await rows('Steps').nth(2).click();
  await button('Edit arguments').click();
  const editor = page.getByLabel('Edit: Arguments of execute_sql');
  const recorded = await editor.inputValue();
  await editor.fill('{ query');
  await shows(panel, 'The arguments are not valid JSON');
  expect(await button('Start fork').isDisabled()).toBe(true);
  await editor.fill(recorded);
  await button('Live').click();
  await shows(panel.locator('.callout.bad'), /gateway/);
  await button('Captured').click();
  await button('Start fork').click();
  await page.getByRole('link', { name: 'Compare with parent' }).click();
  await shows(page.locator('.meta'), 'Identical');
});
