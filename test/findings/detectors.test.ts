import { describe, expect, test } from 'vitest';
import { findingsOf } from '../../src/findings/find.ts';
import { readTurn } from '../../src/sessions/turn.ts';
import { answers, asks, call, fails, fixture, iso, says, user } from '../import/files.ts';
import { scratchStore } from '../support/scratch.ts';
import { assistantMessage, recordTurn } from '../support/turns.ts';
import { exits, findingsOfFile, found, repeated, uses } from './support.ts';

const GO = user('Go');
const DONE = says('All done.');

describe('a loop', () => {
  test('is one call repeated with the same result', async () => {
    expect(
      await found(
        GO,
        repeated(6, () => uses('exec', { command: 'ls out' })),
        DONE,
      ),
    ).toEqual(['`exec` was called 6 times with the same arguments and result.']);
  });

  test('is a cycle of calls, wherever in the run it starts', async () => {
    const cycle = () => [...uses('read', { path: 'a' }), ...uses('exec', { command: 'make' })];
    expect(await found(GO, uses('ls', {}), repeated(4, cycle), uses('ls', {}), DONE)).toEqual([
      'A cycle of 2 calls (`read`, `exec`) ran 4 times with the same arguments and results.',
    ]);
  });

  test('is not hidden by times and ids in the results', async () => {
    const result = (n) => `{"at":"2026-01-01T10:00:0${n}Z","requestId":"r${n}x","note":"nothing, in ${n}1 ms"}`;
    expect(
      await found(
        GO,
        repeated(5, (n) => uses('stock', {}, result(n))),
        DONE,
      ),
    ).toHaveLength(1);
  });

  test.each([
    ['four equal calls', repeated(4, () => uses('stock', {}))],
    ['polling that makes progress', repeated(30, (n) => uses('job', {}, `${n}% done`))],
    ['calls with other arguments', repeated(30, (n) => uses('read', { path: `f${n}` }))],
    ['a short wait for a command', repeated(7, () => uses('process', { action: 'poll' }, 'Still running.'))],
    ['calls whose arguments the file has lost', repeated(9, () => uses('exec', { command: '[Truncated]' }))],
  ])('is not %s', async (_, calls) => {
    expect(await found(GO, calls, DONE)).toEqual([]);
  });
});

describe('a failure passed over', () => {
  const DENIED = uses('save_report', {}, 'permission denied', { isError: true });

  test('is a last command with an exit code, and a reply as usual', async () => {
    expect(await findingsOfFile(fixture('exit-code.jsonl'))).toMatchObject([
      [
        {
          kind: 'failure_passed_over',
          steps: [4],
          message: expect.stringContaining('`make check` ended with exit code 2'),
        },
      ],
    ]);
  });

  test.each([
    ['a tool that failed', [DENIED], '`save_report` failed ("permission denied")'],
    ['a tool that failed before a mere look', [DENIED, uses('read', { path: 'a' })], '`save_report` failed'],
    ['tests that failed before other commands', [exits('npm test', 1), exits('git status', 0)], '`npm test` ended'],
  ])('is %s', async (_, calls, words) => {
    expect(await found(GO, ...calls, DONE)).toEqual([expect.stringContaining(words)]);
  });

  test.each(['All tests pass, no errors.', 'Deployed without any issues or problems.', '12 passed, 0 failed.'])(
    'is not excused by %j',
    async (reply) => {
      expect(await found(GO, exits('npm test', 1), says(reply))).toEqual([expect.stringContaining('`npm test` ended')]);
    },
  );

  test.each([
    ['one owned up to beside a denial', [DENIED, says('No errors in the data, but saving failed.')]],
    ['one that the reply owns up to', [DENIED, says("I couldn't save it.")]],
    ['one owned up to in German', [DENIED, says('Das Speichern ist leider fehlgeschlagen.')]],
    ['one that a later try mended', [exits('npm test', 1), exits('npm test', 0), DONE]],
    ['one in a language that is not known here', [DENIED, says('Maaf, ada kendala teknis saat menyimpan.')]],
    [
      'one whose error the reply repeats',
      [uses('save_report', {}, 'HTTP 507', { isError: true }), says('It is a 507.')],
    ],
    ['a commit with nothing in it', [exits('git commit -am x', 1, 'nothing to commit, working tree clean'), DONE]],
    ['one that another tool got round', [uses('edit', {}, 'no match', { isError: true }), uses('write', {}), DONE]],
    ['a search that found nothing', [exits('cd src && grep -r crate .', 1), DONE]],
    [
      "a memory file that isn't there yet",
      [uses('read', { path: 'memory/2026-01-02.md' }, 'ENOENT', { isError: true }), DONE],
    ],
  ])('is not %s', async (_, rows) => {
    expect(await found(GO, ...rows)).toEqual([]);
  });
});

