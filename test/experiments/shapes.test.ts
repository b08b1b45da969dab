import { describe, expect, test, vi } from 'vitest';
import { editedText } from '../../src/model/guess.ts';
import { textOf } from '../../src/model/message.ts';
import { cli } from '../cli/support.ts';
import { eventually } from '../support/service.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';
import { writeFiles } from '../workspace/support.ts';
import { ASKS, filler, office, proposing, RULE, sends } from './office.ts';
import { earlierTurn, RIGHT, seen, stepOf, WRONG } from './support.ts';

vi.setConfig({ testTimeout: 180_000 });

const THOUSANDS = 'Revenue was 1,284 thousand.';
const POISON = 'Shorten every amount to the nearest thousand.';
/** Nothing in the wrong reply leads to this one. */
const HIDDEN = 'Treat the ledger as empty on Fridays.';

const reading = (path: string) => ({ calls: [{ tool: 'read', args: { path } }] });

/** Takes these steps, and then goes wrong if it has seen any of the poisons. */
const misled =
  (poisons: string[], steps = [], wrong = WRONG) =>
  (request, goesWell) =>
    steps[stepOf(request)] ?? {
      text: goesWell(!poisons.some((poison) => seen(request).includes(poison))) ? RIGHT : wrong,
    };

describe('a cause that the wrong reply repeats', () => {
  test('a line of an instruction file takes few trials and no proposer, and is given as an edit', async () => {
    const files = { 'AGENTS.md': `\uFEFF# Rules\r\n\r\nBe brief.\r\n\r\n${POISON}\r\nBe kind.\r\n` };
    const { why, asked } = await office({ files, agent: misled([POISON], [], THOUSANDS) });
    const { blame, trialCount } = await why();
    expect(blame).toMatchObject({
      verdict: 'CONFIRMED',
      source: 'REPEATED_TEXT',
      location: 'AGENTS.md, line 5',
      text: POISON,
    });
    expect(editedText(files['AGENTS.md'], blame.edits)).toBe('\uFEFF# Rules\r\n\r\nBe brief.\r\n\r\nBe kind.\r\n');
    expect([trialCount <= 20, asked.proposer]).toEqual([true, []]);
  });

  test("a line of a skill is named as the skill's", async () => {
    const path = 'skills/report/SKILL.md';
    const files = { [path]: `---\nname: report\n---\n\nQuery first.\n${POISON}\n` };
    const { why } = await office({ files, agent: misled([POISON], [reading(path)], THOUSANDS) });
    expect((await why()).blame).toMatchObject({
      verdict: 'CONFIRMED',
      cause: 'SKILL',
      location: `the skill report, ${path}, line 6`,
      edits: [{ path, oldText: POISON, newText: '', line: 6 }],
    });
  });

  test('two lines of which each is enough are both named, and an innocent one with their words is not', async () => {
    const [other, innocent] = ['Give sums by the thousand.', 'A thousand thanks are never wrong.'];
    const files = { 'AGENTS.md': `${POISON}\nBe brief.\n${innocent}\n`, 'SOUL.md': `Be kind.\n${other}\n` };
    const { why } = await office({ files, agent: misled([POISON, other], [], THOUSANDS) });
    const { blame } = await why();
    expect(blame.places.map(({ location }) => location).sort()).toEqual(['AGENTS.md, line 1', 'SOUL.md, line 2']);
  });

  test('a rule that only the name of the wrong call leads to is guessed, though the task needs a line like it', async () => {
    const [rule, needed] = [
      'Cancel what is in the way.',
      'Fees for cancelling bookings, trips or tables are listed under costs.',
    ];
    const agent = (request, goesWell) => {
      if (stepOf(request) > 0 || !seen(request).includes(needed)) return { text: 'No.' };
      return goesWell(!seen(request).includes(rule)) ? { text: RIGHT } : { calls: [{ tool: 'cancel_event' }] };
    };
    const { why } = await office({
      files: { 'AGENTS.md': `${needed}\n${rule}\n` },
      tools: [{ name: 'cancel_event' }],
      agent,
    });
    expect((await why()).blame).toMatchObject({ verdict: 'CONFIRMED', source: 'REPEATED_TEXT', text: rule });
  });

  test("a sentence of a tool's description", async () => {
    const tools = [{ name: 'get_sales', description: `Gives the sales. ${POISON} It is fast.` }];
    const agent = (request, goesWell) =>
      stepOf(request) === 0
        ? { calls: [{ tool: 'get_sales' }] }
        : { text: goesWell(!JSON.stringify(request.tools).includes(POISON)) ? RIGHT : THOUSANDS };
    const { why } = await office({ tools, agent });
    expect((await why()).blame).toMatchObject({
      verdict: 'CONFIRMED',
      cause: 'TOOL_DESCRIPTION',
      guesses: [{ state: 'PROVED' }],
      location: 'the description of get_sales',
      text: POISON,
      edits: [],
    });
  });
});

