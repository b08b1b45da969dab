import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { CAPTURED, EXECUTE, forkBench, REUSE } from '../support/forks.ts';
import { eventually, startService } from '../support/service.ts';
import { rawRequest } from '../support/transports.ts';
import { recordTurn } from '../support/turns.ts';

describe('the REST routes', () => {
  it('answer /health with exactly its status', async () => {
    expect(await (await fetch(`${(await startService()).url}/health`)).text()).toBe('{"status":"ok"}');
  });

  it('answer a client that offers an upgrade to HTTP/2', async () => {
    const headers = { connection: 'Upgrade', upgrade: 'h2c' };
    expect((await rawRequest(`${(await startService()).url}/health`, { headers })).statusCode).toBe(200);
  });

  it('list runs newest first, by status and up to a limit', async () => {
    const { hooks, call } = await startService({ maxRuns: 2 });
    for (let n = 0; n < 205; n += 1)
      recordTurn(hooks, { runId: `r${n}`, at: n, steps: [n % 100 ? { text: 'ok' } : { error: 'boom' }] });
    const ids = async (query) => (await call(`/runs${query}`)).body.runs.map((run) => run.runId);

    expect(await ids('?status=&limit=')).toEqual(Array.from({ length: 205 }, (_, n) => `r${204 - n}`));
    expect(await ids('?status=failed&limit=2')).toEqual(['r200', 'r100']);
  });

  it('give a run, its checkpoints, a fork with no token, and their diff', async () => {
    const { hooks, call, post, ended } = await startService();
    const runId = '../a b/查';
    const steps = [{ calls: [{ tool: 'execute_sql' }] }, { calls: [{ tool: 'save_report' }] }, { text: 'Saved.' }];
    recordTurn(hooks, { runId, steps });
    const path = `/runs/${encodeURIComponent(runId)}`;
    expect((await call(path)).body).toMatchObject({ runId, status: 'completed', startedAt: expect.any(Number) });
    const { checkpoints } = (await call(`${path}/checkpoints`)).body;
    expect(checkpoints[4]).toMatchObject({
      boundary: 'after_tool_call',
      args: {},
      result: { content: [{ text: 'ok' }] },
    });

    const toolPolicyMap = { execute_sql: 'reuse_result', save_report: 'forbid_replay' };
    const fork = await post('/fork', {
      sourceRunId: runId,
      sourceCheckpointId: checkpoints[1].checkpointId,
      ...CAPTURED,
      toolPolicyMap,
    });
    expect(fork).toMatchObject({ status: 201, body: { mode: 'fork', parentRunId: runId, status: 'running' } });
    await ended(fork.body.runId);
    expect((await call(`${path}/diff/${fork.body.runId}`)).body).toMatchObject({
      toolCallCount: { changed: false, a: 2, b: 2 },
      toolCallDiffs: [{ toolName: 'save_report', resultChanged: true }],
    });
  });

  it('import JSONL under any content type', async () => {
    const { post } = await startService();
    const rows = [
      ['user', 'Hi'],
      ['assistant', 'Hello'],
    ].map(([role, text]) => JSON.stringify({ type: 'message', message: { role, content: [{ type: 'text', text }] } }));
    const { status, body } = await post('/import', rows.join('\n'), {
      'content-type': 'application/x-www-form-urlencoded',
    });
    expect([status, body]).toEqual([200, { imported: 1, runIds: [expect.stringMatching(/^import-/)], warnings: [] }]);
    expect((await post('/import', 'a,b\n1,2')).body.error.code).toBe('UNRECOGNIZED_FORMAT');
  });
});

