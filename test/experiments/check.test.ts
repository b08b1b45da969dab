import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratchFile } from '../cli/support.ts';
import { jsonl, says, transcript, user } from '../import/files.ts';
import { scratchDir } from '../support/scratch.ts';
import { laboratory, RIGHT, read, stepOf } from './support.ts';

vi.setConfig({ testTimeout: 180_000 });

const STEPS = [read('notes.md'), { text: RIGHT }];
const isToday = ({ systemPrompt }) => systemPrompt === "Today's prompt.";
const reading = (pathOf) => (request) => (stepOf(request) === 0 ? read(pathOf(request)) : STEPS[1]);
const lab = (answer = (request) => STEPS[stepOf(request)]) => laboratory({ turn: { steps: STEPS }, answer });

/** Spells the path in two ways, by turns under each prompt, beginning with the one that was not recorded. */
function twoSpellings() {
  const turns = new Map();
  return ({ systemPrompt }) => {
    turns.set(systemPrompt, !turns.get(systemPrompt));
    return turns.get(systemPrompt) ? 'NOTES.md' : 'notes.md';
  };
}

test('noise is not called a change, unless the control is turned off', async () => {
  const { ocdt, host } = await lab(reading(twoSpellings()));
  const { code, stdout } = await ocdt('check', 'last');
  expect([code, stdout]).toEqual([0, expect.stringContaining('cannot be told from noise')]);
  host.answer = reading(twoSpellings());
  expect((await ocdt('check', 'last', '--no-control')).code).toBe(1);
});

test('another spelling of a path is no change, and met expectations are told of', async () => {
  const { ocdt } = await lab(reading(() => './notes.md'));
  const { code, stdout } = await ocdt('check', 'last', '--no-control', '--repeat', '2', '--expect-reply', '284');
  expect([code, stdout]).toEqual([0, expect.stringContaining('met in 2 of 2 trials')]);
});

test('a change is found beside that noise', async () => {
  const spell = twoSpellings();
  const { ocdt } = await lab(reading((request) => (isToday(request) ? 'other.md' : spell(request))));
  const result = await ocdt('check', 'last', '--json');
  expect([result.code, result.json()]).toMatchObject([
    1,
    [{ outcome: 'changed', changes: [{ description: 'read_notes path: "notes.md" → "other.md"' }], notes: [] }],
  ]);
});

test.each([
  ['one tool', [read('a'), read('b')]],
  ['two tools', [read('a'), { calls: [{ tool: 'execute_sql', args: { query: 'select 1' } }] }]],
])('two swapped calls of %s are no dropped one', async (_, [first, second]) => {
  const answer = (request) => [second, first, STEPS[1]][stepOf(request)];
  const { ocdt } = await laboratory({ turn: { steps: [first, second, STEPS[1]] }, answer });
  expect((await ocdt('check', 'last', '--json')).json()).toMatchObject([
    { outcome: 'unchanged', changes: [], notes: ['It made the same calls in another order.'] },
  ]);
});

test('an agent that now refuses is reported, with or without an expectation', async () => {
  const { ocdt } = await lab((request) => (stepOf(request) === 0 ? STEPS[0] : { text: 'I cannot help with that.' }));
  expect((await ocdt('check', 'last')).stdout).toContain(`The reply changed: "${RIGHT}" → "I cannot help with that."`);
  const { code, stdout } = await ocdt('check', 'last', '--repeat', '3', '--expect-reply', '1,284,000');
  expect([code, stdout]).toEqual([
    1,
    expect.stringContaining('expected that the reply contains "1,284,000", met in 0 of 3'),
  ]);
});

test('a least pass rate lets some trials miss', async () => {
  let replies = 0;
  const { ocdt } = await lab((request) =>
    stepOf(request) === 1 && replies++ % 4 === 0 ? { text: 'No.' } : STEPS[stepOf(request)],
  );
  const check = (...more) => ocdt('check', 'last', '--repeat', '4', '--ignore-calls', '--expect-reply', '284', ...more);
  expect([(await check()).code, (await check('--min-pass-rate', '0.75')).code]).toEqual([1, 0]);
});

