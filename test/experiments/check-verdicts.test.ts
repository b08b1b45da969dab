import { expect, test } from 'vitest';
import { simulateChecks, USUAL } from '../../bench/work/check-simulation.ts';
import { factsIn } from '../../src/experiments/check/facts.ts';
import { textOf } from '../../src/model/message.ts';
import { laboratory, stepOf } from './support.ts';

const isToday = ({ systemPrompt }) => systemPrompt === "Today's prompt.";
const isJudge = ({ tools }) => tools.length === 0;
const call = (tool: string, args) => ({ calls: [{ tool, args, result: 'ok' }] });
const verdict = (pass: boolean) => ({ text: JSON.stringify({ pass }) });

/** Records `recorded`, and checks an agent whose steps `stepsFor` gives anew for each model call. */
async function check(recorded, stepsFor, { judge = () => ({ text: 'No idea.' }), flags = [] } = {}) {
  const answer = (request) =>
    isJudge(request) ? judge(JSON.parse(textOf(request.messages[0]))) : stepsFor(request)[stepOf(request)];
  const { ocdt, host } = await laboratory({ turn: { steps: recorded }, answer });
  const { code, json } = await ocdt('check', 'last', '--json', '--mock', 'save_report=ok', ...flags);
  const [{ outcome, changes, ...rest }] = json();
  return { code, outcome, changes: changes.map(({ description }) => description), ...rest, host };
}

let variety = 0;
const booking = (date: string, title = `Dentist, take ${String.fromCharCode(97 + (variety++ % 26))}`) => [
  call('save_report', { title, date }),
  { text: 'Booked.' },
];

test('a title that varies does not hide a date that moved, and is no change itself', async () => {
  const recorded = booking('2027-03-04', 'Dentist');
  expect(await check(recorded, (request) => booking(isToday(request) ? '2027-03-05' : '2027-03-04'))).toMatchObject({
    code: 1,
    changes: ['save_report date: "2027-03-04" → "2027-03-05"'],
  });
  expect(await check(recorded, () => booking('2027-03-04'))).toMatchObject({
    code: 0,
    notes: [expect.stringContaining("cannot be told from noise: save_report's title")],
  });
});

test('a date is found inside an argument whose words vary', async () => {
  const mail = (day: number) => [
    call('save_report', { text: `${'So, '.repeat(variety++ % 7)}see you on March ${day}` }),
    { text: 'Sent.' },
  ];
  const { changes } = await check(mail(4), (request) => mail(isToday(request) ? 5 : 4));
  expect(changes).toEqual(['in save_report text: March 4 → March 5']);
});

test('an effect that is repeated, and two calls that swap a value, are changes', async () => {
  const send = (to: string, sum: number) => call('save_report', { to, sum });
  const recorded = [send('ann', 1), send('bob', 2), { text: 'Paid.' }];
  const under = async (changed) =>
    (await check(recorded, (request) => (isToday(request) ? changed : recorded))).changes;
  expect(await under([recorded[0], ...recorded])).toEqual(['now calls save_report 3 times']);
  expect(await under([send('ann', 2), send('bob', 1), recorded[2]])).toEqual([
    expect.stringContaining('no longer calls save_report {"to":"ann","sum":1}'),
  ]);
});

test.each([
  ['gives no verdict', () => ({ text: 'Hm.' })],
  ['passes everything', () => verdict(true)],
])('another model that gives a wrong number each time has changed, though the judge %s', async (_, judge) => {
  const steps = ({ model }) => [{ text: `It is ${model.model === 'other' ? 43 + variety++ : 42}.` }];
  const { code, changes, sides } = await check([{ text: 'It is 42.' }], steps, {
    judge,
    flags: ['--model', 'acme/other'],
  });
  expect([code, changes]).toEqual([1, [expect.stringMatching(/^in the reply: 42 → \d+$/)]]);
  expect(sides).toMatchObject([
    { model: 'acme/other', passed: 0, meanTokens: 115 },
    { model: 'local/scripted', failed: 0, meanTokens: 115 },
  ]);
});

test('where only a reader can tell, the judge is asked once for each wording', async () => {
  const judge = ({ secondReply }) => verdict(!secondReply.includes('not'));
  const saying = (text: string) => (request) => [{ text: isToday(request) ? text : 'It is safe.' }];
  const recorded = [{ text: 'It is safe.' }];
  const same = await check(recorded, saying('That is safe to do.'), { judge });
  expect([same.outcome, same.host.requests.filter(isJudge).length]).toEqual(['unchanged', 1]);
  expect((await check(recorded, saying('It is not safe.'), { judge })).changes).toEqual([
    'the reply means something else, a judge finds',
  ]);
  expect(await check(recorded, saying('It is not safe.'))).toMatchObject({ code: 2, outcome: 'cannot_tell' });
});

