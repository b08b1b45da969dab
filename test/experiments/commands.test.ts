import { expect, test, vi } from 'vitest';
import { CONTROLS, cli, HOSTILE, neverAnswers, startCli } from '../cli/support.ts';
import { flatPrices } from '../host/memory-host.ts';
import { eventually } from '../support/service.ts';
import { DOOMED, laboratory, misledBy, RIGHT, read, seen, stepOf, WRONG } from './support.ts';

vi.setConfig({ testTimeout: 180_000 });

const WHY = ['why', 'last', '--expect-reply', '1,284,000'];

test('why shows an estimate and its progress, then draws the rates and names the step', async () => {
  const { env, ocdt } = await laboratory();
  const { code, stdout, stderr } = await cli(WHY, { env: { ...env, NO_COLOR: '1' }, tty: 120 });
  expect(code).toBe(0);
  expect(stderr).toMatch(/^Estimate +about 17 trials.*steps [·▁-█]{6} \d+ of at most 235 trials · [\d,]+ tokens/s);
  expect(stdout).toMatch(/^ +9 +\d+\/\d+ +[·─●]{21} .*◀ guilty$/m);
  expect(stdout).toContain('confirmed: The step at 9 doomed');
  const [, failing, passing] = /ocdt diff (\S+) (\S+)/.exec(stdout);
  expect((await ocdt('diff', failing, passing)).code).toBe(1);
  expect((await ocdt('experiments', 'last', '--json')).json().blame.verdict).toBe('CONFIRMED');
});

test('guilty text stays text in a terminal', async () => {
  const steps = [{ text: WRONG }];
  const { ocdt } = await laboratory({
    turn: { steps, systemPrompt: `Be good.\n${HOSTILE}` },
    answer: misledBy('evil', steps),
  });
  const { code, stdout } = await ocdt(...WHY);
  expect([code, stdout]).toEqual([0, expect.stringContaining('│ evil\\u001b')]);
  expect(stdout).not.toMatch(CONTROLS);
});

test('a dry run and each refusal spend nothing, and name the flag', async () => {
  const { ocdt, host } = await laboratory();
  host.model.prices = flatPrices;
  expect((await ocdt(...WHY, '--dry-run', '--max-cost', '2', '--json')).json()).toMatchObject({
    trials: 17,
    budget: { maxCost: 2 },
  });
  for (const [argv, words] of [
    [['why'], 'Say what ought to have happened'],
    [['why', '--expect-reply', 'was 0'], 'already meets this'],
    [['why', '--expect-match', '('], '--expect-match: '],
    [['why', '--expect', '{replyHas: 1}'], '--expect: replyHas'],
    [[...WHY, '--max-trials', '5'], '--max-trials: 5 is too small'],
    [['experiments', 'last', '--resume'], 'no experiment yet'],
  ]) {
    expect(await ocdt(...argv), argv.join(' ')).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  }
  expect(host.requests).toEqual([]);
});

test('an inconclusive search exits with 1, and says how to go on', async () => {
  const { ocdt } = await laboratory({ turn: { steps: [read('a'), { text: WRONG }] }, answer: () => ({ text: WRONG }) });
  const { code, stdout } = await ocdt(...WHY, '--max-trials', '20');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/inconclusive: .*ocdt experiments exp-\w+ --resume/s)]);
});

test('experiment sets each model, or else a mock, beside the run as recorded', async () => {
  const answer = (request) =>
    request.model.model === 'big' || JSON.stringify(request.messages).includes('new figures')
      ? { text: RIGHT }
      : DOOMED[stepOf(request)];
  const { ocdt } = await laboratory({ answer });
  const compare = (...flags) => ocdt('experiment', 'last', '--expect-reply', '284', '--repeat', '5', ...flags);
  const { code, stdout } = await compare('--model', 'acme/big', '--model', 'acme/small');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^as recorded +0\/5 .*\nacme\/big +5\/5 .*100% \(57% to 100%\).*\nacme\/small +0\/5/m);
  expect(stdout).toContain('"acme/big" (5 of 5) passes more often than "as recorded" (0 of 5).');
  expect((await compare('--mock', 'read_notes=new figures')).stdout).toMatch(/^as recorded +0\/5 .*\nedited +5\/5/m);
});

