import { describe, expect, test } from 'vitest';
import { CONTROLS, HOSTILE, scratchFile, setUp } from '../cli/support.ts';
import { fixture } from '../import/files.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

const SAID = [{ text: 'Yes.' }];

async function withSessions() {
  const service = await setUp({ empty: true });
  const turns = [
    { runId: 'first', sessionKey: 'agent:main:chat', prompt: 'Count the crates' },
    {
      runId: 'child',
      sessionKey: 'agent:main:subagent:1',
      prompt: 'Count aisle 1',
      spawnedByRunId: 'first',
      background: true,
    },
    {
      runId: 'grandchild',
      sessionKey: 'agent:main:subagent:2',
      prompt: 'Count shelf 1',
      spawnedByRunId: 'child',
      background: true,
    },
    { runId: 'second', sessionKey: 'agent:main:chat', prompt: 'Order ten more' },
  ];
  for (const [n, turn] of turns.entries()) await service.record({ at: 1000 * (n + 1), steps: SAID, ...turn });
  return service;
}

describe('a session', () => {
  test('is a node with its turns in order, linked from each of them', async () => {
    const { graphql } = await withSessions();
    const { run } = await graphql('{ run(id: "second") { session { id } } }');
    const query =
      'query ($id: ID!) { node(id: $id) { ... on Session { key usage { cacheRead } turns { nodes { id contextTokens } } } } }';
    expect((await graphql(query, run.session)).node).toEqual({
      key: 'agent:main:chat',
      usage: { cacheRead: 10 },
      turns: { nodes: ['first', 'second'].map((id) => ({ id, contextTokens: 105 })) },
    });
    expect((await graphql(query, { id: 'session:live:nobody' })).node).toBeNull();
  });

  test('is listed once, the one with the newest turn first', async () => {
    const { ocdt } = await withSessions();
    expect((await ocdt('sessions', '--json')).json().map(({ key, turns }) => [key, turns.totalCount])).toEqual([
      ['agent:main:chat', 2],
      ['agent:main:subagent:2', 1],
      ['agent:main:subagent:1', 1],
    ]);
  });

  test.each(['agent:main:chat', 'last', 'fir'])(
    'is shown with its sub-agents nested, when named as %s',
    async (name) => {
      const { ocdt } = await withSessions();
      const { stdout } = await ocdt('sessions', name);
      expect(stdout).toMatch(/^first .*Count the crates\n↳ child .*\n {2}↳ grandchi.*\nsecond .*Order ten more$/m);
    },
  );

  test('that does not exist is named in the error', async () => {
    const { ocdt } = await withSessions();
    expect(await ocdt('sessions', 'nobody')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"nobody" is neither'),
    });
  });

  test('from a file with no key shows its compaction, and cache reads apart from writes', async () => {
    const { ocdt } = await setUp({ empty: true });
    for (const name of ['compaction.jsonl', 'cache-rewritten.jsonl'])
      await ocdt('import', scratchFile(name, fixture(name)));
    expect((await ocdt('sessions', 'compaction')).stdout).toMatch(/\[compacted mid-turn at 150,000\] Tidy the shelf/);
    expect((await ocdt('sessions', 'cache-rewritten')).stdout).toContain('50,000 read, 100,000 written');
  });

  test('keeps its key and its prompts as text in a terminal', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    await record({ runId: 'r', sessionKey: HOSTILE, prompt: HOSTILE, systemPrompt: `## ${HOSTILE}` });
    for (const argv of [['sessions'], ['sessions', 'r'], ['context', 'r', '--full']]) {
      const { stdout } = await ocdt(...argv);
      expect(stdout).toContain('evil');
      expect(stdout).not.toMatch(CONTROLS);
    }
  });
});

describe('what fills the context', () => {
  const promptWith = (memory, sessionId) =>
    [
      'You are an analyst.',
      '## Tooling\nCall them exactly.\n- read_notes: Read notes\n- tool_search\n### Deferred\n- execute_sql: Query',
      `## /home/ana/workspace/MEMORY.md\n# Memory\n## Crates\n${memory}`,
      `## Runtime\nRuntime: agent=main | sessionId=${sessionId}`,
    ].join('\n');

  async function twoTurns() {
    const service = await setUp({ empty: true });
    const lookup = {
      calls: [{ tool: 'execute_sql', via: 'tool_search', result: 'row '.repeat(500) }, { tool: 'read_notes' }],
    };
    const history = [userMessage('Report the revenue'), assistantMessage(SAID[0])];
    await service.record({ runId: 'one', systemPrompt: promptWith('Ten.', 'a'), steps: SAID });
    await service.record({ runId: 'two', systemPrompt: promptWith('Nine', 'b'), steps: [lookup, ...SAID], history });
    return service;
  }

  test('is the sections of the prompt, the tools that were sent and the history, with what changed', async () => {
    const { ocdt } = await twoTurns();
    const { size, parts, largestResults } = (await ocdt('context', '--json')).json();
    const labels = (kind) => parts.filter((part) => part.kind === kind).map(({ label }) => label);

    expect(labels('SYSTEM_PROMPT').toSorted()).toEqual(['MEMORY.md', 'Opening', 'Runtime', 'Tooling']);
    expect(labels('TOOLS')).toEqual(['read_notes']);
    expect(parts[0]).toMatchObject({ label: 'Tool results', size: 2002, sizeBefore: 0, share: 2002 / size });
    expect(parts.filter(({ kind, changed }) => changed && kind !== 'HISTORY').map(({ label }) => label)).toEqual([
      'MEMORY.md',
    ]);
    expect(largestResults.map(({ toolName, size }) => [toolName, size])).toEqual([
      ['execute_sql', 2000],
      ['read_notes', 2],
    ]);
  });

  test('is printed with shares, and claims no change in a first turn', async () => {
    const { ocdt } = await twoTurns();
    expect((await ocdt('context', 'two')).stdout).toMatch(/\d\.\d% +\d+ +changed +MEMORY\.md/);
    expect((await ocdt('context', 'one')).stdout).not.toContain('SINCE LAST TURN');
  });
});
