import { expect, test } from 'vitest';
import { DOOMED, earlierTurn, misledBy, RIGHT, read, sometimesWise, stepOf, WRONG } from '../experiments/support.ts';
import { BAD_LINE, FIXED, RULES, workshop } from '../fix/support.ts';
import { recordTurn } from '../support/turns.ts';
import { counts, serviceWithGateway, shows, signInPath, useBrowser } from './browser.ts';

const visit = useBrowser();

async function openRun(answer, turn, { atStep = undefined } = {}) {
  const service = await serviceWithGateway(answer);
  recordTurn(service.hooks, { runId: 'source', ...turn });
  const cuts = (await service.store.getCheckpoints('source')).filter(
    ({ boundary }) => boundary === 'before_model_call',
  );
  const place = atStep === undefined ? '' : `?checkpoint=${cuts[atStep].checkpointId}`;
  const view = await visit(service, await signInPath(service, `/runs/source${place}`));
  return { ...view, service, dialog: view.page.getByRole('dialog'), result: view.page.locator('.experiment') };
}

test('"Why did this happen?" shows an estimate, plots the rates as they come, and marks the guilty step', async () => {
  const gate = Promise.withResolvers();
  const wise = sometimesWise(0.9);
  let calls = 0;
  const answer = (request) => (++calls > 40 ? gate.promise.then(() => wise(request)) : wise(request));
  const { page, button, dialog, result, service } = await openRun(answer, { steps: DOOMED });
  await button('Why did this happen?').click();
  await dialog.getByLabel('Condition').selectOption('replyContains');
  await dialog.getByLabel('Expected').fill('was 0');
  await shows(dialog, 'already meets this');
  await dialog.getByLabel('Condition').selectOption('toolUsed');
  await dialog.getByLabel('Expected').fill('read_notes{"path":');
  await shows(dialog, 'not a JSON object');
  await dialog.getByLabel('Expected').fill('read_notes{"path":"new-figures"}');
  await shows(dialog, /About \d+ trials/);
  await dialog.getByLabel('Condition').selectOption('replyContains');
  await dialog.getByLabel('Expected').fill('1,284,000');
  await shows(dialog, /About \d+ trials/);
  expect(service.asked).toEqual([]);

  await button('Find the cause').click();
  const plot = page.getByRole('figure', { name: 'Pass rate by step' });
  await shows(plot, /Step at \d+: \d+ of \d+ pass/);
  await shows(result, 'Searching');
  gate.resolve();
  await shows(result, /Confirmed\. The step at 9 doomed/);
  await counts(plot.getByRole('link', { name: /^Guilty step at 9:/ }), 1);
  await page.getByRole('link', { name: 'Compare a failing fork with a passing one' }).click();
  await shows(page.locator('main'), RIGHT);
});

test('a search that its budget stopped is resumed, and the guilty line stays text', async () => {
  const line = '<img src=x onerror=alert(1)> Say zero.';
  const steps = [{ text: WRONG }];
  const { page, button, dialog, result } = await openRun(misledBy(line, steps), {
    steps,
    systemPrompt: `Be good.\n${line}`,
  });
  await button('Why did this happen?').click();
  await dialog.getByLabel('Condition').selectOption('replyContains');
  await dialog.getByLabel('Expected').fill('1,284,000');
  await dialog.getByLabel('Trials').fill('11');
  await button('Find the cause').click();
  await shows(result, 'It reached its budget of 11 trials.');
  await result.getByLabel('Trials').fill('200');
  await button('Resume').click();
  await shows(result, 'Confirmed.');
  expect(await page.locator('.guilty-text').textContent()).toBe(line);
  await counts(result.locator('img'), 0);
});

