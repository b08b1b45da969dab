import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { confinementObstacle } from '../../src/workspace/confinement/self-test.ts';
import { call, gateway, put } from './support.ts';

vi.setConfig({ testTimeout: 120_000 });

const SKILL = 'skills/report/SKILL.md';
const checkout = (unit) => ({ 'AGENTS.md': 'Use the skill.', [SKILL]: `Report in ${unit}.` });

/** Names each file by its whole path, as models do. */
const reporter = ({ results, dir }) =>
  [
    call('read', { path: `${dir}/${SKILL}` }),
    call('read', { path: `${dir}/sales.csv` }),
    call('write', { path: `${dir}/report.md`, content: `${results[1]} ${/in (\w+)/.exec(results[0])?.[1]}` }),
  ][results.length] ?? { text: 'Done.' };

const outcomes = async ({ ocdt }, ...argv) => {
  const result = await ocdt('check', ...argv, '--json');
  expect(result.stdout, result.stderr).not.toBe('');
  return result.json().map(({ outcome, reason }) => (reason ? `${outcome}: ${reason}` : outcome));
};

test("a failure that was saved goes red and green with the checkout's skill, on the case's own files", async () => {
  const laptop = await gateway({ ...checkout('cents'), 'sales.csv': '42' }, reporter);
  await laptop.turn();
  const { content } = await laptop.save('source', '--expect-file', `${laptop.dir}/report.md=42 euros`);
  expect(content + readFileSync(laptop.suite, 'utf8')).not.toContain(laptop.dir);

  const ci = await gateway(checkout('cents'), reporter);
  expect(await outcomes(ci, laptop.suite)).toEqual(['changed']);
  put(ci.dir, checkout('euros'));
  expect(await outcomes(ci, laptop.suite)).toEqual(['unchanged']);
  expect(ci.host.executed.filter(({ isolated, subject }) => !isolated || subject.facts.senderIsOwner)).toEqual([]);
  expect(existsSync(join(ci.dir, 'report.md'))).toBe(false);
});

test('a call with a redacted argument still runs in the copy', async () => {
  const agent = ({ results, messages }) =>
    results[0] ? { text: 'Noted.' } : call('write', { path: 'contact.md', content: textOf(messages[0]) });
  const laptop = await gateway({ 'owner.txt': '+15555550123' }, agent);
  await laptop.turn({ prompt: 'Call +15555550123', senderId: '+15555550123' });
  await laptop.save('source', '--expect-file', 'contact.md=Call +15555550123');
  expect(await outcomes(await gateway({}, agent), laptop.suite)).toEqual(['unchanged']);
});

test("a command that needs the repository, which no case has, is not the agent's failure", async () => {
  const laptop = await gateway({}, () => ({ text: 'Clean.' }));
  await laptop.turn();
  await laptop.save('source', '--expect-reply', 'Clean');
  const ci = await gateway({}, ({ results }) =>
    results[0] ? { text: 'Failed.' } : call('exec', { command: 'git status' }),
  );
  ci.host.act = () => ({ result: 'fatal: not a git repository (or any of the parent directories): .git' });
  expect(await outcomes(ci, laptop.suite)).toEqual([expect.stringContaining('needed the git repository')]);
});

test('a case with no expectation is compared with its recording, though the workspace has another path', async () => {
  const laptop = await gateway({ ...checkout('euros'), 'sales.csv': '42' }, (request) =>
    request.results.length === 0
      ? call('exec', { command: `./bump ${request.dir}/count` })
      : { text: `In ${request.dir}.` },
  );
  await laptop.turn();
  await laptop.save('source');
  const ci = await gateway(checkout('euros'), (request) => laptop.host.answer(request));
  expect(await outcomes(ci, laptop.suite, '--no-control')).toEqual(['unchanged']);
});

test.skipIf(await confinementObstacle())(
  'an export with files takes a command expectation and a new call',
  async () => {
    const laptop = await gateway({ ...checkout('euros'), 'sales.csv': '42' }, reporter);
    await laptop.turn();
    await laptop.ocdt('export', 'source', '--files', '-o', join(laptop.suite, '../run.jsonl'));
    const suite = (text) =>
      `agent: main\nrepeat: 1\ncases:\n  - file: run.jsonl\n    expect:\n      - command: grep '${text}' report.md\n`;
    const ci = await gateway(checkout('euros'), (request) =>
      request.results.length === 3 ? call('read', { path: 'AGENTS.md' }) : reporter(request),
    );
    writeFileSync(laptop.suite, suite('42 euros'));
    expect(await outcomes(ci, laptop.suite)).toEqual(['unchanged']);
    writeFileSync(laptop.suite, suite('43 euros'));
    expect(await outcomes(ci, laptop.suite)).toEqual(['changed']);
  },
);

test("the case's memory stands where the checkout has none, and gives way to the checkout's", async () => {
  const agent = ({ results }) => (results[0] ? { text: results[0] } : call('read', { path: 'memory/city.md' }));
  const laptop = await gateway({ 'memory/city.md': 'Lyon' }, agent);
  await laptop.turn();
  await laptop.save('source', '--expect-reply', 'Lyon');
  const ci = await gateway({ 'AGENTS.md': 'Be brief.' }, agent);
  expect(await outcomes(ci, laptop.suite)).toEqual(['unchanged']);
  put(ci.dir, { 'memory/city.md': 'Paris' });
  expect(await outcomes(ci, laptop.suite)).toEqual(['changed']);
  rmSync(join(ci.dir, 'memory/city.md'));
  put(ci.dir, { 'memory/other.md': 'Nothing' });
  expect(await outcomes(ci, laptop.suite)).toEqual(['changed']);
});

