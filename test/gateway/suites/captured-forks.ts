import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { MODELS } from '../../../demo/harness/config.ts';
import { callGateway, newSessionKey } from '../../../demo/harness/turns.ts';
import { resultText } from '../../../src/model/message.ts';
import { CAPTURED, EXECUTE, REUSE_ALL, type Recording } from '../support/rig.ts';
import { REPORT } from '../support/script.ts';

const FORKABLE = 'query ($runId: ID!) { run(id: $runId) { checkpoints(first: 100) { nodes { id forkable } } } }';

export function capturedForks(rig) {
  let source: Recording;
  beforeAll(async () => {
    source = await rig.record('Write the #report');
  });
  const forkWith = (toolPolicyMap, more) => rig.fork(source.start, { ...CAPTURED, toolPolicyMap, ...more });

  test.each([
    ['parallel tools', 13, () => source],
    ['a Code Mode script', 7, () => rig.record('Run the #script', { model: MODELS.anthropicPrefixBound })],
    ['a fallback', 6, () => rig.record('Needs a #fallback', { sessionKey: newSessionKey('spare') })],
    ["a provider's error", 3, () => rig.record('Please #refuse')],
  ])(
    'a run with %s replays identically from each forkable checkpoint, with no request and no mark',
    async (_, count, record) => {
      const { run } = await record();
      const forkable = (await rig.client.graphql(FORKABLE, run)).run.checkpoints.nodes.filter((node) => node.forkable);
      expect(forkable).toHaveLength(count);
      for (const { id } of forkable) {
        const fork = await rig.fork({ runId: run.runId, checkpointId: id }, { ...CAPTURED, ...REUSE_ALL });
        expect(fork).toMatchObject({ run: { status: run.status, parentRunId: run.runId }, requests: [], marks: [] });
        expect(await rig.diffFromParent(fork.run)).toMatchObject({ identical: true });
      }
    },
  );

  test('re_execute leaves exactly one new mark, and a named policy beats "*"', async () => {
    const fork = await forkWith({ '*': 'reuse_result', save_report: 're_execute' });
    expect(fork.marks).toEqual([{ tool: 'save_report', args: REPORT }]);
    expect(fork.results.map(({ origin }) => origin)).toEqual(['REPLAYED', 'REPLAYED', 'LIVE']);
    expect(await rig.diffFromParent(fork.run)).toMatchObject({ identical: true });
  });

  test('from the middle of a parallel batch, only the unfinished call runs again', async () => {
    const toolPolicyMap = { execute_sql: 're_execute', save_report: 'reuse_result' };
    const fork = await rig.fork(source.results[0], { ...CAPTURED, toolPolicyMap });
    expect(fork.marks).toEqual([{ tool: 'execute_sql', args: { sql: 'select count(*)' } }]);
  });

  test('forbid_replay and mock_result leave no mark for tools behind Tool Search, though "*" would execute', async () => {
    const policies = { '*': 're_execute', execute_sql: 'mock_result', save_report: 'forbid_replay' };
    const fork = await forkWith(policies, { mockResults: { execute_sql: { rows: [] } } });
    expect(fork.marks).toEqual([]);
    expect(fork.results.map(({ origin }) => origin)).toEqual(['MOCKED', 'MOCKED', 'FORBIDDEN']);
    expect(resultText(fork.results[0].result)).toContain('rows');
    expect(fork.results[2].isError).toBe(true);
  });

  test("the shell tool runs again in the agent's own pipeline, unless it is forbidden", async () => {
    const { start } = await rig.record('Use the #shell');
    expect((await rig.fork(start, { ...CAPTURED, ...EXECUTE })).shellMarks).toEqual(['place=']);
    expect((await rig.fork(start, { ...CAPTURED, toolPolicyMap: { exec: 'forbid_replay' } })).shellMarks).toEqual([]);
  });

  test('with no token, a fork without effects starts and one that would execute does not', async () => {
    const post = (toolPolicyMap) => {
      const config = { sourceRunId: source.run.runId, sourceCheckpointId: source.start.checkpointId, toolPolicyMap };
      return fetch(`${rig.client.url}/fork`, { method: 'POST', body: JSON.stringify({ ...config, ...CAPTURED }) });
    };
    const marks = rig.gateway.marks();
    expect((await post({ execute_sql: 're_execute' })).status).toBe(401);
    const started = await post({ execute_sql: 'reuse_result', save_report: 'forbid_replay' });
    expect(started.status).toBe(201);
    const { runId } = await started.json();
    await rig.client.ended((run) => run.runId === runId);
    expect(rig.gateway.marks()).toEqual(marks);
  });

  test("a fork changes neither the user's session nor the source's files, and is the only new run", async () => {
    const { runId, sessionKey } = source.run;
    const folder = join(rig.gateway.storeDir, runId);
    const observe = async () => ({
      files: readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
      history: (await callGateway(rig.gateway, 'chat.history', { sessionKey })).messages,
      sessions: (await callGateway(rig.gateway, 'sessions.list', {})).sessions.map(({ key, updatedAt }) => [
        key,
        updatedAt,
      ]),
    });
    const [before, runsBefore] = [await observe(), await rig.client.runs()];

    const fork = await rig.fork(source.start, { ...EXECUTE, modelOverride: { mode: 'live' } });

    expect(fork.marks).toHaveLength(3);
    expect(before.history.length).toBeGreaterThan(3);
    expect(await observe()).toEqual(before);
    expect(await rig.client.runs()).toHaveLength(runsBefore.length + 1);
  });
}