test('if the control keeps nothing steady, it cannot tell', async () => {
  const rambling = () => [call('save_report', { n: variety++ }), { text: `It is ${variety++}.` }];
  expect(await check(rambling(), rambling)).toMatchObject({
    code: 2,
    outcome: 'cannot_tell',
    reason: expect.stringContaining('nothing of the recording'),
  });
});

test('a case with expectations of its own, or whose recording misses one, is judged by them alone', async () => {
  const { start, finished, graphql } = await laboratory({
    turn: { steps: [{ text: 'It is 41.' }] },
    answer: () => ({ text: 'It is 42.' }),
  });
  const outcomeOf = async (input) => {
    const { id } = await finished(await start('startCheck', input));
    const { experiment } = await graphql('query($id: ID!) { experiment(id: $id) { check { runs { outcome } } } }', {
      id,
    });
    return experiment.check.runs[0].outcome;
  };
  const own = { runId: 'source', expect: [{ replyContains: 'It is' }] };
  expect(await outcomeOf({ cases: [own] })).toBe('UNCHANGED');
  expect(await outcomeOf({ runIds: ['source'], expect: [{ replyContains: '42' }] })).toBe('UNCHANGED');
  expect(await outcomeOf({ runIds: ['source'], expect: own.expect, control: false })).toBe('CHANGED');
  expect(await outcomeOf({ cases: [{ ...own, ignoreCalls: false }], control: false })).toBe('CHANGED');
});

test("a dearer model is estimated at its own prices, in a range that holds the spend, and shown beside the run's", async () => {
  const PRICES = { scripted: 1, dear: 100 };
  const usageAt = (price: number) => ({
    input: 1000,
    output: 100,
    totalTokens: 1100,
    cost: { total: (1100 * price) / 1e6 },
  });
  const saying = (model: string) => ({
    text: model === 'dear' ? 'It is 41.' : 'It is 42.',
    usage: usageAt(PRICES[model]),
  });
  const { ocdt, host } = await laboratory({
    turn: { steps: [saying('scripted')] },
    answer: ({ model }) => saying(model.model),
  });
  host.model.prices = async (_, { model }) => ({
    input: PRICES[model],
    output: PRICES[model],
    cacheRead: 0,
    cacheWrite: 0,
  });
  const asked = ['check', 'last', '--model', 'acme/dear'];
  const { cost, upTo } = (await ocdt(...asked, '--dry-run', '--json')).json();
  expect(cost).toBeCloseTo(3 * 0.11 + 3 * 0.0011);
  const { stdout } = await ocdt(...asked);
  expect(stdout).toMatch(/^acme\/dear +0\/6 .*\$0\.11 .*\nlocal\/scripted \(control\) +8\/8 .*\$0\.0011/m);
  const spent = Number(/ tokens, \$([\d.]+)/.exec(stdout)[1]);
  expect([cost <= spent, spent <= upTo.cost]).toEqual([true, true]);
  expect((await ocdt(...asked, '--max-cost', '0.05')).stderr).toContain('--max-cost: 0.05 is too small');
});

const keysIn = (text: string) =>
  factsIn(text)
    .map(({ type, key }) => `${type} ${key}`)
    .sort();

test.each([
  ['Revenue was $1,284,000.00.', 'It came to 1.284 million.', 'Revenue was 1,284.'],
  ['On 2027-03-04T14:30:00Z.', 'It is on March 4th, 2027, at 2:30 PM.', 'On 2027-04-03T14:30:00Z.'],
  ['On 4 March at 9am', 'At 09:00 on Mar 4.', 'On 4 March at 9pm'],
  ['There are three:\n1. a\n2. b', 'I found 3.', 'There are four.'],
  ['See https://example.com/a?b=1.', '(https://example.com/a?b=1)', 'See https://example.com/a?b=2.'],
  [
    'Order AB-1234 is sent to ann@example.com.',
    'Sent ab-1234 (Ann@example.com)',
    'Order AB-1243 is sent to ann@example.com.',
  ],
  ['It is -5 degrees.', 'Now: −5', 'It is 5 degrees.'],
  ['收入是1284000元', '1,284,000元', '收入是1284元'],
  ['Account 12345678901234567890', 'It is 12345678901234567890.', 'Account 12345678901234567891'],
])('%s has the facts of its rewording, and not of its neighbour', (text, reworded, other) => {
  expect(keysIn(reworded)).toEqual(keysIn(text));
  expect(keysIn(other)).not.toEqual(keysIn(text));
});

test('in seeded simulations a regression is found, and noise is let pass', async () => {
  const simulation = { agents: 60, noise: USUAL, judgeErrors: 0.05, firstSeed: 0 };
  expect((await simulateChecks({ ...simulation, planted: ['argument', 0.8] })).changed).toBeGreaterThanOrEqual(0.9);
  const { changed, unchanged } = await simulateChecks(simulation);
  expect([changed <= 0.04, unchanged >= 0.9]).toEqual([true, true]);
});