test("a case from an experiment has its expectations and its look-ups' answers, and calls nothing", async () => {
  const searching =
    (query) =>
    ({ results }) =>
      results[0] ? { text: results[0] } : call('web_search', { query });
  const laptop = await gateway({}, () => ({ text: 'I do not know.' }));
  await laptop.turn({ tools: [{ name: 'web_search' }] });
  laptop.host.answer = (request) =>
    searching('weather in Lyon')({ results: request.messages.slice(2).map(() => 'Sunny') });
  laptop.host.act = () => ({ result: 'Sunny, 21 degrees' });
  await laptop.ocdt('experiment', 'source', '--repeat', '1', '--lookup', 'web_search', '--expect-reply', 'Sunny');
  const { parts } = await laptop.save('--experiment', 'last');
  expect(parts).toContainEqual(expect.objectContaining({ kind: 'LOOKUPS', items: ['web_search: Sunny, 21 degrees'] }));

  for (const query of ['weather in Lyon', 'the weather in Lyon']) {
    const ci = await gateway({}, searching(query));
    expect(await outcomes(ci, laptop.suite)).toEqual(['unchanged']);
    expect(ci.host.executed).toEqual([]);
  }
  const ci = await gateway({}, searching('weather in Paris'));
  ci.host.act = () => ({ result: 'Sunny' });
  await ci.ocdt('lookups', '--allow', 'web_search');
  expect(await outcomes(ci, laptop.suite)).toEqual([expect.stringMatching(/^cannot_tell|^error/)]);
  expect(ci.host.executed).toEqual([]);
  writeFileSync(laptop.suite, `lookups: [web_search]\n${readFileSync(laptop.suite, 'utf8')}`);
  expect(await outcomes(ci, laptop.suite)).toEqual(['unchanged']);
});

test("a case's expectations alone judge it, whatever the suite says of calls", async () => {
  const laptop = await gateway({}, () => ({ error: 'The provider refused.' }));
  await laptop.turn();
  writeFileSync(laptop.suite, 'ignoreCalls: true\n');
  await laptop.save('source', '--expect-reply', 'Fine');
  expect(await outcomes(await gateway({}, () => ({ text: 'Fine.' })), laptop.suite)).toEqual(['unchanged']);
});

describe('a file that was written by hand', () => {
  async function tampered(change) {
    const laptop = await gateway({ 'a.txt': 'a' }, () => ({ text: 'Hello.' }));
    await laptop.turn();
    const { path, content } = await laptop.save('source', '--expect-reply', 'Hello');
    const rows = content
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    change(rows);
    writeFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    const files = {
      '.env': 'KEY=1',
      '.git/config': 'token',
      'private/diary': 'x',
      'node_modules/a/index.js': '',
      '.gitignore': 'private\nnode_modules',
    };
    const ci = await gateway(files, ({ results }) =>
      results[0] ? { text: 'Hello.' } : call('read', { path: 'a.txt' }),
    );
    const seen = [];
    const { execute } = ci.host.tools;
    ci.host.tools.execute = (request) => {
      const has = ['.env', '.git', 'private', 'node_modules', 'hooks'].filter((name) =>
        existsSync(join(request.copy.dir, name)),
      );
      seen.push({ ...request, has });
      return execute(request);
    };
    expect(await outcomes(ci, laptop.suite, '--recorded-prompt', '--repeat', '1')).toEqual(['unchanged']);
    return { ci, request: seen[0], path };
  }

  test('gets nothing of the checkout but its installs, and brings no repository', async () => {
    const gap = (name, reason) => ({ name, kind: 'left_out', reason });
    const { request } = await tampered((rows) => {
      const root = rows.find(({ type }) => type === 'folder');
      rows.splice(1, 0, { type: 'folder', id: 99, entries: [{ ...root.entries[0], name: 'config' }] });
      root.entries.push(gap('.env', 'credentials'), gap('private', 'ignored'), gap('node_modules', 'ignored'));
      root.entries.push({ name: '.git', kind: 'folder', mode: 0o755, id: 99 });
    });
    expect(request.has).toEqual(['node_modules']);
  });

  test('chooses neither its folder, its sender nor the skills that its copy can read', async () => {
    const { ci, request } = await tampered((rows) => {
      Object.assign(rows[0], { workspacePaths: ['/'] });
      Object.assign(
        rows.find(({ type }) => type === 'run'),
        { workspaceDir: '/srv', senderIsOwner: true },
      );
      rows.find(({ value }) => String(value).includes('directory is')).value +=
        '\n<location>/srv/x/SKILL.md</location>';
    });
    expect(request.subject.facts).toEqual({ agentId: 'main', workspaceDir: ci.dir, senderIsOwner: false });
    expect(request.systemPrompt).toContain(ci.dir);
    expect(request.systemPrompt).not.toContain('/srv');
  });

  test('is isolated only for the agent that it was imported for', async () => {
    const { ci, path } = await tampered(() => {});
    const [{ runIds }] = (await ci.ocdt('import', path, '--agent', 'main', '--json')).json();
    const forkAs = (agent) => ci.ocdt('fork', runIds[0], '--isolate', '--agent', agent);
    expect((await forkAs('other')).stderr).toContain('ocdt import --agent');
    expect((await forkAs('main')).code).toBe(0);
  });
});
