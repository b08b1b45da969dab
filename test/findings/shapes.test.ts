import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratchFile, setUp } from '../cli/support.ts';
import { eventually } from '../support/service.ts';
import { findingsOfFile } from './support.ts';

// Made-up sessions, in shapes that real ones have.
const file = (name) => readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url));
const findingsIn = async (name) => (await findingsOfFile(file(name))).flat();

test.each(['passed-over-owns-up', 'passed-over-harmless-ls', 'passed-over-powershell', 'broken-blames-pairing'])(
  '%s has no finding',
  async (name) => {
    expect(await findingsIn(name)).toEqual([]);
  },
);

test.each([
  ['cache-after-compaction', ['context_lost'], 'compacted'],
  ['missed-promise', ['promised_without_call', 'promised_without_call'], 'opening the file now'],
  ['missed-claim', ['claimed_without_call'], 'Second crate ordered'],
  ['missed-failed-send', ['failure_passed_over'], '`sessions_send` failed ("No session found'],
  ['missed-same-error', ['repeated_error'], 'sessionId is required'],
  ['missed-silent-reply', ['no_whole_answer'], 'chose to send nothing'],
  ['missed-fallback', ['model_fallback', 'model_fallback'], '401 the key was revoked'],
])('%s has %j', async (name, kinds, words) => {
  const findings = await findingsIn(name);
  expect(findings.map(({ kind }) => kind)).toEqual(kinds);
  expect(findings[0].message).toContain(words);
  expect(new Set(findings.map(({ cause }) => cause)).size).toBe(1);
});

test('three failures that one reply passes over are one finding with three steps', async () => {
  expect(await findingsIn('passed-over-three-for-one')).toMatchObject([
    { kind: 'failure_passed_over', steps: [4, 8, 12] },
  ]);
});

test('each idle heartbeat says what it cost', async () => {
  const spent = String(file('missed-idle-heartbeats'))
    .split('\n')
    .filter((line) => line.includes('HEARTBEAT_OK'))
    .map((line) => JSON.parse(line).message.usage.totalTokens);
  const idle = (await findingsIn('missed-idle-heartbeats')).filter(({ kind }) => kind === 'idle_heartbeat');
  expect(idle.map(({ wasted }) => wasted.tokens)).toEqual(spent);
  expect(spent).toHaveLength(12);
});

describe('a session', () => {
  async function imported(name, fields) {
    const service = await setUp({ empty: true });
    await service.ocdt('import', scratchFile(`${name}.jsonl`, file(name)));
    const { sessions } = await service.graphql(`{ sessions(first: 1) { nodes { turns { nodes { id ${fields} } } } } }`);
    return { ...service, turns: sessions.nodes[0].turns.nodes };
  }

  test('shows the peak of a turn that was compacted, and the compaction within it', async () => {
    const { turns, ocdt } = await imported('compacted-in-a-turn', 'peakContextTokens compactions { withinTurn }');
    expect(turns[7]).toMatchObject({ peakContextTokens: 150_000, compactions: [{ withinTurn: true }] });
    expect(turns[4].compactions).toEqual([{ withinTurn: false }]);
    expect((await ocdt('sessions', turns[0].id)).stdout).toMatch(/150,000 .*\[compacted mid-turn at 152,000\]/);
  });

  test('marks a branch, and takes no compaction for one', async () => {
    const { turns, ocdt } = await imported('branch', 'promptPreview branchedFrom { promptPreview }');
    expect(turns.map(({ promptPreview, branchedFrom }) => [promptPreview, branchedFrom?.promptPreview])).toEqual([
      ['Pick a colour', undefined],
      ['Why red?', undefined],
      ['Why not blue?', 'Why red?'],
    ]);
    expect((await ocdt('sessions', turns[0].id)).stdout).toMatch(/\[branch of \S+\] Why not blue/);
    const compacted = await imported('compacted-in-a-turn', 'branchedFrom { id }');
    expect(compacted.turns.filter(({ branchedFrom }) => branchedFrom)).toEqual([]);
  });

  test('counts a command that exited with an error as failed, as the filter does', async () => {
    const { turns, graphql } = await imported('exit-codes', 'failedToolCallCount toolCalls { nodes { failed } }');
    const { runs } = await graphql('{ runs(filter: { anyToolFailed: true }) { nodes { id } } }');
    const failing = turns.filter(({ failedToolCallCount }) => failedToolCallCount > 0);
    expect(failing.map(({ id }) => id).sort()).toEqual(runs.nodes.map(({ id }) => id).sort());
    expect(failing.length).toBeGreaterThan(0);
    for (const { failedToolCallCount, toolCalls } of turns) {
      expect(toolCalls.nodes.filter(({ failed }) => failed)).toHaveLength(failedToolCallCount);
    }
  });

  test("keeps each run's causes in its record", async () => {
    const { turns, store } = await imported('heartbeat-loop', '');
    await eventually(async () => {
      const runs = await Promise.all(turns.map(({ id }) => store.getRun(id)));
      expect(runs.flatMap(({ causes = [] }) => causes)).toContainEqual(
        expect.objectContaining({ kind: 'loop', title: expect.stringContaining('loop of') }),
      );
    });
  });
});