describe('bad input', () => {
  it.each([
    ['/runs?limit=0', 400, 'limit'],
    ['/runs?limit=1.5', 400, 'limit'],
    ['/runs?limit=ten', 400, 'limit'],
    ['/runs?status=done', 400, 'status'],
    ['/runs/nope', 404, 'id'],
    ['/runs/..%2F.store/checkpoints', 404, 'id'],
    ['/runs/%00', 404, 'id'],
    ['/runs/%E0%A4', 400, 'id'],
    ['/runs/source/diff/nope', 404, 'id2'],
  ])('GET %s gets a %i that names %s', async (path, status, field) => {
    expect(await (await forkBench()).call(path)).toMatchObject({
      status,
      body: { error: { field, message: expect.stringContaining(field) } },
    });
  });

  it.each([
    [{ sourceRunId: 'nope' }, 404, 'sourceRunId'],
    [{ sourceCheckpointId: 'ckp-nope' }, 404, 'sourceCheckpointId'],
    [{ sourceRunId: 'other' }, 400, 'sourceCheckpointId'],
    [{ toolPolicyMap: { a: 'skip' } }, 400, 'toolPolicyMap.a'],
    [{ toolPolicyMap: { a: 'mock_result' } }, 400, 'mockResults.a'],
    [{ toolPolicyMap: { '*': 're_execute' }, mockResults: { a: 1 } }, 400, 'toolPolicyMap.a'],
    [{ toolPolicies: {} }, 400, 'toolPolicies'],
    [{ modelOverride: { mode: 'fast' } }, 400, 'modelOverride.mode'],
    [{ modelOverride: { mode: 'live', ref: 'no/such' } }, 422, 'modelOverride.ref'],
  ])('a fork with %j gets a %i that names %s, and creates nothing', async (config, status, field) => {
    const bench = await forkBench();
    recordTurn(bench.hooks, { runId: 'other' });
    expect(await bench.start(1, { ...CAPTURED, ...REUSE, ...config })).toMatchObject({
      status,
      body: { error: { field, message: expect.stringContaining(field) } },
    });
    expect(readdirSync(bench.storeDir).filter((name) => !name.startsWith('.'))).toEqual(['other', 'source']);
  });

  it('refuses the end of a run as a fork point, unless a user message is added', async () => {
    expect(await (await forkBench()).start(-1, REUSE)).toMatchObject({
      status: 422,
      body: { error: { code: 'NOT_FORKABLE' } },
    });
  });

  it('refuses a list of too many edits', async () => {
    const edits = { messages: Array(501).fill({ index: 0, text: 'x' }) };
    expect(await (await forkBench()).start(1, { edits })).toMatchObject({
      status: 413,
      body: { error: { field: 'edits.messages' } },
    });
  });

  it('refuses broken JSON, deep JSON, an unknown route and a wrong method', async () => {
    const { post, call, url } = await startService();
    expect((await post('/fork', '{"a":')).body.error).toMatchObject({ code: 'INVALID_INPUT', field: 'body' });
    expect((await post('/fork', `${'['.repeat(50_000)}${']'.repeat(50_000)}`)).status).toBe(413);
    expect([(await call('/nope')).status, (await call('/fork')).status]).toEqual([404, 405]);
    expect((await rawRequest(`${url}/assets/..%2f..%2fpackage.json`)).statusCode).toBe(404);
  });

  it('refuses a fork that needs a gateway where there is none', async () => {
    const bench = await forkBench({ host: {} });
    for (const config of [REUSE, { ...CAPTURED, ...EXECUTE }]) {
      expect(await bench.start(1, config)).toMatchObject({
        status: 422,
        body: { error: { message: expect.stringContaining('needs an OpenClaw gateway') } },
      });
    }
  });
});

describe('a port in use', () => {
  it('is logged with its remedy while recording goes on, and is taken once it is free', async () => {
    const first = await startService();
    const { port } = first.plugin._server;
    const { hooks, store, logger, plugin } = await startService({ port });
    recordTurn(hooks, { runId: 'r1' });

    expect(logger.lines.join('\n')).toMatch(/is in use\. Recording goes on.*config\.port/);
    expect((await store.getRun('r1')).status).toBe('completed');
    await first.plugin.close();
    await eventually(() => expect(plugin._server.port).toBe(port));
  });
});