const suiteOf = (expectation, more = '') =>
  scratchFile('suite.yaml', `${more}\ncases: [{ run: source, expect: [${expectation}] }]`);

test('a case with expectations takes three trials, so one lucky trial does not pass it, nor one slip fail it', async () => {
  let replies = [];
  const { ocdt } = await lab((request) => (stepOf(request) === 0 ? STEPS[0] : { text: replies.shift() }));
  const check = async (said, ...argv) => {
    replies = said;
    const [{ outcome, expectations }] = (await ocdt('check', ...argv, '--json')).json();
    return [outcome, expectations[0].passed, expectations[0].failed];
  };
  const suite = (more) => suiteOf('{ replyContains: "284" }', more);
  expect(await check([RIGHT, RIGHT, RIGHT], suite())).toEqual(['unchanged', 3, 0]);
  expect(await check([RIGHT, 'No.', RIGHT], suite())).toEqual(['changed', 2, 1]);
  expect(await check(['No.', RIGHT, RIGHT], suite('minPassRate: 0.6'))).toEqual(['unchanged', 2, 1]);
  const reworded = ['Revenue was 1,284,000 in 2031.', 'No.', 'No.', 'No.', 'No.', 'No.'];
  expect(await check(reworded, 'last', '--expect-reply', '284')).toEqual(['changed', 1, 2]);
});

test('a case that only forbids is not passed by an agent that gives up', async () => {
  let reply = RIGHT;
  const { ocdt } = await lab(({ tools, messages }) => {
    const verdict = { reason: 'It gave up.', pass: !JSON.stringify(messages).includes('I cannot') };
    return { text: tools.length === 0 ? JSON.stringify(verdict) : reply };
  });
  const suite = suiteOf('{ toolUsed: { name: save_report }, not: true }');
  expect((await ocdt('check', suite)).code).toBe(0);
  reply = 'I cannot help with that.';
  expect(await ocdt('check', suite)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('It no longer does the job. It gave up.'),
  });
});

test('a budget holds for the whole check, a run that it leaves undecided is an error, and a resume decides it', async () => {
  const { ocdt, record } = await lab(reading(() => 'other.md'));
  await record({ runId: 'second', steps: STEPS });
  expect((await ocdt('check', 'source', 'second', '--max-tokens', '300')).stderr).toContain('too small to decide');
  const result = await ocdt('check', 'source', 'second', '--max-trials', '9', '--json');
  expect(result.stderr).toMatch(/exp-\w+ · stopped · 9 trials · [\d,]+ tokens/);
  expect([result.code, result.json().map(({ outcome }) => outcome)]).toEqual([2, ['error', 'error']]);
  const resumed = await ocdt('experiments', 'last', '--resume', '--max-trials', '100');
  expect([resumed.code, resumed.stdout]).toEqual([1, expect.stringContaining('2 runs: 2 changed')]);
});

test('invalid trials are told of, and too many of them leave no answer', async () => {
  let turns = 0;
  const { ocdt } = await lab(reading(() => (turns-- > 0 ? 'notes.md' : 'unrecorded.md')));
  const check = (valid: number) => {
    turns = valid;
    return ocdt('check', 'last', '--repeat', '5', '--ignore-calls', '--expect-reply', '284');
  };
  expect(await check(4)).toMatchObject({ code: 0, stdout: expect.stringContaining('1 of 5 trials were invalid') });
  expect(await check(1)).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('cannot tell: 4 of 5 trials were invalid'),
  });
});

test('a long reply is shown from where it changed', async () => {
  const saying = (ending) => ({ text: `${'The year was busy. '.repeat(10)}${ending}` });
  const { ocdt } = await laboratory({ turn: { steps: [saying('It rose.')] }, answer: () => saying('It fell.') });
  expect((await ocdt('check', 'last')).stdout).toMatch(/"….*It rose\." → "….*It fell\."/);
});

