import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { suiteWith } from '../../cli/checking/add-case.ts';
import { cli, setUp } from '../cli/support.ts';
import { earlierTurn } from '../experiments/support.ts';
import { call, gateway } from './support.ts';

vi.setConfig({ testTimeout: 120_000 });

const PHONE = '15555550123';
const KEY = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const FILES = {
  'AGENTS.md': 'Be brief.',
  'USER.md': 'Has asthma.',
  'MEMORY.md': 'Owes Bob money.\n## /notes/old.md\nThe locker is number 4711.\nIs getting divorced.',
  'memory/trip.md': 'The train leaves early.',
  'memory/therapy/monday.md': 'Cried.',
  'invoices/march.txt': 'Invoice total',
  'notes.txt': `token ${KEY}`,
};

async function assistant() {
  const steps = [call('read', { path: 'memory/trip.md' }), call('mail__search', { query: 'train' })];
  const laptop = await gateway(FILES, ({ results }) => steps[results.length] ?? { text: 'Use locker 4711.' });
  await laptop.turn({
    prompt: `I am +${PHONE}. Which locker?`,
    history: earlierTurn('My salary is private', 'Noted.'),
    sessionKey: `agent:main:whatsapp:direct:+${PHONE}`,
    senderId: `+${PHONE}`,
  });
  return laptop;
}

test('a case has the memory that it needs and no more, and no secret or phone number', async () => {
  const { save, suite } = await assistant();
  const { content, leftOut, path } = await save('source', '--expect-tool', `message{"to":"+${PHONE}"}`);
  const written = content + readFileSync(suite, 'utf8') + path;
  for (const text of ['asthma', 'Bob', 'divorced', 'Cried', 'therapy', KEY, PHONE]) expect(written).not.toContain(text);
  for (const text of [
    'The train leaves early.',
    'MEMORY.md\\nThe locker is number 4711.',
    'Be brief.',
    'Invoice total',
  ])
    expect(content).toContain(text);
  expect(leftOut).toEqual(['USER.md', 'memory/therapy/monday.md']);
});

test('a line of memory stays for an id of two characters', async () => {
  const memory = { 'MEMORY.md': 'The basil is in bed B1.\nThe cactus is in bed B7.' };
  const laptop = await gateway(memory, () => ({ text: 'I watered B7.' }));
  await laptop.turn({ prompt: 'Water the cactus, as order 4b7c says.' });
  const { content } = await laptop.save('source');
  expect([content.includes('cactus is in bed B7'), content.includes('basil')]).toEqual([true, false]);
});

test('--keep and --leave-out change that, and a path that fits nothing is refused', async () => {
  const { save } = await assistant();
  const { content } = await save('source', '--keep', 'USER.md', '--leave-out', 'invoices', '--leave-out', 'MEMORY.md');
  expect(content.match(/asthma/g)).toHaveLength(2);
  expect(content).not.toMatch(/invoices|Invoice total|locker is/);
  await expect(save('source', '--name', 'b', '--leave-out', 'invoice')).rejects.toThrow(
    '--leave-out: the run has no file',
  );
});

test('any redacted export hides the sender and the chat, and --no-redact does not', async () => {
  const { ocdt } = await assistant();
  const { stdout } = await ocdt('export', 'source');
  expect(stdout).not.toContain(PHONE);
  expect(stdout).toContain('"sessionKey":"agent:main:whatsapp:direct:[REDACTED:');
  expect((await ocdt('export', 'source', '--no-redact')).stdout).toContain(`direct:+${PHONE}`);
});

test('at a terminal it lists the mail and the earlier turns, and writes nothing without a yes', async () => {
  const { suite, env } = await assistant();
  const answer = (stdin) => cli(['save', 'source', '--suite', suite], { env, tty: 200, stdin });
  const { code, stderr } = await answer('\n');
  for (const text of ['1 earlier turn', 'My salary is private', 'mail__search: real mail__search', 'memory/trip.md'])
    expect(stderr).toContain(text);
  expect([code, readdirSync(dirname(suite))]).toEqual([2, []]);
  expect((await answer('y\n')).code).toBe(0);
  expect(readFileSync(suite, 'utf8')).toMatch(
    /^agent: main\ncases:\n {2}- name: .*Which locker.*\n {4}file: cases\/.+\n$/,
  );
});

