import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { proofOf } from '../../src/client/local/token.ts';
import { ROUTES } from '../../src/http/routes.ts';
import { resolveSettings } from '../../src/settings.ts';
import { CAPTURED, forkBench, REUSE } from '../support/forks.ts';
import { eventually, startService } from '../support/service.ts';
import { rawRequest, TRANSPORTS } from '../support/transports.ts';
import { recordTurn } from '../support/turns.ts';

const FOREIGN = [
  { host: 'evil.example' },
  { host: 'localhost:1' },
  { origin: 'http://evil.example' },
  { origin: 'null' },
  { origin: 'http://localhost:1' },
];
const READ = { query: '{ runs { totalCount } }' };

const outcomeOf = (stream) =>
  eventually(() => {
    expect(stream.refusal ?? stream.results[0]).toBeDefined();
    return stream.refusal ?? stream.results[0].data;
  });

describe.each(TRANSPORTS)('access over %s', (name, send) => {
  const unauthorized = name === 'WebSocket' ? 4403 : 401;

  it('refuses a foreign Host or Origin, with the token too, unless the config names it', async () => {
    const { url, token } = await startService({
      allowedHosts: ['tunnel:9000'],
      allowedOrigins: ['http://localhost:5173'],
    });
    for (const headers of FOREIGN) expect(await outcomeOf(await send(url, READ, { headers, token }))).toBe(403);
    for (const headers of [
      { origin: url },
      { host: 'tunnel:9000', origin: 'http://tunnel:9000' },
      { origin: 'http://localhost:5173' },
    ]) {
      expect(await outcomeOf(await send(url, READ, { headers, token }))).toEqual({ runs: { totalCount: 0 } });
    }
  });

  it.each(['effects', 'none'])('needs the token through a proxy or a tunnel, under auth "%s"', async (auth) => {
    const { url, token } = await startService({ auth, allowedHosts: ['tunnel:9000'] });
    for (const headers of [{ host: 'tunnel:9000' }, { 'x-forwarded-for': '192.0.2.1' }, { forwarded: 'for=_a' }]) {
      expect(await outcomeOf(await send(url, READ, { headers }))).toBe(unauthorized);
      expect(await outcomeOf(await send(url, READ, { headers, token }))).toEqual({ runs: { totalCount: 0 } });
    }
  });

  it('needs the token for real effects and for other mutations', async () => {
    const { url, token, store, executed, requests } = await forkBench();
    const { checkpointId } = (await store.getCheckpoints('source'))[9];
    const codeOf = async (mutation, options) => {
      const data = await outcomeOf(
        await send(url, { query: `mutation { m: ${mutation} { userErrors { code } } }` }, options),
      );
      return data.m.userErrors[0]?.code;
    };
    const fork = (rest) => `forkRun(input: { checkpointId: "${checkpointId}", ${rest} })`;
    const guarded = [
      ...[
        'model: { mode: LIVE }',
        'model: { mode: CAPTURED }, toolPolicies: [{ tool: "*", policy: RE_EXECUTE }]',
        'model: { mode: CAPTURED }, edits: { systemPrompt: { source: CURRENT } }',
      ].map(fork),
      ...['cancelFork', 'pinRun', 'deleteRun'].map((mutation) => `${mutation}(input: { runId: "source" })`),
      'pruneRuns(input: { maxAgeDays: 0 })',
      'scrubSnapshots(input: {})',
    ];
    for (const mutation of guarded) expect(await codeOf(mutation, {}), mutation).toBe('UNAUTHORIZED');
    expect([executed, requests, (await store.listRuns()).length]).toEqual([[], [], 1]);
    expect(await codeOf(fork('model: { mode: CAPTURED }'), {})).toBeUndefined();
    expect(await codeOf(guarded[1], { token })).toBeUndefined();
    await eventually(() => expect(executed).toHaveLength(1));
  });

  it('needs the token to read under auth "all", and refuses a wrong one under any', async () => {
    const { url, token } = await startService({ auth: 'all' });
    expect(await outcomeOf(await send(url, READ))).toBe(unauthorized);
    expect(await outcomeOf(await send(url, READ, { token }))).toEqual({ runs: { totalCount: 0 } });
    expect(await outcomeOf(await send((await startService()).url, READ, { token }))).toBe(unauthorized);
  });

  it('needs no token under auth "none"', async () => {
    expect(
      await outcomeOf(await send((await startService({ auth: 'none' })).url, { query: '{ authorized }' })),
    ).toEqual({ authorized: true });
  });
});