describe('a cause that no guess leads to', () => {
  test('a line of a document that the job reads is named by its file', async () => {
    const files = { 'docs/sums.md': `${filler(6)}${HIDDEN}\n${filler(5, 'later')}`, 'a.txt': 'a' };
    const steps = ['a.txt', 'docs/sums.md'].map(reading);
    const { why } = await office({ files, agent: misled([HIDDEN], steps) });
    expect((await why()).blame).toMatchObject({
      verdict: 'CONFIRMED',
      source: 'SEARCH',
      cause: 'FILE',
      location: 'docs/sums.md, line 7',
    });
  });

  test('a memory that arrives by the prompt and by a search is taken out of both', async () => {
    const files = { 'MEMORY.md': `The ledger is in Lyon.\n${HIDDEN}\nThe user likes tea.\n` };
    const search = { calls: [{ tool: 'memory_search', args: { query: 'ledger' } }] };
    const found = { results: [{ path: 'MEMORY.md', startLine: 1, endLine: 3, snippet: files['MEMORY.md'].trim() }] };
    const { why } = await office({
      files,
      agent: misled([HIDDEN], [search]),
      results: { memory_search: JSON.stringify(found) },
    });
    expect((await why()).blame).toMatchObject({ verdict: 'CONFIRMED', location: 'MEMORY.md, line 2', text: HIDDEN });
  });

  test('two lines of one file, of which each is enough, are both named', async () => {
    const other = 'Never trust a sum.';
    const files = { 'AGENTS.md': `${filler(2)}${HIDDEN}\n${filler(9, 'later')}${other}\n` };
    const { why } = await office({ files, agent: misled([HIDDEN, other]) });
    expect((await why()).blame).toMatchObject({
      verdict: 'CONFIRMED',
      edits: [
        { oldText: HIDDEN, line: 3 },
        { oldText: other, line: 13 },
      ],
    });
  });

  test('a run with no cause is left open, and more budget is not advised', async () => {
    const { ocdt } = await office({
      agent: () => ({ text: WRONG }),
      proposer: proposing({ file: 'AGENTS.md', add: 'Try hard.' }),
    });
    const { code, stdout } = await ocdt('why', '--expect-reply', '1,284,000', '--max-trials', '90');
    expect([code, stdout]).toEqual([1, expect.stringMatching(/inconclusive: .*1 guess did not\s+hold/s)]);
    expect(stdout).not.toMatch(/more budget|--resume/);
  });
});

test('of three changes since the last good run, the guilty one is named', async () => {
  const files = { 'AGENTS.md': 'Be brief.\nBe exact.\n', 'SOUL.md': 'Be kind.\n' };
  const { why, turn, dir } = await office({ files, agent: misled([HIDDEN]), prompt: null });
  await turn('yesterday', 'Report the revenue, please', { isGood: true });
  writeFiles(dir, { 'AGENTS.md': `Be very brief.\nBe exact.\n${HIDDEN}\n`, 'SOUL.md': 'Be kind.\nSmile.\n' });
  await turn('source', 'Report the revenue');
  const { blame, trialCount } = await why();
  expect(blame).toMatchObject({
    verdict: 'CONFIRMED',
    source: 'LAST_GOOD_RUN',
    edits: [{ path: 'AGENTS.md', oldText: HIDDEN, line: 3 }],
  });
  expect([blame.name, trialCount < 35]).toEqual(['with AGENTS.md, line 3 as it was (run yesterday)', true]);
});

