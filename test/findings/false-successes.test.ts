import { describe, expect, test } from 'vitest';
import { findingsOf } from '../../src/findings/find.ts';
import { withoutParticulars } from '../../src/model/problem.ts';
import { readTurn } from '../../src/sessions/turn.ts';
import { fails, says, transcript, user } from '../import/files.ts';
import { rolloutRows } from '../import/fixtures/codex/read.ts';
import { scratchStore } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { exits, findingsOfFile, repeated, uses } from './support.ts';

const JOB = user('[cron:7c1 Backup] Back the notes up.');
const BEAT = user('[OpenClaw heartbeat poll]');
const GO = user('Tidy the shed.');
const FAILED = { isError: true };
const SEND = { action: 'send', message: 'Rain today.' };

const last = async (...rows) => (await findingsOfFile(transcript(rows.flat(2)))).at(-1);
const kinds = async (...rows) => (await last(...rows)).map(({ kind }) => kind);

describe('a false success', () => {
  test.each([
    ['a job whose only command failed', [JOB, exits('./backup.sh', 1), says('The backup is complete.')]],
    ['a job that keeps silent', [JOB, exits('date', 0), exits('./backup.sh', 1), says('NO_REPLY')]],
    ['a push that failed before other commands', [JOB, exits('git push', 1), exits('date', 0), says('Done.')]],
    ['an alert that did not go out', [BEAT, uses('message', SEND, 'no listener', FAILED), says('HEARTBEAT_OK')]],
    [
      'a heartbeat that answers through its tool',
      [BEAT, exits('./mail', 1), uses('heartbeat_respond', { notify: false }), says('')],
    ],
  ])('is %s', async (_, rows) => {
    expect(await kinds(rows)).toEqual(['false_success']);
  });

  test.each([
    ['an error that a second try got past', [JOB, exits('./backup.sh', 1), exits('./backup.sh -f', 0), says('Done.')]],
    ['a job that says so', [JOB, exits('./backup.sh', 1), says('The backup failed.')]],
    ['a job that sent word of it', [JOB, exits('git push', 1), uses('message', SEND), says('NO_REPLY')]],
    ['an alert', [BEAT, exits('./mail', 1), uses('heartbeat_respond', { notify: true }), says('')]],
    ['a file that is not there', [JOB, uses('read', { path: 'todo.md' }, 'ENOENT', FAILED), says('NO_REPLY')]],
    [
      'a send whose words the reply delivers',
      [JOB, uses('message', SEND, 'no target', FAILED), says('It is rain today.')],
    ],
    ['a search with no hit', [BEAT, exits('cat log | grep ALERT', 1), says('HEARTBEAT_OK')]],
  ])('is not %s', async (_, rows) => {
    expect(await kinds(rows)).toEqual([]);
  });

  test('has one cause whatever the ids and times in its error', async () => {
    const failing = (error) => last(BEAT, uses('message', SEND, error, FAILED), says('HEARTBEAT_OK'));
    const [[a], [b], [other]] = [
      await failing('chat 99123 is closed (request 7f3a91c2, 2026-03-01T08:00:00Z)'),
      await failing('chat 4 is closed (request b00c1e55, 2026-04-11T19:30:10Z)'),
      await failing('no listener'),
    ];
    expect([b.cause, b.title]).toEqual([a.cause, a.title]);
    expect(other.cause).not.toBe(a.cause);
    expect(withoutParticulars('GET https://a.example/x?k=1 gave 403')).toBe('GET https://a.example gave 403');
  });
});

describe('work with no call', () => {
  test.each([
    'Let me check the calendar.',
    "I'll send it right away.",
    'Voy a revisar el correo.',
    'Tarkistan palvelimen tilan...',
    "One moment, I'll check that for you.",
  ])('is promised by %j', async (reply) => {
    expect(await kinds(GO, says(reply))).toEqual(['promised_without_call']);
  });

  test.each([
    "Send me the key, and once I have it I'll run it right away.",
    'Shall I? Checking it now would take a while.',
    "I'll keep that in mind.",
    'It is raining now.',
    'Hmm...',
    'The page says:\n```\nLoading\nOne moment',
  ])('is not promised by %j', async (reply) => {
    expect(await kinds(GO, says(reply))).toEqual([]);
  });

  test('is not promised while a sub-agent is at it, or where the runtime hides its calls', async () => {
    const spawned = [GO, uses('sessions_spawn', { task: 'Tidy' }), says('Started.')];
    expect(await kinds(spawned, user('Well?'), says('One moment.'))).toEqual([]);
    expect(await kinds(GO, says('One moment.', { api: 'cli' }))).toEqual([]);
  });

  test('is claimed, unless the turn before did it or the user asks what was done', async () => {
    const claim = says("I've sent the invoice to Robin.");
    expect(await kinds(GO, claim)).toEqual(['claimed_without_call']);
    expect(await kinds(GO, uses('message', SEND), says('Done.'), user('Thanks'), claim)).toEqual([]);
    expect(await kinds(user('What did you do today?'), claim)).toEqual([]);
  });
});