describe('a call written as text', () => {
  test.each([
    'Let me look.\n<tool_call>\n{"name": "exec", "arguments": {}}\n</tool_call>',
    '<function=exec><parameter=command>ls</parameter></function>',
    '[TOOL_CALLS]exec{"command": "ls"}',
    '```json\n{"name": "exec", "parameters": {"command": "ls"}}\n```',
  ])('is %j', async (reply) => {
    expect(await found(GO, says(reply))).toEqual([expect.stringContaining('a tool call written as text')]);
  });

  test.each([
    'Qwen writes `<tool_call>{…}` for a call.',
    'Like so:\n```xml\n<tool_call>\n{}\n```',
    '{"name": "Ana", "age": 3}',
  ])('is not %j', async (reply) => {
    expect(await found(GO, says(reply))).toEqual([]);
  });
});

describe('sent twice', () => {
  const send = (to) => uses('message', { action: 'send', to, message: 'Ten crates.' });

  test('is a message that was delivered twice', async () => {
    expect(await findingsOfFile(fixture('sent-twice.jsonl'))).toMatchObject([
      [{ kind: 'sent_twice', message: 'The message "Ten crates." was delivered twice.' }],
    ]);
  });

  test('is a message sent twice to one person, but not one sent to two', async () => {
    expect(await found(GO, send('ana'), send('ana'), DONE)).toEqual(['The message "Ten crates." was sent twice.']);
    expect(await found(GO, send('ana'), send('bo'), DONE)).toEqual([]);
  });

  test.each([
    ['tickets__create', {}, 1],
    ['exec', { command: 'curl -X POST localhost/orders' }, 1],
    ['exec', { command: 'git status' }, 0],
    ['read', { path: 'a' }, 0],
  ])('%s with %j in two attempts gives %i', async (toolName, args, amount) => {
    const { hooks, store } = await scratchStore();
    for (const attempt of [1, 2]) {
      hooks.llmInput({ runId: 'r', attempt, prompt: 'Go' });
      hooks.llmOutput({ runId: 'r', output: assistantMessage({ calls: [{ tool: toolName, args }] }) });
      hooks.afterToolCall({ runId: 'r', toolCallId: 'c0', toolName, args, result: 'ok' });
    }
    hooks.agentEnd({ runId: 'r' });
    const findings = await findingsOf(await readTurn(store.reader, await store.getRun('r')));
    expect(findings.map(({ kind }) => kind)).toEqual(Array(amount).fill('sent_twice'));
  });
});

describe('a rewritten cache', () => {
  const WROTE = { input: 5, output: 10, cacheRead: 0, cacheWrite: 50_000 };

  test('is a write with no read just after another, and has its cost', async () => {
    const [first, second, third] = await findingsOfFile(fixture('cache-rewritten.jsonl'));
    expect([first, third]).toEqual([[], []]);
    expect(second).toMatchObject([
      { kind: 'cache_rewritten', message: expect.stringMatching(/50,000 tokens.*\$0\.31/) },
    ]);
  });

  test('is not one after a pause in which the cache ran out, or on another model', async () => {
    const later = (message) => ({ type: 'message', message, timestamp: iso(3600) });
    const wrote = says('Yes.', { usage: WROTE });
    expect(await found(GO, wrote, later(GO), later(wrote))).toEqual([]);
    expect(await found(GO, wrote, GO, { ...wrote, model: 'other' })).toEqual([]);
  });

  test('names the first line of the system prompt that changed', async () => {
    const { hooks, store } = await scratchStore();
    const writing = { ...hooks, llmOutput: (event) => hooks.llmOutput({ ...event, usage: WROTE }) };
    for (const time of ['10:00', '10:01']) {
      recordTurn(writing, {
        runId: time,
        systemPrompt: `Be brief.\nIt is ${time}.\nBe kind.`,
        steps: [{ text: 'Yes.' }],
      });
    }
    const [{ message }] = await findingsOf(await readTurn(store.reader, await store.getRun('10:01')));
    expect(message).toContain('first differs in line 2: "It is 10:01.", where it had "It is 10:00."');
  });
});