test('bad input is refused by name, and changes nothing', async () => {
  const { suite, save, post } = await assistant();
  for (const [text, message] of [
    ['cases: [\n', 'suite.yaml'],
    ['# Ours\rcases:\r  - run: a\r', 'CR alone'],
    ['services:\n  web: {}\n', 'services'],
    [Buffer.from('# caf\xe9\n', 'latin1'), 'UTF-8'],
    ['{ "cases": [{ "run": "a" }] }', 'as it is laid out'],
  ]) {
    writeFileSync(suite, text);
    await expect(save('source')).rejects.toThrow(message);
    expect([readFileSync(suite), readdirSync(dirname(suite))]).toEqual([Buffer.from(text), ['suite.yaml']]);
  }
  writeFileSync(suite, '');
  writeFileSync(`${suite}.lock`, '');
  await expect(save('source')).rejects.toThrow('Another command is writing');
  await expect(save()).rejects.toThrow('Name the run');
  const query = 'mutation { makeCase(input: { runId: "source" }) { case { name } userErrors { code } } }';
  expect(JSON.stringify((await post('/graphql', { query })).body)).toContain('UNAUTHORIZED');
});

test('a suite keeps its link and its mode, and takes a case only once', async () => {
  const { suite, save } = await assistant();
  const real = join(dirname(suite), 'real.yaml');
  writeFileSync(real, '# Ours\n');
  chmodSync(real, 0o640);
  symlinkSync(real, suite);
  await save('source');
  const text = readFileSync(real, 'utf8');
  await expect(save('source')).rejects.toThrow('has this case already');
  expect([lstatSync(suite).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect([readFileSync(real, 'utf8'), existsSync(`${real}.lock`)]).toEqual([text, false]);
});

describe("a suite's comments and layout stay", () => {
  const made = { file: 'b', entry: '- name: "1.50"\n  file: b\n', content: '', agentId: 'main' };
  const item = (indent) => `${indent}- name: "1.50"\n${indent}  file: b\n`;
  test.each([
    [
      'agent: x   # who\ncases:\n    - run: a  # first\n\n# The end\nrepeat: 2\n',
      `agent: x   # who\ncases:\n    - run: a  # first\n${item('    ')}\n# The end\nrepeat: 2\n`,
    ],
    ['agent: x\ncases:\n- run: a', `agent: x\ncases:\n- run: a\n${item('')}`],
    [
      '\uFEFF# Ours\r\ncases:\r\n  - run: a\r\n',
      `\uFEFF# Ours\nagent: main\ncases:\n  - run: a\n${item('  ')}`.replaceAll('\n', '\r\n'),
    ],
    ['\uFEFFcases:\n  - run: a\n', `\uFEFFagent: main\ncases:\n  - run: a\n${item('  ')}`],
    ['agent: x\ncases: [] # none\nrepeat: 2\n', `agent: x\ncases: # none\n${item('  ')}repeat: 2\n`],
    ['agent: x\ncases:\nrepeat: 2\n', `agent: x\ncases:\n${item('  ')}repeat: 2\n`],
    ['agent: x\ncases: [{ run: a }]\n', 'agent: x\ncases: [{ run: a }, {"name":"1.50","file":"b"}]\n'],
    [
      '---\nagent: x\ncases:\n  - run: a\n    expect:\n      - rubric: |\n          Kind\n...\n',
      `---\nagent: x\ncases:\n  - run: a\n    expect:\n      - rubric: |\n          Kind\n${item('  ')}...\n`,
    ],
  ])('%j', (before, after) => expect(suiteWith(before, made, 'suite.yaml')).toBe(after));
});

test('a suite of 0.2.0 is checked as it stands', async () => {
  const { ocdt, host } = await setUp();
  host.answer = ({ systemPrompt }) => ({
    text: systemPrompt.includes('still does the job') ? '{"pass": true}' : 'Revenue was 1,284,000.',
  });
  const result = await ocdt('check', join(import.meta.dirname, '../fixtures/release-0.2.0/suite.yaml'), '--json');
  expect(result.code, result.stderr).toBe(0);
  expect(new Set(result.json().map(({ name, outcome }) => `${name}: ${outcome}`))).toEqual(
    new Set(['The job and its forks: unchanged', 'null: unchanged']),
  );
});
