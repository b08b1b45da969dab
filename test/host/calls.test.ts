import { expect, it } from 'vitest';
import { isEmpty } from '../../src/host/effects.ts';
import { describeOpenClawCall } from '../../src/host/openclaw-calls.ts';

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
  ['constructor', null, { kind: 'effect', isGuess: true }],
])('describes %s %j', (tool, args, traits) => {
  expect(describeOpenClawCall(tool, args, '/w')).toMatchObject(traits);
});