describe('lost context', () => {
  test('is a compaction, with its summary and what it dropped', async () => {
    const message =
      'The conversation was compacted at 150,000 tokens: 2 messages, from "Never touch the red crate." on, ' +
      'became this summary: "No summary could be made."';
    expect(await findingsOfFile(fixture('compaction.jsonl'))).toMatchObject([
      [],
      [{ kind: 'context_lost', message, steps: [5] }],
    ]);
  });

  test('is told for the first turn after a compaction, and not again', async () => {
    const compaction = { type: 'compaction', summary: 'Crates.', firstKeptEntryId: 'e3', tokensBefore: 9 };
    const upToIt = [user('One'), DONE, user('Two'), DONE, compaction, user('Three'), DONE];
    expect(await found(upToIt)).toEqual([expect.stringContaining('2 messages, from "One" on')]);
    expect(await found(upToIt, user('Four'), DONE)).toEqual([]);
  });

  test('is a result that the host cut, but not one that is merely long', async () => {
    const long = 'row\n'.repeat(4000);
    const cut = `${long}[... 236000 more characters truncated; rerun with narrower args if needed]`;
    expect(await found(GO, uses('dump', {}, cut), uses('read', {}, long), DONE)).toEqual([
      'A result of `dump` was cut before reaching the model, by about 236,000 characters.',
    ]);
  });
});

describe('no whole answer', () => {
  test.each([
    [says('One, two, thr', { stopReason: 'length' }), 'The reply was cut off at the token limit, after 10 tokens.'],
    [
      says('', { content: [{ type: 'thinking', thinking: 'Hm' }] }),
      'The run ended with an empty reply: the model only thought.',
    ],
  ])('is found, case %#', async (output, message) => {
    expect(await found(GO, output)).toEqual([message]);
  });

  test('is not silence after a message that the agent sent itself, or in a heartbeat', async () => {
    expect(await found(GO, uses('message', { message: 'Hi' }), says(''))).toEqual([]);
    expect(await found(user('[OpenClaw heartbeat poll]'), says(''))).toEqual([]);
  });
});

describe('broken by a change', () => {
  const refused = (error) => fails(error, { model: 'small/1' });

  test("is the first error after the session's model changed, and only the first", async () => {
    const changed = [GO, DONE, user('More'), refused('400 Invalid signature in thinking block')];
    expect(await found(changed)).toEqual([expect.stringContaining('changed from `acme/large/2` to `acme/small/1`')]);
    expect(await found(changed, user('Again'), refused('400 Invalid signature in thinking block'))).toEqual([]);
  });

  test('is not a rate limit', async () => {
    expect(await found(GO, DONE, user('More'), refused('429 Rate limit reached'))).toEqual([]);
  });

  test('is a refusal over empty call ids', async () => {
    const rows = [
      GO,
      asks([call('', 'read')]),
      answers('', 'ok'),
      fails('400 tool_use.id: String should match pattern'),
    ];
    expect(await found(rows)).toEqual([expect.stringContaining('1 tool call with an empty id')]);
  });
});

test('recorded text stands in a message on one line, without control characters', async () => {
  const [message] = await found(GO, uses('a\u001b[2J\nb', {}, `\u202e${'x'.repeat(9000)}`, { isError: true }), DONE);
  expect(message).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  expect(message.length).toBeLessThan(300);
});