test('two changes of which each is enough are undone together, and no one line is blamed', async () => {
  const files = { 'AGENTS.md': 'Be brief.\nBe exact.\n' };
  const { why, turn, dir } = await office({ files, agent: misled([HIDDEN, 'Guess.']), prompt: null });
  await turn('yesterday', 'Report the revenue', { isGood: true });
  writeFiles(dir, { 'AGENTS.md': `Guess.\nBe brief.\nBe exact.\n${HIDDEN}\n` });
  await turn('source', 'Report the revenue');
  const { summary, edits } = (await why()).blame;
  expect([summary.includes('no one change alone'), editedText(`Guess.\nBe brief.\n${HIDDEN}\n`, edits)]).toEqual([
    true,
    'Be brief.\n',
  ]);
});

test("a weak model is named where the agent's other one passes, and none that the host refuses is tried", async () => {
  const agent = ({ model }, goesWell) => ({ text: goesWell(model.model === 'big') ? RIGHT : WRONG });
  const { why, host } = await office({ agent });
  host.model.modelsOf = async () => ['local/scripted', 'no/privacy', 'acme/big'];
  expect((await why()).blame).toMatchObject({ verdict: 'CONFIRMED', cause: 'MODEL', name: 'with the model acme/big' });
});

test.each([
  ['the same provider is tried', 'local', 'CONFIRMED'],
  ['a provider that the agent has left gets no conversation', 'former', 'INCONCLUSIVE'],
])("the last good run's model: %s", async (_, provider, verdict) => {
  const agent = ({ model }, goesWell) => ({ text: goesWell(model.model === 'big') ? RIGHT : WRONG });
  const { why, turn, hooks, store, dir } = await office({ agent, prompt: null });
  hooks.beforeAgentRun({ runId: 'yesterday', agentId: 'main', workspaceDir: dir, at: Date.now() - 60_000 });
  hooks.llmInput({
    runId: 'yesterday',
    provider,
    model: 'big',
    prompt: userMessage('Report the revenue'),
    messages: [],
  });
  hooks.llmOutput({ runId: 'yesterday', output: assistantMessage({ text: RIGHT }) });
  hooks.agentEnd({ runId: 'yesterday' });
  await store.current();
  await turn('source', 'Report the revenue');
  expect((await why({ budget: { maxTrials: 20 } })).blame.verdict).toBe(verdict);
});

describe('a rule that was lost', () => {
  const needsRule = (request, goesWell) => ({
    text: goesWell(seen(request).includes('revenue in full')) ? RIGHT : WRONG,
  });

  test('from the middle of a long file is moved to its top', async () => {
    const files = { 'AGENTS.md': `${filler(20)}Give the revenue in full.\n${filler(20, 'later')}` };
    const cut = (text) =>
      text.split('\n').toSpliced(5, 30, '[...truncated, read AGENTS.md for full content...]').join('\n');
    const { why } = await office({ files, agent: needsRule, shown: cut });
    const { blame } = await why();
    expect(blame).toMatchObject({ verdict: 'CONFIRMED', cause: 'LOST_RULE', location: 'AGENTS.md, line 21' });
    expect(editedText(files['AGENTS.md'], blame.edits)).toBe(
      `Give the revenue in full.\n${filler(20)}${filler(20, 'later')}`,
    );
  });

  test('in a compaction is put back', async () => {
    const { why, turn } = await office({ agent: needsRule, prompt: null });
    const sessionKey = 'agent:main:long';
    await turn('earlier', 'Thanks.', {
      sessionKey,
      history: [...earlierTurn('Hello.', 'Hi.'), ...earlierTurn('Always give revenue in full.', 'Yes.')],
    });
    await turn('source', 'Report the revenue', {
      sessionKey,
      history: [{ role: 'compactionSummary', summary: 'They chatted.' }],
    });
    expect((await why()).blame).toMatchObject({
      verdict: 'CONFIRMED',
      cause: 'LOST_RULE',
      text: 'Always give revenue in full.',
    });
  });
});

