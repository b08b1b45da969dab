import { expect, it } from 'vitest';
import { isEmpty } from '../../src/host/effects.ts';
import { describeOpenClawCall } from '../../src/host/openclaw-calls.ts';
import { selects } from '../../src/model/call-selector.ts';
import { targetOf } from '../../src/model/call-target.ts';

it.each([
  ['exec', { command: 'cd src && grep -rn price . | head -5' }, false],
  ['exec', { command: 'npm test 2>&1' }, false],
  ['exec', { command: 'git status; git diff' }, false],
  ['exec', { command: 'curl -s https://example.invalid/a' }, false],
  ['exec', { command: 'curl -sX POST https://example.invalid/a' }, true],
  ['exec', { command: 'curl -d x=1 https://example.invalid/a' }, true],
  ['exec', { command: 'echo x > a' }, true],
  ['exec', { command: 'cat $(rm a)' }, true],
  ['exec', { command: 'sed -i s/a/b/ a' }, true],
  ['exec', { command: 'sed -Ei s/a/b/ a' }, true],
  ['exec', { command: 'sed --in-place s/a/b/ a' }, true],
  ['exec', { command: 'sed -n 1,5p a' }, false],
  ['exec', { command: 'sort -uo a a' }, true],
  ['exec', { command: 'find . -delete' }, true],
  ['exec', { command: 'ls && git commit -m x' }, true],
  ['exec', { command: "grep -E 'a|b' x" }, false],
  ['exec', { command: 'echo "a > b; rm c"' }, false],
  ['exec', { command: 'for f in $(ls); do wc -l "$f" 2>/dev/null; done' }, false],
  ['exec', { command: 'LC_ALL=C sort < a' }, false],
  ['exec', { command: 'echo "$(touch a)"' }, true],
  ['exec', { command: 'diff <(rm a) b' }, true],
  ['exec', { command: '{ ls; } >> a' }, true],
  ['exec', { command: 'cat <<EOF\n`rm a`\nEOF' }, true],
  ['exec', { command: 'ls "unclosed' }, true],
  ['exec', { code: 'return 1' }, true],
  ['execute_sql', { sql: 'SELECT 1' }, false],
  ['execute_sql', { sql: 'select 1; drop table t' }, true],
  ['tickets__listOpen', {}, false],
  ['get_or_create_user', {}, true],
  ['frobnicate', {}, true],
])('takes %s %j to change something: %s', (tool, args, writes) => {
  expect(!isEmpty(describeOpenClawCall(tool, args, '/w').writes)).toBe(writes);
});

it('takes a command that is nested too deeply to read as one that writes', () => {
  const command = `echo ${'$(echo '.repeat(5000)}${')'.repeat(5000)}`;
  expect(describeOpenClawCall('exec', { command }, '/w').writes.files).toEqual(['.']);
});

it.each([
  ['read', { file_path: '/w/./a.md' }, { kind: 'file', args: { path: 'a.md' }, reads: { files: ['a.md'] } }],
  ['apply_patch', { input: '*** Update File: a\n*** Move to: b' }, { kind: 'file', writes: { files: ['a', 'b'] } }],
  ['exec', { command: ' sudo ssh h ' }, { kind: 'shell', command: 'sudo ssh h', writes: { outside: true } }],
  ['memory_get', { path: 'memory/a.md' }, { kind: 'lookup', reads: { files: ['memory/a.md'] } }],
  ['mail__search', {}, { kind: 'lookup', isGuess: true }],
  ['Bash', { command: 'ls ', description: 'List' }, { kind: 'shell', command: 'ls', writes: { files: [] } }],
  ['Read', { file_path: '/w/a.md' }, { kind: 'file', args: { path: 'a.md' }, reads: { files: ['a.md'] } }],
  ['Edit', { file_path: '/w/a', old_string: 'a', new_string: 'b' }, { kind: 'file', writes: { files: ['a'] } }],
  ['Grep', { pattern: 'x' }, { kind: 'file', reads: { files: ['.'] }, writes: { files: [] } }],
  ['Skill', { skill: 'openclaw-skills:pay' }, { reads: { files: expect.arrayContaining(['skills/pay/SKILL.md']) } }],
  ['WebSearch', { query: 'x' }, { kind: 'lookup', allowedBy: 'pattern' }],
  ['Agent', { prompt: 'x' }, { kind: 'effect', delegates: true }],
  ['constructor', null, { kind: 'effect', isGuess: true }],
])('describes %s %j', (tool, args, traits) => {
  expect(describeOpenClawCall(tool, args, '/w')).toMatchObject(traits);
});

it.each([
  ['Bash', { command: 'ls', description: 'List the files' }, { command: 'ls', description: 'See what is there' }],
  ['Edit', { file_path: '/w/a', replace_all: false }, { file_path: 'a' }],
  ['Glob', { pattern: '*', path: '/w' }, { pattern: '*' }],
  ['ToolSearch', { query: 'select:WebFetch', max_results: 1 }, { query: 'select:WebFetch', max_results: 5 }],
])("takes two calls to Claude Code's %s for the same", (tool, one, other) => {
  expect(describeOpenClawCall(tool, one, '/w').args).toEqual(describeOpenClawCall(tool, other, '/w').args);
});

it("selects a call on Claude Code by OpenClaw's name for the tool, and by a path from the workspace", () => {
  const target = (name, args) => targetOf({ id: '', name, arguments: args });
  expect(selects({ tool: 'message' }, target('mcp__openclaw__message', {}))).toBe(true);
  const notes = { tool: 'Read', args: { file_path: 'notes/*' } };
  expect(selects(notes, target('Read', { file_path: '/w/notes/a.md' }), '/w')).toBe(true);
  expect(selects(notes, target('Read', { file_path: '/w/notes/../.env' }), '/w')).toBe(false);
});