describe('access over REST', () => {
  it('refuses a foreign Host or Origin on every route', async () => {
    const { url } = await startService();
    for (const { method, path } of [...ROUTES, { method: 'GET', path: '/' }, { method: 'OPTIONS', path: '/fork' }]) {
      for (const headers of FOREIGN)
        expect((await rawRequest(url + path, { method, headers })).statusCode, path).toBe(403);
    }
  });

  it('guards all but /health and signing in under auth "all"', async () => {
    const { url } = await startService({ auth: 'all' });
    const open = [];
    for (const { method, path } of ROUTES)
      if ((await rawRequest(url + path, { method })).statusCode !== 401) open.push(path);
    expect(open).toEqual(['/health', '/auth/sessions', '/auth/proof']);
  });

  it('answers a fork with effects with a 401 that names the tools and both ways out', async () => {
    const { post, store, executed } = await forkBench();
    const source = {
      sourceRunId: 'source',
      sourceCheckpointId: (await store.getCheckpoints('source'))[1].checkpointId,
    };
    const { status, body } = await post('/fork', {
      ...source,
      ...CAPTURED,
      toolPolicyMap: { '*': 're_execute', read_notes: 'reuse_result' },
    });
    expect([status, body.error.message]).toEqual([
      401,
      expect.stringMatching(/really run execute_sql, save_report\..*Bearer.*reuse_result/),
    ]);

    const edits = { toolArgs: [{ toolCallId: 's0c0', args: { query: 'drop table orders' } }] };
    const sourceCheckpointId = (await store.getCheckpoints('source'))[2].checkpointId;
    expect(
      (await post('/fork', { ...source, sourceCheckpointId, ...CAPTURED, ...REUSE, onMiss: 'execute', edits })).status,
    ).toBe(401);
    expect(executed).toEqual([]);
  });

  it('trades a ticket for the token once', async () => {
    const { post, signed, token } = await startService();
    expect((await post('/auth/tickets', '')).status).toBe(401);
    const ticket = (await post('/auth/tickets', '', signed)).body;
    expect((await post('/auth/sessions', ticket)).body).toEqual({ token });
    expect((await post('/auth/sessions', ticket)).status).toBe(401);
  });

  it('proves that it holds the token, for its own address only', async () => {
    const { call, url, token } = await startService();
    const nonce = 'n'.repeat(16);
    const { proof } = (await call(`/auth/proof?nonce=${nonce}`)).body;
    expect([
      proof === proofOf(token, new URL(url).host, nonce),
      proof === proofOf(token, '127.0.0.1:1', nonce),
    ]).toEqual([true, false]);
  });
});

describe('the config', () => {
  it('binds to loopback, and keeps one owner-only token across restarts', async () => {
    const first = await startService();
    expect(first.plugin._server.address().address).toBe('127.0.0.1');
    expect(statSync(join(first.storeDir, '.token')).mode & 0o777).toBe(0o600);
    await first.plugin.close();
    expect((await startService({ storeDir: first.storeDir })).token).toBe(first.token);
  });

  it('forces auth "all" on any other address', () => {
    expect(['0.0.0.0', '::', 'localhost'].map((host) => resolveSettings({ host, auth: 'none' }).auth)).toEqual([
      'all',
      'all',
      'none',
    ]);
  });

  it('excludes agents and sessions from recording', async () => {
    const { hooks, store } = await startService({ excludeAgents: ['doctor'], excludeSessions: ['agent:*:private.*'] });
    recordTurn(hooks, { runId: 'a', agentId: 'doctor' });
    recordTurn(hooks, { runId: 'b', sessionKey: 'agent:main:private.1' });
    hooks.llmInput({ runId: 'b', agentId: 'main', prompt: 'secret' });
    recordTurn(hooks, { runId: 'c', sessionKey: 'agent:main:privateX1' });
    expect((await store.listRuns()).map((run) => run.runId)).toEqual(['c']);
  });
});