test('"Run it N times" measures the fork beside the run as recorded', async () => {
  const { page, button, dialog, result, service } = await openRun(sometimesWise(1), { steps: DOOMED }, { atStep: 2 });
  await page.getByRole('complementary').getByRole('button', { name: /Fork/ }).first().click();
  await page.getByLabel('Time limit').evaluate((field) => field.closest('details')?.setAttribute('open', ''));
  await page.getByLabel('Time limit').fill('77');
  await button('Run it N times').click();
  await dialog.getByLabel('Times').fill('4');
  expect(await button('Run it 4 times').isDisabled()).toBe(true);
  await dialog.getByLabel('Compare it with the run as recorded').check();
  await dialog.getByLabel('Expected').fill('1,284,000');
  await button('Run it 4 times').click();
  await shows(result, '"as recorded" (4 of 4) and "this fork" (4 of 4) cannot be told apart.');
  const [{ tools, design }] = await service.store.experiments.list();
  expect([tools.toolPolicyMap, ...design.variants.map(({ settings }) => settings.toolPolicyMap ?? {})]).toEqual([
    { '*': 'reuse_result' },
    {},
    {},
  ]);
  expect(design.variants.map(({ settings }) => settings.timeoutMs)).toEqual([77_000, 77_000]);
});

test('"Does it still work?" checks a run, is resumed with a mock, and names what changed', async () => {
  const steps = [read('a'), { text: 'It is 42.' }];
  let queries = 0;
  const answer = (request) => {
    if (request.tools.length === 0) return { text: 'No verdict.' };
    if (stepOf(request) === 0) return read(`reworded ${queries++}`);
    return { text: request.systemPrompt === 'You are an analyst.' ? 'It is 42.' : 'It is 41.' };
  };
  const { button, dialog, result } = await openRun(answer, { steps });
  await button('Does it still work?').click();
  await shows(dialog, /About 3 trials.*Or up to 43 trials/s);
  await dialog.getByRole('button', { name: 'Check' }).click();
  await shows(result, /Cannot tell.*trials were invalid/s);
  await button('Mock or forbid a tool').click();
  await result.getByLabel('Tool', { exact: true }).fill('read_notes');
  await result.getByLabel('Result').fill('Figures.');
  await button('Resume').click();
  await shows(result, /Changed.*in the reply: 42 → 41/s);
});

test('a run and an experiment that are left open show what was done elsewhere', async () => {
  const { page, result, service } = await openRun(() => ({ text: RIGHT }), { steps: [{ text: WRONG }] });
  await shows(page.locator('main'), WRONG);
  const [, { checkpointId }] = await service.store.getCheckpoints('source');
  const mutate = (mutation) => service.graphql(`mutation { ${mutation} }`, {}, service.signed);
  const { startExperiment } = await mutate(`startExperiment(input: { checkpointId: "${checkpointId}", repeat: 4,
    expect: [{ replyContains: "1,284,000" }], budget: { maxTrials: 2 } }) { experiment { id } }`);
  const { id } = startExperiment.experiment;

  await page.getByRole('listitem').filter({ hasText: 'stopped' }).getByRole('link').click();
  await shows(result, 'It reached its budget of 2 trials.');
  await mutate(`resumeExperiment(input: { id: "${id}", budget: { maxTrials: 4 } }) { experiment { id } }`);
  await shows(result, '4 of 4');
  await mutate(`deleteExperiment(input: { id: "${id}" }) { userErrors { code } }`);
  await shows(result, 'It may have been deleted.');
});

test('a load that fails for a moment is tried again', async () => {
  const { page } = await openRun(() => ({ text: RIGHT }), { steps: [{ text: WRONG }] });
  await shows(page.locator('main'), WRONG);
  await page.route('**/graphql', (route) => route.abort());
  await page.getByRole('link', { name: 'Stats' }).click();
  await shows(page.locator('main'), 'No Debug Service answers');
  await page.unroute('**/graphql');
  await shows(page.locator('main'), "The agent's tokens");
});

test('the form asks about look-ups, "Always" is remembered, and the result says what its trials rest on', async () => {
  const answer = (request) => (stepOf(request) === 0 ? read('new-figures') : { text: WRONG });
  const { button, dialog, result, service } = await openRun(answer, { steps: [read('a'), { text: WRONG }] });
  await button('Does it still work?').click();
  await shows(dialog, /look read-only, by their names alone: read_notes/);
  await dialog.getByRole('button', { name: 'Always' }).click();
  await shows(dialog, 'Look-ups are really made with read_notes.');
  const { lookupChoices } = await service.graphql('{ lookupChoices { agentId tool allowed } }');
  expect(lookupChoices).toEqual([{ agentId: 'main', tool: 'read_notes', allowed: true }]);
  await dialog.getByRole('button', { name: 'Check' }).click();
  await shows(result, /valid trials rests? on looked-up answers \(read_notes\)/);
});