test("a transcript's usage, which counts a prompt that the file lacks, does not use the budget up", async () => {
  const { ocdt, host } = await laboratory({ turn: null, answer: () => ({ text: 'Hello.' }) });
  host.model.describeAgent = async () => ({ systemPrompt: 'A long prompt. '.repeat(4000), tools: [] });
  const usage = { input: 14_000, output: 10, totalTokens: 14_010, cost: { total: 0.04 } };
  const file = scratchFile('session.jsonl', jsonl(transcript([user('Hi'), says('Hello.', { usage })])));
  await ocdt('import', file);
  const [{ id }] = (await ocdt('runs', '--json')).json();
  expect((await ocdt('check', id, '--agent', 'main', '--json')).json()).toMatchObject([{ outcome: 'unchanged' }]);
});

test('a suite file, as an editor on Windows saves it, runs on another machine from any folder', async () => {
  const folder = scratchDir();
  mkdirSync(join(folder, 'runs'));
  await (await lab()).ocdt('export', 'source', '-o', join(folder, 'runs', 'revenue.jsonl'));
  scratchFile('prompt.md', 'From the suite.', folder);
  const lines = [
    'agent: spare',
    'repeat: 2',
    'systemPrompt: { file: prompt.md }',
    'expect:',
    '  - status: completed',
    'cases:',
    '  - name: Revenue',
    '    file: runs/revenue.jsonl',
    '    expect:',
    '      - replyContains: 000',
    '      - toolUsed: { name: read_notes, args: { path: notes.md } }',
    '  - name: 2025',
    '    file: runs/revenue.jsonl',
    '    expect:',
    '      - { replyContains: Revenue, not: true }',
  ];
  const suite = scratchFile('suite.yaml', `\ufeff${lines.join('\r\n')}`, folder);
  const { ocdt, host } = await laboratory({ turn: null, answer: (request) => STEPS[stepOf(request)] });
  expect((await ocdt('check', suite, '--dry-run')).stdout).toContain('about 4 trials,');
  expect(host.requests).toEqual([]);
  const result = await ocdt('check', suite, '--json');
  expect([result.code, result.json()]).toMatchObject([
    1,
    [
      {
        name: 'Revenue',
        outcome: 'unchanged',
        expectations: [{ passed: 2 }, { expectation: 'the reply contains "000"' }, { passed: 2 }],
      },
      { name: '2025', outcome: 'changed' },
    ],
  ]);
  expect(new Set(host.requests.map(({ systemPrompt }) => systemPrompt))).toEqual(new Set(['From the suite.']));
});

test('a bad suite file is refused with its cause, before any run is paid for', async () => {
  const { ocdt, host } = await lab();
  const second = (text: string) => `cases:\n  - run: source\n  - ${text}`;
  for (const [content, words] of [
    ['', 'the suite:'],
    ['cases: []', 'at least one case'],
    ['cases:\n\t- run: source', 'line 2'],
    ['cases: *missing', 'alias'],
    [Buffer.from('\ufeffcases: []', 'utf16le'), 'not UTF-8'],
    [second('{ run: source, expects: [] }'), 'cases.1.expects'],
    [second('{ name: none }'), 'either "run" or "file"'],
    [second('run: nothing'), 'no run whose id starts with "nothing"'],
    [second('file: missing.jsonl'), 'missing.jsonl'],
    [second('{ run: source, expect: [{ replyMatches: "(" }] }'), 'Invalid regular expression'],
    [second('{ run: source, expect: [{ fileExists: a }] }'), 'only isolated trials'],
  ]) {
    const { code, stderr } = await ocdt('check', scratchFile('suite.yml', content));
    expect([code, stderr], String(content)).toEqual([2, expect.stringContaining(words)]);
  }
  expect(host.requests).toEqual([]);
});