test("today's prompt with a mock is one variant, and its baseline differs from it by the prompt alone", async () => {
  const answer = (request) => (stepOf(request) === 0 ? read('never recorded') : { text: seen(request) });
  const { ocdt } = await laboratory({ answer });
  const flags = ['--current-prompt', '--mock', 'read_notes=New figures.', '--expect-reply', 'Today', '--repeat', '2'];
  expect((await ocdt('experiment', 'last', ...flags, '--json')).json()).toMatchObject({
    toolOptions: ['read_notes answers "New figures."'],
    variants: [
      { changes: [], failed: 2, void: 0 },
      { changes: ["today's agent"], passed: 2, void: 0 },
    ],
  });
});

test.each([
  ['experiment', ['--repeat', '2', '--current-prompt']],
  ['why', []],
  ['check', []],
])('%s takes the mock that it advises, at its start and in a resume', async (command, flags) => {
  const steps = [read('a'), { text: WRONG }];
  let queries = 0;
  const answer = (request) => (stepOf(request) === 0 ? read(`reworded ${queries++}`) : { text: RIGHT });
  const { ocdt } = await laboratory({ turn: { steps: command === 'why' ? steps.slice(1) : steps }, answer });
  const asked = [command, 'last', '--expect-reply', '284', ...flags];
  const advice = /ocdt (experiments exp-\w+ --resume --mock) 'read_notes=result'/.exec(
    (await ocdt(...asked)).stdout,
  )[1];
  const resumed = await ocdt(...advice.split(' '), 'read_notes=Figures.');
  expect([resumed.code, resumed.stdout]).toEqual([
    0,
    expect.stringMatching(/had other tool options, and do not count/),
  ]);
  expect(resumed.stdout).not.toContain('invalid');
  expect((await ocdt(...asked, '--mock', 'read_notes=Figures.')).code).toBe(0);
});

test('Ctrl-C cancels an experiment, which can be resumed and then deleted', async () => {
  const { env, ocdt, host } = await laboratory({ answer: neverAnswers });
  const running = startCli(['experiment', 'last', '--repeat', '2'], { env });
  await eventually(() => expect(host.requests).toHaveLength(1));
  expect(await running.interrupt()).toMatchObject({ code: 2, stdout: expect.stringContaining('It was cancelled.') });
  host.answer = () => ({ text: RIGHT });
  const { id, status, variants } = (await ocdt('experiments', 'last', '--resume', '--json')).json();
  expect([status, variants[0].passed]).toEqual(['COMPLETED', 2]);
  expect((await ocdt('experiments', id.slice(4, 10), '--delete')).code).toBe(0);
  expect((await ocdt('experiments', '--json')).json()).toEqual([]);
});

test('expect holds a stored run to expectations', async () => {
  const { ocdt } = await laboratory();
  const met = ['--expect-tool', 'read_notes{"path":"a"}', '--expect-not-tool', 'exec', '--expect', '[{maxSteps: 6}]'];
  expect((await ocdt('expect', ...met)).code).toBe(0);
  expect(await ocdt('expect', ...met, '--expect-not-reply', 'was 0')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('✗ the reply does not contain "was 0"'),
  });
  expect((await ocdt('expect', '--expect-file', 'a')).code).toBe(2);
});

test.each([
  ['that the budget cut short', ['--max-tokens', '9000'], (request) => DOOMED[stepOf(request)]],
  ['of a search that is given up', [], (request) => (stepOf(request) < 5 ? read(`new-${stepOf(request)}`) : DOOMED[5])],
])("a search's summary and its footer count the same invalid trials, with those %s", async (_, argv, answer) => {
  const { ocdt } = await laboratory({ answer });
  const said = (await ocdt(...WHY, ...argv)).stdout.replace(/\s+/g, ' ');
  const invalid = [...said.matchAll(/(\d+) invalid, /g)].reduce((sum, [, count]) => sum + Number(count), 0);
  const [, all] = / · (\d+) trials · /.exec(said);
  expect(said.match(/\d+ of \d+ trials were invalid/g)).toEqual([`${invalid} of ${all} trials were invalid`]);
});
