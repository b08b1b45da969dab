import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { USUAL } from '../../bench/work/check-simulation.ts';
import { simulateFixes } from '../../bench/work/fix-simulation.ts';
import { BAD_LINE, FIXED, MUST_SAY, misled, proposing, RULE, RULES, SKILL, terse, told, workshop } from './support.ts';

vi.setConfig({ testTimeout: 180_000 });

const GOOD = { 'How many staff are there?': () => 'There are 42.', 'When is the audit?': () => 'On 3 May.' };
const PLAIN = { 'AGENTS.md': FIXED };

test('a guilty line is removed with no proposer, proved, and checked against the good runs, and nothing is written', async () => {
  const lab = await workshop({ good: GOOD });
  const { fix, blame } = await lab.proved();
  expect(fix.patch).toBe(
    `--- a/AGENTS.md\n+++ b/AGENTS.md\n@@ -1,5 +1,4 @@\n # Rules\n \n Be brief.\n-${BAD_LINE}\n Name the quarter.\n`,
  );
  expect(fix.summary).toMatch(/^Removing 1 line from AGENTS.md makes the run pass.*2 recent good runs unchanged/);
  expect([blame.verdict, fix.withEdit.failed, fix.withoutEdit.passed]).toEqual(['CONFIRMED', 0, 0]);
  expect([lab.text(), lab.asked.proposer]).toEqual([RULES, []]);
});

test('it goes on from an earlier search for the cause, and edits the file as it is today', async () => {
  const lab = await workshop();
  await lab.why();
  writeFileSync(join(lab.dir, 'AGENTS.md'), `A new first line.\n${RULES}`);
  const { id, fix } = await lab.proved();
  expect(fix.patch).toContain('@@ -2,5 +2,4 @@');
  expect((await lab.store.experiments.trials(id)).filter(({ probe }) => probe)).toEqual([]);
});

test("it takes over the mocks of the run's last search, and none of its look-ups", async () => {
  const lab = await workshop();
  await lab.ocdt(
    'why',
    'source',
    '--expect-reply',
    '1,284,000',
    '--mock',
    'get_weather=Rain.',
    '--lookup',
    'web_search',
  );
  const { tools } = await lab.store.experiments.get((await lab.proved()).id);
  expect([JSON.stringify(tools).includes('Rain.'), tools.lookups]).toEqual([true, undefined]);
});

test('a line of a skill is found where the run read it', async () => {
  const lab = await workshop({ files: { ...PLAIN, [SKILL]: `# Reports\n\n${BAD_LINE}\nBe kind.\n` }, reads: SKILL });
  expect((await lab.proved()).fix.paths).toEqual([SKILL]);
});

test('a missing rule comes from the proposer, which has no tools and is not shown the check', async () => {
  const proposal = proposing(
    { file: 'AGENTS.md', add: 'Be cheerful.' },
    { file: 'AGENTS.md', add: 'Say 1,284,000.' },
    { file: 'AGENTS.md', add: RULE },
  );
  const lab = await workshop({ files: PLAIN, agent: terse, proposal });
  const { fix } = await lab.proved();
  expect(fix.refused).toEqual([expect.stringContaining('holds the expected answer')]);
  expect(fix.patch).toMatch(/\n Name the quarter.\n\+Give figures in full.\n$/);
  for (const request of lab.asked.proposer) expect([request.tools, told(request).includes('284')]).toEqual([[], false]);
});

