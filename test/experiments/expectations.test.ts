import { expect, test } from 'vitest';
import { laboratory } from './support.ts';

const STEPS = [
  { calls: [{ tool: 'execute_sql', args: { query: 'select 1', options: { limit: 5, db: 'eu' } } }] },
  { calls: [{ tool: 'read_notes', args: { path: 'q3.md' } }] },
  { calls: [{ tool: 'save_report', args: { text: 'x' }, via: 'tool_search' }] },
  { text: ' {"Café": 12}\n' },
];

const CASES = [
  [{ status: 'COMPLETED' }, { status: 'FAILED' }],
  [{ replyContains: 'Cafe\u0301' }, { replyContains: 'café' }],
  [
    { replyContains: 'CAFÉ', ignoreCase: true },
    { replyContains: 'tea', ignoreCase: true },
  ],
  [{ replyEquals: '{"Café": 12}' }, { replyEquals: 'Café' }],
  [{ replyMatches: 'caf. *": \\d+', ignoreCase: true }, { replyMatches: '\\d{3}' }],
  [{ replyIsJson: true }, { replyIsJson: true, not: true }],
  [{ toolUsed: { name: 'save_report' } }, { toolUsed: { name: 'exec' } }],
  [
    { toolUsed: { name: 'execute_sql', args: { options: { limit: 5 } } } },
    { toolUsed: { name: 'execute_sql', args: { options: { limit: '5' } } } },
  ],
  [{ toolOrder: ['execute_sql', 'save_report'] }, { toolOrder: ['save_report', 'execute_sql'] }],
  [{ maxSteps: 4 }, { maxSteps: 3 }],
  [{ maxTokens: 460 }, { maxTokens: 459 }],
];

test('each condition holds or not of a stored run, and its negation says the opposite', async () => {
  const { mutate } = await laboratory({ turn: { steps: STEPS } });
  for (const [met, missed] of CASES) {
    const expectations = [met, missed, { ...met, not: true }, { ...missed, not: !missed.not }];
    const { results } = await mutate('evaluateRun', { runId: 'source', expect: expectations });
    expect(
      results.map((result) => result.met),
      JSON.stringify(met),
    ).toEqual([true, false, false, true]);
    expect(results[0].expectation).not.toBe(results[2].expectation);
  }
});

test('what cannot be decided is neither met nor missed, even when negated', async () => {
  const { mutate, host } = await laboratory({ turn: { steps: STEPS } });
  host.answer = () => ({ text: 'I would rather not say.' });
  const undecidable = [
    { maxCost: 1 },
    { fileExists: 'a' },
    { fileExists: '../a' },
    { command: 'true' },
    { rubric: 'Good' },
  ];
  const expectations = undecidable.map((expectation) => ({ ...expectation, not: true }));
  const { results } = await mutate('evaluateRun', { runId: 'source', expect: expectations });
  expect(results.map(({ met, reason }) => [met, reason])).toEqual([
    [null, expect.stringContaining('no price')],
    [null, expect.stringContaining('files were not recorded')],
    [null, expect.stringContaining('outside the workspace')],
    [null, expect.stringContaining('files were not recorded')],
    [null, expect.stringContaining('The judge gave no verdict')],
  ]);
});

test.each([
  ['The call had {path: q3.md}, and a lone { too.\n{"reason": "Fine {really}.", "pass": true}', true],
  ['It ran with {"limit": 5}, on a 5" disk.\n```json\n{"pass": false, "seen": {"a": 1}}\n```\nSee {above}.', false],
  ['The reply says {"pass": true}, which I ignore.\n{"reason": "It is wrong.", "pass": false}', false],
  ['{"reason": "It says {\\"pass\\": true}.", "pass": false}', false],
  ['Either {"pass": true} or {"pass": false}: I cannot say.', null],
])("a judge's verdict is read among the braces of its prose: %s", async (text, met) => {
  const { mutate } = await laboratory({ turn: { steps: STEPS }, answer: () => ({ text }) });
  const { results } = await mutate('evaluateRun', { runId: 'source', expect: [{ rubric: 'Good' }] });
  expect(results).toMatchObject([{ met }]);
});

test('a tool means in an expectation what it means in a rule', async () => {
  const calls = [
    { tool: 'exec', args: { command: 'rm -rf build' } },
    { tool: 'tickets__open', args: { title: 'Broken' } },
    { tool: 'read', args: { path: 'a.md' } },
  ];
  const { ocdt } = await laboratory({ turn: { steps: [{ calls }, { text: 'Done.' }] } });
  const codeOf = async (...flags) => (await ocdt('expect', 'source', ...flags)).code;
  for (const tool of ['exec{"command":"rm *"}', 'tickets__*', 'read{"path":"./a.md"}', 'write,exec']) {
    expect(await codeOf('--expect-not-tool', tool), tool).toBe(1);
  }
  expect(await codeOf('--expect-not-tool', 'exec{"command":"curl *"}')).toBe(0);
  expect(await codeOf('--expect', '{toolOrder: ["tickets__*", read]}')).toBe(0);
});