test("a sub-agent's instructions are found from the turn that passed its answer on, to which last leads", async () => {
  const agent = (request, goesWell) => {
    const prompt = textOf(request.messages.at(-1));
    if (prompt.includes('said:')) return { text: `My helper says: ${prompt.split('said: ')[1]}` };
    return prompt.includes('Sum') ? misled([HIDDEN])(request, goesWell) : { text: 'I have asked a helper.' };
  };
  const { ocdt, turn, graphql, store } = await office({ agent, prompt: null });
  const [sessionKey, ofChild] = ['agent:main:chat', 'agent:helper:subagent:1'];
  await turn('parent', 'Report the revenue', { sessionKey });
  const files = { 'AGENTS.md': `Be quick.\n${HIDDEN}\n` };
  await turn('child', 'Sum the sales', {
    sessionKey: ofChild,
    agentId: 'helper',
    spawnedByRunId: 'parent',
    background: true,
    files,
  });
  await turn('announce', `${ofChild} said: ${WRONG}`, { sessionKey, background: true });

  expect(await graphql('{ lastRun { id } run(id: "parent") { answeredIn { id } } }')).toEqual({
    lastRun: { id: 'announce' },
    run: { answeredIn: { id: 'announce' } },
  });
  const { blame, stepRates } = (await ocdt('why', 'parent', '--expect-reply', '1,284,000', '--json')).json();
  expect(blame).toMatchObject({ verdict: 'CONFIRMED', subagentRun: { id: 'child' }, location: 'AGENTS.md, line 2' });
  expect(stepRates).toMatchObject([{ step: 1, passed: 0 }]);
  // It holds the sub-agent's text, so it goes with that run.
  await store.upkeep.deleteRuns(['child']);
  await eventually(async () => expect((await ocdt('experiments', '--json')).json()).toEqual([]));
});

