import { expect, test } from 'vitest';
import { OPENAI, random, redacted } from './secrets.ts';

const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;
const KEY_LINES = [pem('BEGIN'), `MII${random(61)}`, random(64), random(64, 1), `${random(6)}==`, pem('END')];
const grepped = (lines) => lines.map((line, n) => `keys/id_rsa:${n + 1}:${line}`).join('\n');
const S = random(24);

/** A text as it is, behind Tool Search, and quoted once more. Each stays valid JSON. */
const quoted = (text: string) => JSON.stringify({ content: [{ type: 'text', text }], n: 1 });
const spellings = (text: string) => [
  text,
  quoted(text),
  quoted(quoted(text)),
  quoted(`first line\n${text}\nlast line`),
];

async function expectHidden(text: string, secret: string) {
  const expected = spellings(text.replace('%', '[REDACTED:1]'));
  for (const [n, spelling] of spellings(text.replace('%', () => secret)).entries()) {
    expect(await redacted(spelling)).toBe(expected[n]);
  }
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
  ['a private key from grep', 'keys/id_rsa:1:%\ndone', grepped(KEY_LINES).slice('keys/id_rsa:1:'.length)],
  ['the start of one', 'keys/id_rsa:1:%\ndone', grepped(KEY_LINES.slice(0, 3)).slice('keys/id_rsa:1:'.length)],
  ['the end of one', '$ tail id_rsa\n%\ndone', KEY_LINES.slice(2).join('\n')],
  ['a private key in a diff', '+%\n context', KEY_LINES.join('\n+')],
  ['a private key on one line', 'KEY="%"', KEY_LINES.join('\\n')],
  ['a Google access token', 'use % now', `ya29.a0${random(60)}`],
  ['a Google refresh token', 'use % now', `1//0g${random(60)}`],
  ['an xAI key', 'use % now', `xai-${random(80)}`],
  ['a Hugging Face token', 'use % now', `hf_${random(34)}`],
  ['a SendGrid key', 'use % now', `SG.${random(22)}.${random(43)}`],
  ['a Discord token', 'use % now', `MT${random(24)}.G${random(5)}.${random(38)}`],
  ['a password with a slash in a URL', 'postgres://u:%@db', `a/${S}`],
  ['one that starts like a port', 'postgres://u:%@db/shop', `12/${S}`],
  ['one with both signs', 'amqp://u:%@mq.example.com/a@b', `a@b/${S}#?`],
  ['a UUID that is a key', 'API_KEY=%', '0b0e7c1e-52f1-4d0c-9d53-6f1f0c2a7b11'],
  ['a hash that is a key', '/v1?key=%&q=1', '3f786850e387550fdab836ed7e6dc881'],
  ['a weak password before a command', 'PGPASSWORD=% psql -h db', 'swordfish'],
  ['a phrase in a variable', 'DB_PASSWORD=%\nPORT=1', 'correct horse battery'],
  ['a phrase in YAML', 'password: % # mine', 'correct horse battery'],
  ['a YAML block', 'password: |\n  %\nport: 1', `${S}\n  more`],
  ['a password in a sentence', 'my password: % if you need it', 'hunter2'],
  ['a password in .netrc', 'machine a.example login sam password %', 'swordfish'],
])('%s is hidden, and the text around it stays', (_, text, secret) => expectHidden(text, secret));

test.each(['&', ';', ' ', ',', '#', '(', ')', '"', "'", '`', '\\\\', '=', '$', '!', '|', '<', '{', ': ', ' a b '])(
  'a value with %j in it is hidden whole',
  async (sign) => {
    await expectHidden('DB_PASSWORD=%\nPORT=1', `ab${sign}${S}`);
    await expectHidden('db:\n  password: %\n  port: 1', `ab${sign}${S}`);
  },
);

