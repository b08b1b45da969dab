import { expect, test } from 'vitest';
import { exportRuns } from '../../src/export/export-runs.ts';
import { importer } from '../import/files.ts';
import { recordTurn } from '../support/turns.ts';
import { OPENAI, random, redacted } from './secrets.ts';

test('values under secret keys are hidden, there and wherever they are repeated', async () => {
  const args = { password: 'abc', pin_password: 1234, headers: { 'X-Api-Key': 'k-7731-zq' }, note: 'tried k-7731-zq' };
  expect(await redacted({ ...args, maxTokens: 5, credentials: { ftp: 'abc' } })).toEqual({
    password: '[REDACTED:1]',
    pin_password: '[REDACTED:2]',
    headers: { 'X-Api-Key': '[REDACTED:3]' },
    note: 'tried [REDACTED:3]',
    maxTokens: 5,
    credentials: { ftp: '[REDACTED:1]' },
  });
});

test.each([
  (secret) => ({ type: 'api_key', provider: 'acme', key: secret }),
  (secret) => ({ type: 'oauth', refresh: secret, expires: 1780300801000 }),
  (secret) => ({ env: { AZURE_OPENAI_KEY: secret, REGION: 'north' } }),
  (secret) => ({ env: [{ name: 'DB_PASSWORD', value: secret }] }),
  (secret) => ({ path: 'gateway.auth.token', value: secret }),
  (secret) => ({ argv: ['login', '--token', secret, '--quiet'] }),
  (secret) => ({ auth: { user: 'sam', pass: secret } }),
  (secret) => ({ key: secret }),
])('a secret is found by its place in %s', async (around) => {
  expect(await redacted(around(random(24)))).toEqual(around('[REDACTED:1]'));
});

test('fields that only sound like secrets stay', async () => {
  const fields = {
    key: 'Enter',
    sessionKey: 'agent:main:subagent:0b0e7c1e-52f1-4d0c-9d53-6f1f0c2a7b11',
    idempotencyKey: random(24),
    auth: { mode: 'token' },
    tokenUrl: 'https://example.com/oauth/token',
    tokensBefore: 150_000,
    pass: 12,
    pwd: '/srv/app',
  };
  expect(await redacted(fields)).toEqual(fields);
});

test('a secret has one number however it is escaped, and its repeats are found inside JSON text', async () => {
  const secret = `a"b\\${random(12)}`;
  const quoted = (text) => JSON.stringify({ text: JSON.stringify({ said: `I typed ${text} twice` }) });
  expect(await redacted([{ password: secret }, quoted(secret)])).toEqual([
    { password: '[REDACTED:1]' },
    quoted('[REDACTED:1]'),
  ]);
});

test('of secrets that start alike, the longest that fits is hidden', async () => {
  const passwords = ['shared-start', 'shared-start-and-more', 'shared-start-also'];
  const [, text] = await redacted([{ passwords }, 'shared-start-and-more shared-start-and-less shared-star']);
  expect(text).toBe('[REDACTED:2] [REDACTED:1]-and-less shared-star');
});

test("ids, signatures, images and a tool's schema are left alone", async () => {
  const looksSecret = `sk-${random(40)}`;
  const content = [
    { type: 'thinking', thinking: 'hm', thinkingSignature: looksSecret },
    { type: 'image', data: `/AKIA${random(16).toUpperCase()}/` },
    { type: 'toolCall', id: looksSecret, name: 'login', arguments: {} },
  ];
  const kept = [
    { role: 'assistant', responseId: looksSecret, content },
    { properties: { password: { type: 'string' } } },
  ];
  expect(await redacted(kept)).toEqual(kept);
  expect(await redacted({ id: looksSecret })).toEqual({ id: '[REDACTED:1]' });
});

test('a secret is found at any place in a long text', async () => {
  const secrets = Array.from({ length: 300 }, (_, n) => `npm_${random(33)}${100 + n}`);
  expect(await redacted(secrets.join(' word'.repeat(200).concat(' ')))).not.toMatch(/npm_/);
});

test('an export hides secrets everywhere, counts them, and marks the calls that can no longer run', async () => {
  const [here, there] = [await importer(), await importer()];
  const calls = [
    { tool: 'login', args: { password: 'tr0ub4dor&3' }, result: 'welcome, tr0ub4dor&3' },
    { tool: 'read', args: { path: 'a' } },
  ];
  const steps = [{ calls }, { error: `401 for ${OPENAI}` }];
  recordTurn(here.hooks, {
    runId: 'root',
    prompt: `${'word '.repeat(28)}${OPENAI}`,
    systemPrompt: `Key: ${OPENAI}`,
    steps,
  });
  const config = { sourceRunId: 'root', sourceCheckpointId: 'x', mockResults: { vault: { secret: 'only-in-config' } } };
  await here.store.saveRun({
    runId: 'f',
    mode: 'fork',
    status: 'failed',
    startedAt: Date.now(),
    parentRunId: 'root',
    fork: { config },
  });
  const text = async (redact) =>
    (await Array.fromAsync(await exportRuns(here.store, { runId: 'root', tree: true, redact }))).join('');
  const [plain, safe] = [await text(false), await text(true)];
  for (const secret of [OPENAI.slice(0, 14), 'tr0ub4dor', 'only-in-config']) {
    expect([plain.includes(secret), safe.includes(secret)]).toEqual([true, false]);
  }
  expect(safe.endsWith('{"type":"end","runs":2,"redacted":3}\n')).toBe(true);

  const [{ run, steps: copied }] = await there.loadRuns(safe);
  const started = copied.filter((step) => step.boundary === 'before_tool_call');
  expect(started.map(({ args, lossy }) => [args, lossy])).toEqual([
    [copied[2].output.content[0].arguments, ['args']],
    [{ path: 'a' }, undefined],
  ]);
  expect(run.error).toBe('401 for [REDACTED:1]');
  expect(run.notices).toContain('Tool arguments were redacted in the file. Those calls are never executed.');
});
