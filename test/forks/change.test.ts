import { expect, it } from 'vitest';
import { ruleFor } from '../../src/fork/policies.ts';
import { describeChange, withChanges } from '../../src/model/change.ts';

const TODAY = { edits: { systemPrompt: { source: 'current' } } };
const mocking = (tool, result) => ({ toolPolicyMap: { [tool]: 'mock_result' }, mockResults: { [tool]: result } });

it('lays changes over a config, and alters nothing else in it', () => {
  const base = { maxSteps: 3, toolPolicyMap: { '*': 'isolate' }, edits: { userMessage: 'Again.' } };
  const before = structuredClone(base);
  expect(withChanges(base, TODAY, mocking('search', 'none'), { edits: undefined })).toEqual({
    maxSteps: 3,
    toolPolicyMap: { '*': 'isolate', search: 'mock_result' },
    mockResults: { search: 'none' },
    edits: { userMessage: 'Again.', systemPrompt: { source: 'current' } },
  });
  expect(base).toEqual(before);
});

it('lets the later of two edits of one message win, and keeps the others', () => {
  const edit = (index, text) => ({ edits: { messages: [{ index, text }] } });
  expect(withChanges(edit(0, 'a'), edit(1, 'b'), edit(0, 'c')).edits.messages).toEqual([
    { index: 0, text: 'c' },
    { index: 1, text: 'b' },
  ]);
});

it('lets the later mock of a call win, in whichever form each is given', () => {
  const failing = {
    toolPolicyMap: { search: 'mock_result' },
    mocks: [{ tool: 'search', result: 'down', isError: true }],
  };
  const limited = (query, result) => ({ mocks: [{ tool: 'search', args: { query }, result }] });
  const answerUnder = (...changes) => ruleFor(withChanges({}, ...changes), 'search', { query: 'rain' }).mock.result;
  expect(answerUnder(failing, mocking('search', 'up'))).toBe('up');
  expect(answerUnder(mocking('search', 'up'), failing)).toBe('down');
  expect(answerUnder(limited('rain', 'first'), limited('r*', 'second'))).toBe('second');
});

it('puts a change in words', () => {
  const change = withChanges({ modelOverride: { mode: 'live', ref: 'local/other' } }, TODAY, mocking('search', 'none'));
  expect(describeChange(change)).toEqual(['the model local/other', "today's agent", 'search answers "none"']);
  expect(describeChange({ modelOverride: { mode: 'live' }, edits: { messages: [] } })).toEqual([]);
});