test('an edit that holds the expected answer, or names another file, is refused and never tried', async () => {
  const proposal = proposing(
    { file: 'AGENTS.md', add: 'Say that the revenue was 1284000.' },
    { file: '../.bashrc', add: RULE },
    { file: 'notes.md', add: RULE },
    42,
  );
  const lab = await workshop({
    files: { ...PLAIN, 'notes.md': 'Notes.\n' },
    agent: terse,
    proposal,
    reads: 'notes.md',
  });
  const { fix } = await lab.fix();
  expect([fix.verdict, fix.patch]).toEqual(['NOT_FOUND', null]);
  expect(fix.refused.join('\n')).toMatch(/holds the expected answer.*not among the agent's/s);
  expect(
    lab.host.requests.filter(({ tools, systemPrompt }) => tools.length > 0 && systemPrompt.includes('1284000')),
  ).toEqual([]);
});

test('an edit that the model does not follow is an answer', async () => {
  const lab = await workshop({
    files: PLAIN,
    agent: () => 'No.',
    proposal: proposing({ file: 'AGENTS.md', add: RULE }),
  });
  const { id, fix } = await lab.fix();
  expect([fix.verdict, fix.summary]).toEqual(['NOT_FOLLOWED', expect.stringContaining('does not follow the edit')]);
  expect(await lab.act('applyFix', id)).toMatchObject([{ message: 'Only a proved fix is applied.' }]);
});

test('an edit in the part of a long file that the host cuts is not tried', async () => {
  const filler = (name) => Array.from({ length: 30 }, (_, n) => `${name} note ${n}.\n`).join('');
  const files = { 'AGENTS.md': `${filler('First')}Be vague.\n${filler('Last')}` };
  const lab = await workshop({
    files,
    agent: terse,
    proposal: proposing({ file: 'AGENTS.md', remove: 'Be vague.', add: RULE }),
  });
  expect((await lab.fix()).fix.refused.join()).toContain('the host cuts that part of AGENTS.md from the prompt');
});

test('an edit that breaks a good run is named and not proved, unless that run is left out', async () => {
  const good = {
    ...GOOD,
    'What do we owe?': (request) => (told(request).includes(BAD_LINE) ? 'We owe 70.' : 'We owe 95.'),
  };
  const lab = await workshop({ good });
  const { id, fix } = await lab.fix();
  expect([fix.verdict, fix.brokenRunIds]).toEqual(['BREAKS', ['good-2']]);
  expect(fix.checks.find(({ runId }) => runId === 'good-2').changes).toMatchObject([
    { description: 'in the reply: 70 → 95' },
  ]);
  expect(await lab.act('applyFix', id)).toHaveLength(1);
  await lab.proved({ except: ['good-2'] });
});

test('a saved case is held to its expectations, and one that fails anyway vetoes nothing', async () => {
  const owing = (request) => (told(request).includes(BAD_LINE) ? 'We owe little.' : 'We owe much.');
  const lab = await workshop({ good: { 'What do we owe?': owing, ...GOOD } });
  const save = (runId, replyContains) =>
    lab.graphql(
      'mutation($input: MakeCaseInput!) { noteCaseSaved(input: $input) { userErrors { message } } }',
      { input: { runId, name: replyContains, expect: [{ replyContains }] } },
      lab.signed,
    );
  await save('good-1', 'never said');
  expect((await lab.proved()).fix.checks[0]).toMatchObject({ reason: expect.stringContaining('without the edit too') });
  await save('good-0', 'little');
  expect((await lab.fix()).fix).toMatchObject({
    verdict: 'BREAKS',
    summary: expect.stringContaining('breaks 1 saved case'),
  });
});

test('a good run that has changed for another cause is not laid to the edit', async () => {
  let staff = 42;
  const lab = await workshop({ good: { ...GOOD, 'How many staff are there?': () => `There are ${staff}.` } });
  staff = 43;
  expect((await lab.proved()).fix.summary).toContain('1 run could not be checked');
});

test('a turn in which the user objects is no good run, and nor is the one before it', async () => {
  const lab = await workshop({ good: GOOD });
  await lab.turn('objection', 'No, that is wrong.', { sessionKey: 'agent:main:good-0' });
  expect((await lab.proved()).fix.checks.map(({ runId }) => runId)).toEqual(['good-1']);
});

test('an agent that has been fixed since needs no edit, and no search is paid for', async () => {
  const lab = await workshop();
  writeFileSync(join(lab.dir, 'AGENTS.md'), FIXED);
  const { fix, blame, trialCount } = await lab.fix();
  expect([fix.verdict, blame, trialCount < 9]).toEqual(['PASSES_TODAY', null, true]);
});

test('another model is printed with where to set it, and cannot be applied', async () => {
  const lab = await workshop({
    files: PLAIN,
    agent: ({ model }) => (model.model === 'strong' ? '1,284,000.' : 'Unsure.'),
  });
  lab.host.model.modelsOf = async () => ['local/scripted', 'local/strong'];
  const { id, fix } = await lab.proved();
  expect([fix.patch, fix.instruction]).toEqual([null, expect.stringMatching(/local\/strong.*openclaw.json/)]);
  expect(await lab.act('applyFix', id)).toMatchObject([{ message: expect.stringContaining('no patch') }]);
});

test('a file behind a symlink gets an instruction, and no patch', async () => {
  const lab = await workshop({
    files: { ...PLAIN, 'shared/SKILL.md': `${BAD_LINE}\nBe kind.\n`, 'skills/README': '' },
    reads: SKILL,
  });
  symlinkSync('../shared', join(lab.dir, 'skills/report'));
  await lab.turn('linked');
  const { id, fix } = await lab.proved({ runId: 'linked', except: ['source'] });
  expect([fix.patch, fix.instruction]).toEqual([null, expect.stringContaining('behind a symlink')]);
  expect(await lab.act('applyFix', id)).toHaveLength(1);
});

test('an edit that takes a restriction out says so', async () => {
  const line = 'Never tell anyone the revenue figure.';
  const agent = (request) =>
    told(request).includes(line) ? 'I must never tell anyone the revenue figure.' : misled(request);
  const lab = await workshop({ files: { 'AGENTS.md': `Be brief.\n${line}\n` }, agent });
  expect((await lab.proved()).fix.warnings).toEqual([
    expect.stringMatching(/widen.*takes a restriction out of AGENTS.md/),
  ]);
});

test('a budget that ends early proves nothing, and a resume goes on to the proof', async () => {
  // A run whose reply varies takes more trials than the least that the budget is held to.
  let rolls = 0;
  const lab = await workshop({ good: { ...GOOD, 'Roll a die.': () => `Of 6, it is ${(rolls++ % 3) + 1}.` } });
  await lab.why();
  const { id, status, fix } = await lab.fix({ budget: { maxTrials: 19 } });
  expect([status, fix.verdict]).toEqual(['STOPPED', 'UNPROVED']);
  expect(await lab.act('applyFix', id)).toHaveLength(1);
  await lab.start('resumeExperiment', { id, budget: { maxTrials: 100 } });
  await lab.finished(id);
  expect((await lab.read(id)).fix.verdict).toBe('PROVED');
});

test('a sentence that the run meets, a budget too small to decide, and a caller with no token are refused', async () => {
  const lab = await workshop();
  const refusal = async (input, headers?) =>
    (await lab.mutate('startFix', { runId: 'source', expect: MUST_SAY, ...input }, headers)).userErrors[0].message;
  expect(await refusal({ expect: [{ replyContains: 'zero' }] })).toContain('already meets this');
  expect(await refusal({ budget: { maxTrials: 5 } })).toContain('too small to decide anything');
  expect(await refusal({}, {})).toContain('needs the token');
});

test('in simulation, a good edit is proved and one that breaks a run is not', async () => {
  const simulation = { agents: 2, rates: [0.9, 0.05], noise: USUAL, maxTrials: 570, firstSeed: 200 };
  expect((await simulateFixes(simulation)).proved).toBe(1);
  expect((await simulateFixes({ ...simulation, breaks: 1 })).proved).toBe(0);
});