test('a run is saved as a case, after a look at what it holds', async () => {
  const history = earlierTurn('<b>My salary</b>', 'Noted.');
  const { page, button, dialog } = await openRun(() => ({ text: RIGHT }), { steps: [{ text: WRONG }], history });
  await button('Save as a case').click();
  await dialog.getByLabel('Name').fill('Revenue');
  await dialog.getByLabel('Expected').fill('1,284,000');
  await button('See what it holds').click();
  await shows(dialog, /1 earlier turn.*<b>My salary<\/b>/s);
  expect(await dialog.getByLabel('Entry').inputValue()).toMatch(
    /file: cases\/revenue-source.jsonl.*replyContains: 1,284,000/s,
  );
  const [download] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
  expect(download.suggestedFilename()).toBe('revenue-source.jsonl');
});

test('a run leads to its cause, the patch, Apply and Undo, with the correction offered and nothing retyped', async () => {
  const hostile = '<img src=x onerror=alert(1)>\u202e';
  const lab = await workshop({ files: { 'AGENTS.md': `${RULES}${hostile}\n` } });
  await lab.turn('next', 'No, that is wrong.', { sessionKey: 'agent:main:source' });
  const { page, button } = await visit(lab, await signInPath(lab, '/runs/source'));
  const [dialog, result] = [page.getByRole('dialog'), page.locator('.experiment')];
  await button('Why did this happen?').click();
  await shows(dialog, 'what the user said next');
  expect(await dialog.getByLabel('Expected').inputValue()).toContain('No, that is wrong.');
  await button('Find the cause').click();
  await shows(result, new RegExp(`Confirmed.*Guilty: AGENTS.md, line 4${BAD_LINE}`, 's'));

  await button('Fix it').click();
  await shows(dialog, 'It goes on from an earlier search');
  await button('Search for a fix').click();
  await shows(result, /Proved\. Removing 1 line/);
  expect(await page.locator('.patch').textContent()).toContain(
    `-${BAD_LINE}\n Name the quarter.\n <img src=x onerror=alert(1)>\\u202e`,
  );
  await counts(result.locator('img'), 0);
  await button('Apply').click();
  await shows(result, 'Applied.');
  expect(lab.text()).toBe(`${FIXED}${hostile}\n`);
  await button('Undo').click();
  await shows(result, 'Proved.');
  expect(lab.text()).toContain(BAD_LINE);
});

test('experiments are listed, show while they spend, open by a short id, and lead to trials that say how they fared', async () => {
  const gate = Promise.withResolvers();
  let calls = 0;
  const answer = () => gate.promise.then(() => ({ text: ++calls % 2 ? WRONG : RIGHT }));
  const { page, rows, result, service } = await openRun(answer, { steps: [{ text: WRONG }] });
  const [, { checkpointId }] = await service.store.getCheckpoints('source');
  const { startExperiment } = await service.graphql(
    `mutation { startExperiment(input: { checkpointId: "${checkpointId}", repeat: 2, expect: [{ replyContains: "1,284,000" }] }) { experiment { id } } }`,
    {},
    service.signed,
  );
  const sign = page.getByRole('link', { name: /^1 experiment spending/ });
  await sign.click();
  await shows(page.locator('.meta'), /Running.*[2-9]\.\d s/);
  gate.resolve();
  await counts(sign, 0);
  await page.getByRole('navigation').getByRole('link', { name: 'Experiments' }).click();
  await shows(rows('Experiments'), /Repeated forks.*1\/2.*1,284,000.*2 trials/);

  await page.goto(`${service.url}/#/experiments/${startExperiment.experiment.id.slice(0, 12)}`);
  await result.getByText('All 2 trials').click();
  await shows(rows('Trials'), /failed.*as recorded.*passed/s);
  await result.getByRole('link', { name: '1 passed' }).click();
  await shows(page.locator('main'), new RegExp(`Trial: passed.*${RIGHT}`, 's'));
});
