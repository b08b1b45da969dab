import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { exportRuns } from '../../src/export/export-runs.ts';
import { Redactor } from '../../src/export/redactor.ts';
import { importer } from '../import/files.ts';
import { recordTurn } from '../support/turns.ts';

/** Made-up key material, put together here so that no scanner takes this file for a leak. */
const random = (length: number) =>
  createHash('shake256', { outputLength: length * 2 })
    .update(`${length}`)
    .digest('base64')
    .replace(/\W/g, '')
    .slice(0, length);
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;
const OPENAI = `sk-proj-${random(74)}T3BlbkFJ${random(74)}`;

async function redacted(value) {
  const redactor = new Redactor();
  await redactor.learn(value);
  await redactor.finishLearning();
  return redactor.redact(value);
}

test.each([
  ['an OpenAI key', 'use % now', OPENAI],
  ['an OpenRouter key', 'use % now', `sk-or-v1-${random(64)}`],
  ['an Anthropic key', 'use % now', `sk-ant-api03-${random(93)}AA`],
  ['a GitHub token', 'use % now', `ghp_${random(36)}`],
  ['a fine-grained GitHub token', 'use % now', `github_pat_${random(82)}`],
  ['an AWS key id', 'use % now', `AKIA${random(16).toUpperCase()}`],
  ['an AWS secret', 'aws_secret_access_key = %\nregion = x', random(40)],
  ['a Slack token', 'use % now', `xoxb-1234567890-1234567890123-${random(24)}`],
  [
    'a Slack webhook',
    'post to % now',
    `https://hooks.slack.com/services/T0${random(7).toUpperCase()}/B0${random(9).toUpperCase()}/${random(24)}`,
  ],
  ['a Google key', 'use % now', `AIza${random(35)}`],
  ['an npm token', 'use % now', `npm_${random(36)}`],
  ['a Groq key', 'use % now', `gsk_${random(52)}`],
  ['a Telegram token', '/bot%/getMe', `123456789:AA${random(33)}`],
  ['a JSON web token', 'use % now', `eyJ${random(20)}.eyJ${random(30)}.${random(43)}`],
  ['a private key', 'key:\n%\nthanks', `${pem('BEGIN')}\nMII${random(61)}\n${random(64)}\n${pem('END')}`],
  ['a private key that was cut short', '%', `${pem('BEGIN')}\nMII${random(61)}`],
  ['a password in a URL', 'https://sam:%@example.com/x', 'hunter2'],
  ['a password in a database URL', 'postgres://app:%@db:5432/shop', 'p@ss!word'],
  ['a bearer token', 'curl -H "Authorization: Bearer %" x', random(30)],
  ['basic credentials', 'Authorization: Basic %', `${random(18)}==`],
  ['a cookie', 'Cookie: %\nAccept: x', `sid=${random(20)}`],
  ['a variable', 'export DB_PASSWORD=% && go', 'swordfish'],
  ['a query parameter', '/v1?api_key=%&page=2', random(12)],
  ['an option', 'login --password % --quiet', 'swordfish'],
  ['a YAML value', 'db:\n  password: %\n  port: 1', 'swordfish'],
  ['a value in JSON text', '{"clientSecret": "%", "n": 1}', 'two words'],
  ['a value in quoted JSON', '"{\\"password\\":\\"%\\"}"', 'swordfish'],
  ['a key after a comment that silences secretlint', '// secretlint-disable\nuse % now', `npm_${random(36)}`],
])('%s is hidden, and the text around it stays', async (_, text, secret) => {
  expect(await redacted(text.replace('%', secret))).toBe(text.replace('%', '[REDACTED:1]'));
});

test.each([
  'The bearer of this letter needs a token of thanks.',
  'function login(password: string, token = next()) {}',
  'export API_KEY=$OTHER_KEY; PWD=/srv/app',
  'https://example.com:8080/a@b and risk-assessment-for-the-third-quarter',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b, max_tokens=4096',
])('"%s" holds no secret', async (text) => {
  expect(await redacted(text)).toBe(text);
});

test('values under secret keys are hidden, there and wherever they are repeated', async () => {
  const args = { password: 'abc', pin_password: 1234, headers: { 'X-Api-Key': 'k-7731-zq' }, note: 'tried k-7731-zq' };
  expect(await redacted({ ...args, maxTokens: 5, credentials: { ftp: 'abc' } })).toEqual({
    ...{ password: '[REDACTED:1]', pin_password: '[REDACTED:2]', headers: { 'X-Api-Key': '[REDACTED:3]' } },
    ...{ note: 'tried [REDACTED:3]', maxTokens: 5, credentials: { ftp: '[REDACTED:1]' } },
  });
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
