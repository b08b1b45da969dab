import { describe, expect, test } from 'vitest';
import { formatSelector, parseSelectors, splitAssignment } from '../src/client/selector-text.ts';
import { ruleFor } from '../src/fork/policies.ts';
import { stopsAt } from '../src/model/breakpoint.ts';
import { selects } from '../src/model/call-selector.ts';

const WORKSPACE = '/home/ann/ws';

describe.each([
  ['exec{"command":"rm *"}', 'exec', { command: 'rm -rf build' }, true],
  ['exec{"command":"rm *"}', 'exec', { command: '  rm -rf build\n' }, true],
  ['exec{"command":"rm *"}', 'exec', { command: 'ls' }, false],
  ['exec{"command":"ls \\\\*"}', 'exec', { command: 'ls *' }, true],
  ['exec{"command":"ls \\\\*"}', 'exec', { command: 'ls a' }, false],
  ['exec{"title":"Tidy"}', 'exec', { command: 'ls' }, false],
  ['tickets__*{}', 'tickets__close', { id: 7 }, true],
  ['tickets__*{"id":7}', 'tickets__close', { id: '7' }, false],
  ['tickets__*{"id":7}', 'mail__send', { id: 7 }, false],
  ['read{"path":"./a.md"}', 'read', { path: 'a.md' }, true],
  ['read{"path":"a.md"}', 'read', { file_path: `${WORKSPACE}/a.md` }, true],
  ['read{"path":"*.md"}', 'read', { path: '/etc/a.md' }, true],
  ['read{"path":"*/ws/a.md"}', 'read', { path: 'a.md' }, true],
  ['write{"path":"notes/*"}', 'write', { path: './notes/a.md' }, true],
  ['write{"path":"notes/*"}', 'write', { path: 'notes/../.env' }, false],
  ['write{"path":"./*"}', 'write', { path: '/etc/hosts' }, false],
  ['ls{"path":"."}', 'ls', {}, true],
  ['ls{"path":"."}', 'ls', { path: 'src' }, false],
  ['upload{"path":"./a.md"}', 'upload', { path: 'a.md' }, true],
  ['book{"event":{"title":"Lunch*"}}', 'book', { event: { title: 'Lunch with Bo', at: 12 } }, true],
  ['send{"to":["*@example.com"]}', 'send', { to: ['bo@example.com'] }, true],
  ['send{"to":["*@example.com"]}', 'send', { to: ['bo@example.com', 'eve@example.org'] }, false],
  ['send{"to":null}', 'send', {}, false],
])('%s on %s %j', (text, toolName, args, expected) => {
  test(`is ${expected} wherever it is used`, () => {
    const [selector] = parseSelectors(text);
    const policyUnder = (policies) => ruleFor(policies, toolName, args, WORKSPACE).policy;
    const breakpoint = { ...selector, expiresAt: Number.POSITIVE_INFINITY };
    expect({
      alone: selects(selector, { toolName, args }, WORKSPACE),
      rule: policyUnder({ rules: [{ ...selector, policy: 'forbid_replay' }] }) === 'forbid_replay',
      mock: policyUnder({ mocks: [{ ...selector, result: 'x' }] }) === 'mock_result',
      breakpoint: stopsAt(breakpoint, { toolName, args, workspaceDir: WORKSPACE }),
    }).toEqual({ alone: expected, rule: expected, mock: expected, breakpoint: expected });
    expect(formatSelector(selector)).toBe(text);
  });
});

test('a list of names is a selector for each', () => {
  expect(parseSelectors('read, tickets__*')).toEqual([{ tool: 'read' }, { tool: 'tickets__*' }]);
  expect(parseSelectors('{"id":1}')).toEqual([{ tool: '*', args: { id: 1 } }]);
});

test.each([
  ['exec{command:rm}', 'are not a JSON object'],
  ['read,', 'name is empty'],
  ['exec(rm *)', "is no tool's name"],
  ['read,exec{"command":"ls"}', "is no tool's name"],
])('%s is refused, since it would silently select nothing', (text, cause) => {
  expect(() => parseSelectors(text)).toThrow(cause);
});

test('a selector ends where its arguments do, whatever they hold', () => {
  expect(splitAssignment('sql{"q":"a}=b"}={"rows":[]}')).toEqual(['sql{"q":"a}=b"}', '{"rows":[]}']);
  expect(splitAssignment('sql={"a":"b=c"}')).toEqual(['sql', '{"a":"b=c"}']);
  expect(splitAssignment('sql')).toBeUndefined();
});