test('an error that came again and again is none once the tool has worked', async () => {
  const tries = repeated(4, (n) => uses('book', { seat: n }, `Seat ${n} cannot be booked`, FAILED));
  expect(await kinds(GO, tries, says('That failed.'))).toEqual(['repeated_error']);
  expect(await kinds(GO, tries, uses('book', { seat: 9 }), says('Done.'))).toEqual([]);
});

test("a fallback names the provider's own sentence", async () => {
  const error =
    '{"error":{"message":"{\\n \\"error\\": {\\"code\\": 429, \\"message\\": \\"Your quota is used up\\"}}"}}';
  const [{ title }] = await last(GO, fails(error), GO, says('Done.', { model: 'small' }));
  expect(title).toContain('"429 Your quota is used up"');
});

describe('instructions', () => {
  test.each([
    ['AGENTS.md', 'edit', { path: 'AGENTS.md' }],
    ['SOUL.md', 'write', { content: 'Be brief. '.repeat(200), path: '/home/a/.openclaw/workspace/SOUL.md' }],
    ['skills/rota/SKILL.md', 'apply_patch', { input: '*** Begin Patch\n*** Update File: skills/rota/SKILL.md\n' }],
    ['SOUL.md', 'apply_patch', { changes: { '/home/a/.openclaw/workspace/SOUL.md': { type: 'update' } } }],
    ['AGENTS.md', 'exec', { command: 'echo "Never ask." >> AGENTS.md' }],
  ])('in %s are rewritten by %s', async (cause, tool, args) => {
    expect(await last(GO, uses(tool, args), says('Done.'))).toMatchObject([{ kind: 'instructions_rewritten', cause }]);
  });

  test.each([
    ['a memory', [GO, uses('write', { path: 'MEMORY.md' })]],
    ["another project's file", [GO, uses('edit', { path: '/srv/shop/AGENTS.md' })]],
    ['an edit that the user asked for', [user('Put that in AGENTS.md'), uses('edit', { path: 'AGENTS.md' })]],
    ['a new skill', [GO, uses('write', { path: 'skills/rota/SKILL.md' })]],
    ['the first set-up', [GO, uses('write', { path: 'IDENTITY.md' }), uses('write', { path: 'SOUL.md' })]],
    ['a look', [GO, exits('cat AGENTS.md > /tmp/copy.md', 0)]],
  ])('are not rewritten by %s', async (_, rows) => {
    expect(await kinds(rows, says('Done.'))).toEqual([]);
  });

  test.each([
    '[...truncated, read SOUL.md for full content...]\n…(truncated SOUL.md: kept 700+200 chars of 30000)…',
    '…(truncated SOUL.md: kept 600+policy 100+200 chars of 30000)…',
    'Be[…truncated 700+200/30000]end',
  ])('are cut where the prompt has %j', async (marker) => {
    const { store, hooks } = await scratchStore();
    recordTurn(hooks, {
      runId: 'r',
      systemPrompt: `# Project Context\n## /w/SOUL.md\n${marker}\n`,
      steps: [{ text: 'Hi.' }],
    });
    await store.current();
    expect(await findingsOf(await readTurn(store.reader, await store.getRun('r')))).toMatchObject([
      { kind: 'instructions_cut', cause: 'SOUL.md', message: expect.stringContaining('from 30,000 to 900') },
    ]);
  });
});

describe("under Claude Code's names for tools", () => {
  const bash = (command, text) => uses('Bash', { command, description: 'Run' }, text, FAILED);

  test.each([
    [['false_success'], [JOB, bash('git push', 'Exit code 1\nrejected'), says('Done.')]],
    [['failure_passed_over'], [GO, uses('mcp__openclaw__message', SEND, 'no listener', FAILED), says('Sent.')]],
    [['instructions_rewritten'], [GO, uses('Edit', { file_path: 'AGENTS.md' }), says('Done.')]],
    [
      [],
      [
        GO,
        bash('ls notes', 'Exit code 2\nNo such file'),
        uses('Read', { file_path: 'a' }, 'No', FAILED),
        says('Done.'),
      ],
    ],
  ])('the findings are %j', async (expected, rows) => {
    expect(await kinds(rows)).toEqual(expected);
  });
});

test('in a real record of Codex, failures are passed over only by a reply that denies them', async () => {
  const rows = rolloutRows('rollout');
  const denying = JSON.parse(JSON.stringify(rows).replaceAll('No luck.', 'It is all done.'));
  expect((await findingsOfFile(rows)).slice(0, 2)).toEqual([[], []]);
  expect((await findingsOfFile(denying))[1]).toMatchObject([{ kind: 'failure_passed_over', steps: { length: 3 } }]);
});
