import { expect, test } from 'vitest';
import { inputOf, NEW_DRAFT } from '../../web/viewer/fork/draft.ts';
import { draftOf } from '../../web/viewer/fork/from-config.ts';
import { reportOf } from '../../web/viewer/import/report.ts';

const SOURCE = { sourceRunId: 'run', sourceCheckpointId: 'id' };

test('a fork always reuses the tools that the form does not name, and sends a result only with a mock', () => {
  const policies = [{ tool: 'exec', policy: 'FORBID_REPLAY', text: 'left from a mock', isError: false }];
  expect(inputOf({ ...NEW_DRAFT, policies }, 'id').toolPolicies).toEqual([
    { tool: '*', policy: 'REUSE_RESULT' },
    { tool: 'exec', policy: 'FORBID_REPLAY' },
  ]);
});

test.each([
  ['null', 'The arguments must be a JSON object'],
  ['[1]', 'The arguments must be a JSON object'],
  ['{"id": 9007199254740993}', 'would be rounded'],
  ['{"ids": [1e999]}', 'would be rounded'],
])('the arguments %s are refused in plain words', (text, words) => {
  const edits = [{ target: { kind: 'args', toolCallId: 'c' }, text, isError: false }];
  expect(() => inputOf({ ...NEW_DRAFT, edits }, 'id')).toThrow(words);
});

test("a fork's config fills the form so that it asks for the same fork", () => {
  const { draft, lost } = draftOf({
    ...SOURCE,
    modelOverride: { mode: 'auto', ref: 'a/b' },
    toolPolicyMap: { '*': 'isolate', 'tickets__*': 'forbid_replay', read: 'mock_result', fetch: 'mock_result' },
    mockResults: { read: { content: [{ type: 'text', text: 'mocked' }] } },
    mocks: [{ tool: 'fetch', args: { url: 'u' }, result: 'down', isError: true }],
    rules: [{ tool: 'exec', args: { command: 'curl *' }, policy: 'reuse_result', onMiss: 'stop' }],
    edits: { toolArgs: [{ toolCallId: 'c', args: { n: 1 } }], userMessage: 'Again' },
    laterTurns: 2,
    timeoutMs: 5000,
  });
  expect(lost).toEqual([]);
  expect(inputOf(draft, 'id')).toEqual({
    checkpointId: 'id',
    model: { mode: 'AUTO', ref: 'a/b' },
    toolPolicies: [
      { tool: '*', policy: 'ISOLATE' },
      { tool: 'read', policy: 'MOCK_RESULT', result: 'mocked', isError: false },
      { tool: 'tickets__*', policy: 'FORBID_REPLAY' },
      { tool: 'fetch', policy: 'MOCK_RESULT', args: { url: 'u' }, result: 'down', isError: true },
      { tool: 'exec', policy: 'REUSE_RESULT', args: { command: 'curl *' }, onMiss: 'STOP' },
    ],
    onMiss: 'ERROR',
    edits: { toolArgs: [{ toolCallId: 'c', args: { n: 1 } }], userMessage: 'Again' },
    laterTurns: 2,
    debugContext: true,
    timeoutMs: 5000,
  });
});

test('a text that the config holds only as its length is named as lost, and never sent', () => {
  const { draft, lost } = draftOf({
    ...SOURCE,
    edits: { toolResults: [{ toolCallId: 'c', result: '[9000 characters]' }] },
  });
  expect([lost, inputOf(draft, 'id').edits]).toEqual([['the edited result'], undefined]);
});

test.each([
  [{ result: { imported: 0, runIds: [], warnings: [] } }, 'No run was found in a.jsonl.'],
  [{ result: { imported: 0, runIds: ['r'], warnings: [] } }, 'The store had the runs of a.jsonl already.'],
  [{ brokeOff: true }, 'only a part of it may be stored'],
])('an import that ends as %j is reported truly', (outcome, words) => {
  expect(reportOf([{ name: 'a.jsonl', ...outcome }], 1).text).toContain(words);
});
