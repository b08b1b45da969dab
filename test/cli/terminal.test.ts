import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import * as fc from 'fast-check';
import widthOfString from 'fast-string-width';
import { expect, test } from 'vitest';
import { nodeProblem } from '../../cli/node-version.ts';
import { fit, red, widthOf } from '../../cli/output/text.ts';
import { createProgram } from '../../cli/program.ts';
import { shortId } from '../../src/client/short-id.ts';
import { eventually } from '../support/service.ts';
import { CONTROLS, cli, HOSTILE, REPORT, setUp, spawnCli } from './support.ts';

const COMMANDS = createProgram().commands.map((command) => command.name());

const VIEWS = [
  ['runs'],
  ['show', 'odd'],
  ['show', 'odd', '--at', '4', '--full'],
  ['tail', 'odd'],
  ['search', 'evil'],
  ['diff', REPORT, 'odd'],
  ['fork', 'odd', '--captured'],
  ['fork', 'odd', '--dry-run'],
  ['check', 'odd'],
];

async function withText(text: string, runId = 'odd') {
  const service = await setUp();
  const steps = [{ text, calls: [{ tool: text, args: { [text]: text }, result: text }] }, { error: text }];
  await service.record({ runId, steps, prompt: text, systemPrompt: text, model: text, agentId: text });
  return service;
}

test('no recorded control character reaches the terminal, in text, JSON or an error', async () => {
  const { ocdt } = await withText(HOSTILE, 'odd\u202e');
  const failing = [['show', HOSTILE], ['fork', 'odd', '--set-result', 'x=1'], [HOSTILE]];
  for (const argv of [...VIEWS, ...failing, ['export', 'odd', '-o', '-']]) {
    for (const form of argv[0] === 'export' ? [[]] : [[], ['--json']]) {
      const { stdout, stderr } = await ocdt(...argv, ...form);
      expect(stdout + stderr, argv.join(' ')).toContain('\\u202e');
      expect(stdout + stderr, argv.join(' ')).not.toMatch(CONTROLS);
    }
  }
  expect((await ocdt('show', 'odd', '--json')).json().prompt).toBe(HOSTILE);
});

test.each([40, 80])('wide characters stay inside a terminal of %i columns', async (tty) => {
  const { env } = await withText(`evil${'收入报告🍰'.repeat(30)}`);
  for (const argv of VIEWS) {
    const { stdout } = await cli(argv, { env, tty });
    const lines = stripVTControlCharacters(stdout).split('\n');
    expect(lines.length).toBeGreaterThan(1);
    expect(lines.filter((line) => widthOfString(line) > tty && !line.includes('ocdt '))).toEqual([]);
  }
});

test('a cell has exactly its width, whatever it holds', async () => {
  const text = fc
    .array(fc.constantFrom('a', ' ', '\n', '\t', '长', '🍰', '👩‍👩‍👧', 'e\u0301', '\u001b'))
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.property(
      text,
      text,
      fc.integer({ min: 1, max: 20 }),
      (a, b, width) => widthOf(fit([a, red(b)], width)) === width,
    ),
    { seed: 5 },
  );
});

test('colour goes to a terminal only, unless NO_COLOR or FORCE_COLOR says otherwise', async () => {
  const { env } = await setUp();
  const isColoured = async (tty, more = {}) =>
    (await cli(['runs'], { tty, env: { ...env, ...more } })).stdout.includes('\u001b[');
  expect(await isColoured(80)).toBe(true);
  expect(await isColoured(0)).toBe(false);
  expect(await isColoured(80, { NO_COLOR: '1' })).toBe(false);
  expect(await isColoured(80, { TERM: 'dumb' })).toBe(false);
  expect(await isColoured(0, { FORCE_COLOR: '1' })).toBe(true);
});

test('only random ids are shortened', () => {
  const ids = [REPORT, `chatcmpl_${REPORT}`, 'fork-0123456789abcdef', 'cron:nightly:12345678:1', '1767225600000123'];
  expect(ids.map(shortId)).toEqual(['3f2a91c0', 'chatcmpl_3f2a91c0', 'fork-01234567', ids[3], ids[4]]);
});

test('a closed pipe ends tail quietly', async () => {
  const { env, record } = await setUp();
  const tail = spawnCli(['tail'], env);
  await eventually(() => expect(tail.printed.stderr).toContain('Following'));
  tail.child.stdout.destroy();
  await record({ runId: 'unread' });
  expect(await tail.ended).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Following.*\n$/) });
});

test.each(COMMANDS)('%s has help with an example', async (name) => {
  const { code, stdout } = await cli([name, '--help']);
  expect(code).toBe(0);
  expect(stdout).toContain(`Examples:\n  ocdt ${name}`);
  expect(stdout).toContain('--json');
});

test('a mistake in the command line exits with 2', async () => {
  for (const argv of [
    ['rnus'],
    ['runs', '--nope'],
    ['runs', 'extra'],
    ['runs', '-n', '0'],
    ['runs', '--since', 'x'],
    ['fork'],
  ]) {
    expect(await cli(argv)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('error:') });
  }
});

test('a Node that is too old is told which one is needed', async () => {
  const { engines } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  expect(nodeProblem(/\d[\d.]+/.exec(engines.node)[0])).toBeUndefined();
  expect(nodeProblem('24.15.9')).toContain('24.16');
  const asNode20 = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.1.0"})';
  const { code, stderr } = await spawnCli(['--version'], {}, ['--import', asNode20]).ended;
  expect([code, stderr]).toEqual([2, expect.stringContaining('this is Node 20.1.0')]);
});