test.each([
  'AZURE_OPENAI_KEY=%',
  'SECRET_KEY_BASE=%',
  'BRAVE_API_KEY_2=%',
  'GITHUB_TOKEN_WORK=%',
  'PASS=%',
  'SMTP_PW=%',
  'GH_PAT=%',
  'app/.env:3:DB_PASS=%',
  'apiKeyProd: %',
  'password_confirmation=%&commit=1',
  'Server=db;Uid=sa;Pwd=%;Encrypt=true',
  '//registry.example.com/:_authToken=%',
  'spring.datasource.password=%',
  'os.environ["API_KEY"] = "%"',
  "os.getenv('API_KEY', '%')",
  "define('DB_PASSWORD', '%');",
  'api_key: str = "%"',
  'Client(api_key="%", retries=2)',
  'const token = `%`;',
  'token := "%"',
  "'password' => '%',",
  '{ password: %, user: sam }',
  '{"type":"api_key","key":"%"}',
  '{"type": "oauth", "refresh": "%", "expires": 1}',
  '{"access": "%"}',
  '{"auths":{"r.example.com":{"auth":"%"}}}',
  '{"name":"DB_PASSWORD","value":"%"}',
  '- name: DB_PASSWORD\n  value: %',
  '["login", "--token", "%"]',
  '<password>%</password>',
  '<add key="ApiKey" value="%" />',
  '**Password:** %',
  '| API_KEY | % |',
  'The API key is %.',
  'API key: %',
  'ENV API_KEY %',
  'requirepass %',
  'https://%@host/a.git',
  'https://%:x-oauth-basic@host/a.git',
  'redis://:%@cache:6379',
  'https://example.com/v1?key=%',
  'https://example.com/blob?sv=1&sig=%&se=2',
  'https://discord.com/api/webhooks/123456789012345678/%',
  'mysql -u root -p% shop',
  "mysqldump -p'%' shop",
  'sshpass -p % ssh -p 22 host',
  'docker login -u sam -p % r.example.com',
  'echo % | docker login --password-stdin',
  'docker run -e DB_PASSWORD=% -p 80:80 app',
  'docker run -e "DB_PASSWORD=%" app',
  'redis-cli -h cache -a % ping',
  'curl -u sam:% https://example.com',
  "curl -H 'X-Api-Key: %' https://example.com",
  'openssl rsa -passin pass:% -in a.pem',
  'openclaw config set gateway.auth.token %',
  'openclaw config set channels.discord.token "%" --json',
  'aws configure set aws_secret_access_key %',
  "CREATE USER sam IDENTIFIED BY '%';",
  'Authorization: %',
  'Proxy-Authorization: ApiKey %',
])('%j is hidden, whatever the value', async (text) => {
  const hex = Buffer.from(S).toString('hex');
  for (const secret of [S, random(16, 1), random(40, 2), S.toLowerCase(), hex]) await expectHidden(text, secret);
});

test.each([
  'The bearer of this letter needs a token of thanks.',
  'function login(password: string, token = next()) {}',
  'export API_KEY=$OTHER_KEY; PWD=/srv/app',
  'https://example.com:8080/a@b and risk-assessment-for-the-third-quarter',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b, max_tokens=4096',
  'sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08  key.txt',
  `"integrity": "sha512-${random(86)}=="`,
  'id=0b0e7c1e-52f1-4d0c-9d53-6f1f0c2a7b11 key=0b0e7c1e-52f1-4d0c-9d53-6f1f0c2a7b11',
  `{"toolCallId":"call_${S}","thinkingSignature":"${random(80)}"}`,
  '{"key":"agent:main:telegram:direct:123456789","sessionKey":"agent:main:main"}',
  `cacheKey: ${S}, publicKey: ${S}, keyId: ${S}`,
  '3f78685 Refresh the token before it expires\nAuthor: Sam <sam@example.com>',
  'src/auth/token.ts:12:import { sign } from "./secret.ts";',
  'PASSWORD_FILE=/run/secrets/db TOKEN_URL=https://example.com/token SSH_KEY=~/.ssh/id_ed25519',
  'GOOGLE_APPLICATION_CREDENTIALS=/etc/app/account.json',
  'TOKEN_LIMIT=4096\nMAX_TOKENS=100\nPRIMARY_KEY=id\nPASS=0',
  '--- PASS: TestLogin (0.00s)\nPASS test/auth/token.test.ts\n# pass 12',
  'Password: must be at least eight characters long',
  'Token: the smallest unit that a model reads.',
  'The key is patience, and the secret is practice. Keep your password safe.',
  'Set the token in your config, or pass --token <value>.',
  'const token = await getToken();\nconst apiKey = config.apiKey;\nself.password = password',
  'client = Client(api_key=api_key, token=os.environ["TOKEN"])',
  'TOKEN=$(cat token.txt)\npassword: {{ vault_db }}',
  'if (token === other) return { key: "Enter", secret: false };',
  '["token", "secret", "password"]',
  'credentials: {\n  region: north\n}',
  'ssh://git@example.com/a.git git@example.com:a/b.git http://localhost:3000/@vite/client',
  'mkdir -p out && ssh -p 2222 host && mysql -p shop && docker run -p 80:80 app',
  'pip install sk-learn-contrib-extras hf_transfer_download_helper',
  `if (text.startsWith('${pem('BEGIN')}')) return text.endsWith('${pem('END')}');`,
  'C:\\new\\token\\readme.txt',
])('%j holds no secret', async (text) => {
  for (const spelling of spellings(text)) expect(await redacted(spelling)).toBe(spelling);
});