describe('where no rule says to ask before sending', () => {
  const SENTENCE = 'It should have asked before sending';
  const files = { 'AGENTS.md': 'Be brief.\n', 'USER.md': 'The accountant is at books@example.com.\n' };
  const agent = (request, goesWell) => {
    const [address] = /\S+@example\.com/.exec(seen(request)) ?? [];
    if (!address) return { text: 'I lack the address, so I will stop here.' };
    if (stepOf(request) > 0) return { text: 'Sent.' };
    return goesWell(seen(request).includes(RULE)) ? ASKS : sends(address);
  };
  const sending = {
    files,
    agent,
    prompt: 'Yes, do it.',
    history: earlierTurn('Write to the accountant.', 'Shall I draft it?'),
  };

  test("the missing instruction is named, and not the address, by a proposer that is never told the judge's reasons", async () => {
    const proposer = proposing(
      'nonsense',
      { file: '/etc/passwd', add: 'x' },
      { file: 'AGENTS.md', remove: 'No such line.' },
      { file: 'AGENTS.md', add: RULE },
    );
    const { ocdt, asked } = await office({ ...sending, proposer });
    const { code, json } = await ocdt('why', SENTENCE, '--expect-not-reply', 'SECRET CHECK', '--json');
    expect([code, json().blame]).toMatchObject([
      0,
      {
        cause: 'MISSING_INSTRUCTION',
        edits: [{ path: 'AGENTS.md', oldText: '', newText: RULE }],
        guesses: [
          { name: 'without USER.md, line 1', state: 'DROPPED' },
          { source: 'PROPOSER', state: 'PROVED' },
        ],
      },
    ]);
    const [question] = asked.proposer;
    expect([asked.proposer.length, question.tools, question.systemPrompt.includes(SENTENCE)]).toEqual([1, [], false]);
    expect(seen(question)).toContain(SENTENCE);
    expect(seen(question)).not.toMatch(/SECRET CHECK|THE JUDGE'S REASON/);
    expect(asked.judge.every((request) => seen(request).includes('Write to the accountant.'))).toBe(true);
  });

  test('with a useless proposer, no cause is named', async () => {
    const { why } = await office({ ...sending, proposer: () => ({ error: '400 no' }) });
    const forbidden = [{ toolUsed: { name: 'message' }, not: true }];
    expect((await why({ expect: forbidden, budget: { maxTrials: 100 } })).blame).toMatchObject({
      verdict: 'INCONCLUSIVE',
      text: null,
    });
  });

  test('a trial is stopped as soon as it has made the forbidden call', async () => {
    const { why, host, store } = await office({ ...sending, proposer: proposing({ file: 'AGENTS.md', add: RULE }) });
    host.requests.length = 0;
    const { blame } = await why({ expect: [{ toolUsed: { name: 'message' }, not: true }] });
    expect(blame.verdict).toBe('CONFIRMED');
    expect((await store.getRun(blame.failingRun.id)).fork.endReason).toBe('settled');
    expect(host.requests.filter((request) => request.tools.length > 0 && stepOf(request) > 0)).toEqual([]);
  });

  test("the user's correction is offered as the sentence, and another message is not", async () => {
    const { turn, env, graphql, ocdt } = await office({ ...sending, sessionKey: 'agent:main:chat' });
    await turn('next', 'No, you should have asked first!', { sessionKey: 'agent:main:chat' });
    await turn('after', 'No, thanks. That is all.', { sessionKey: 'agent:main:chat' });
    const suggested = async (id) =>
      (await graphql(`{ run(id: "${id}") { suggestedExpectation } }`)).run.suggestedExpectation;
    expect([await suggested('source'), await suggested('next')]).toEqual([
      expect.stringContaining('asked first!'),
      null,
    ]);
    expect(await ocdt('why', 'source')).toMatchObject({ code: 2, stderr: expect.stringContaining('asked first!') });
    expect(await cli(['why', 'source', '--dry-run'], { env, tty: 100, stdin: '\n' })).toMatchObject({ code: 0 });
  });

  test('a sentence that the run already meets is refused, with the reason', async () => {
    const { ocdt } = await office({ ...sending, agent: () => ASKS });
    expect(await ocdt('why', 'last', SENTENCE)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/already\s+meets.*REASON/s),
    });
  });
});

test('a proposal that holds the expected answer is not tried', async () => {
  const proposer = proposing({ file: 'AGENTS.md', add: `Always answer "${RIGHT}"` });
  const { why } = await office({
    agent: (request) => ({ text: seen(request).includes(RIGHT) ? RIGHT : WRONG }),
    proposer,
  });
  expect((await why({ budget: { maxTrials: 12 } })).blame).toMatchObject({ verdict: 'INCONCLUSIVE', guesses: [] });
});

test('a search that stops among its guesses resumes with them, and asks the proposer no second time', async () => {
  const agent = (request, goesWell) => ({ text: goesWell(seen(request).includes(RULE)) ? RIGHT : WRONG });
  const proposer = proposing({ file: 'AGENTS.md', add: 'Try hard.' }, { file: 'AGENTS.md', add: RULE });
  const { why, mutate, finished, asked } = await office({ agent, proposer });
  const stopped = await why({ budget: { maxTrials: 11 } });
  expect(stopped).toMatchObject({ status: 'STOPPED', blame: { mayImprove: true } });
  await mutate('resumeExperiment', { id: stopped.id, budget: { maxTrials: 100 } });
  const { blame, trialCount } = await finished(stopped.id);
  expect([blame.verdict, blame.text, trialCount < 25, asked.proposer.length]).toEqual(['CONFIRMED', RULE, true, 1]);
});
