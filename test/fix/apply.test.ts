import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { replaceOwnFiles } from '../../src/experiments/fix/own-files.ts';
import { CONTROLS, cli, HOSTILE } from '../cli/support.ts';
import { scratchDir } from '../support/scratch.ts';
import { workspaceWith } from '../workspace/support.ts';
import { BAD_LINE, FIXED, RULES, workshop } from './support.ts';

vi.setConfig({ testTimeout: 180_000 });

const EXPECT = ['--expect-reply', '1,284,000'];
const SENTENCE = 'It should have given the real figure';

test('applyFix needs the token, keeps the mode, makes a real turn right, and is undone', async () => {
  const lab = await workshop();
  chmodSync(join(lab.dir, 'AGENTS.md'), 0o640);
  const { id } = await lab.proved();
  expect((await lab.read(id, {})).fix).toMatchObject({ patch: null, paths: ['AGENTS.md'] });
  expect([await lab.act('applyFix', id, {}), lab.text()]).toMatchObject([[{ code: 'UNAUTHORIZED' }], RULES]);

  expect([await lab.act('applyFix', id), await lab.act('applyFix', id), lab.text()]).toEqual([[], [], FIXED]);
  expect([statSync(join(lab.dir, 'AGENTS.md')).mode & 0o777, readdirSync(lab.dir)]).toEqual([0o640, ['AGENTS.md']]);
  expect((await lab.turn('after')).reply.preview).toBe('It is 1,284,000.');
  expect((await lab.store.getRun('source')).appliedFix).toMatchObject({ experimentId: id });

  expect([await lab.act('undoFix', id), lab.text()]).toEqual([[], RULES]);
  expect((await lab.store.getRun('source')).appliedFix.undone).toBe(true);
  expect(await lab.act('undoFix', id)).toMatchObject([{ message: 'That fix is not applied.' }]);
});

test('a file that has changed since the test, or since the fix, or has become a symlink, is left alone', async () => {
  const lab = await workshop();
  const { id } = await lab.proved();
  const path = join(lab.dir, 'AGENTS.md');
  writeFileSync(path, `${RULES}Mine.\n`);
  expect((await lab.act('applyFix', id))[0].message).toContain('has changed since the fix was tested');
  expect([lab.text(), (await lab.read(id)).fix.appliedAt]).toEqual([`${RULES}Mine.\n`, null]);

  const elsewhere = join(scratchDir(), 'other.md');
  writeFileSync(path, RULES);
  renameSync(path, elsewhere);
  symlinkSync(elsewhere, path);
  expect([(await lab.act('applyFix', id))[0].message, lab.text()]).toEqual(['AGENTS.md is a symlink.', RULES]);

  renameSync(elsewhere, path);
  await lab.act('applyFix', id);
  writeFileSync(path, `${FIXED}Mine.\n`);
  expect([(await lab.act('undoFix', id))[0].code, lab.text()]).toEqual(['CONFLICT', `${FIXED}Mine.\n`]);
});

test("a file's byte-order mark and line endings stay", async () => {
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const lab = await workshop({ files: { 'AGENTS.md': saved(RULES) } });
  await lab.act('applyFix', (await lab.proved()).id);
  expect(lab.text()).toBe(saved(FIXED));
});

test('nothing is written unless every file can be, and a file that a fix made is taken away again', async () => {
  const dir = workspaceWith({ 'AGENTS.md': 'a', 'SOUL.md': 'changed', 'USER.md': Buffer.from('\uFEFFa', 'utf16le') });
  const replace = (...replacements) => replaceOwnFiles(dir, replacements, { whenChanged: 'has changed' });
  const first = { path: 'AGENTS.md', from: 'a', to: 'b' };
  await expect(replace(first, { path: 'SOUL.md', from: 'a', to: 'b' })).rejects.toThrow('SOUL.md has changed');
  await expect(replace(first, { path: 'USER.md', from: 'a', to: 'b' })).rejects.toThrow('USER.md is not UTF-8 text');
  await expect(replace(first, { path: '../AGENTS.md', to: 'b' })).rejects.toThrow("none of the agent's own");
  expect(readFileSync(join(dir, 'AGENTS.md'), 'utf8')).toBe('a');
  await replace({ path: 'TOOLS.md', to: 'new' });
  await replace({ path: 'TOOLS.md', from: 'new' });
  expect(readdirSync(dir).sort()).toEqual(['AGENTS.md', 'SOUL.md', 'USER.md']);
});

test('a kill leaves each file whole, and the next write finishes the work and clears up', async () => {
  const [old, fresh] = ['old\n'.repeat(100_000), 'new\n'.repeat(100_000)];
  const paths = ['AGENTS.md', 'SOUL.md'];
  const dir = workspaceWith({ 'AGENTS.md': old, 'SOUL.md': old });
  for (const delayMs of [0, 3, 7, 12]) {
    const victim = spawn(process.execPath, [join(import.meta.dirname, 'apply-victim.ts'), dir]);
    const closed = once(victim, 'close');
    await Promise.race([once(victim.stdout, 'data'), closed]);
    await sleep(delayMs);
    victim.kill('SIGKILL');
    expect(await closed).toEqual([null, 'SIGKILL']);
    for (const path of paths) expect([old, fresh].includes(readFileSync(join(dir, path), 'utf8'))).toBe(true);
  }
  await replaceOwnFiles(
    dir,
    paths.map((path) => ({ path, from: old, to: fresh })),
    { whenChanged: 'is torn' },
  );
  expect(readdirSync(dir).sort()).toEqual(paths);
});

test('with no terminal, --apply writes only a patch that an earlier fix has printed', async () => {
  const lab = await workshop();
  const first = await lab.ocdt('fix', 'last', SENTENCE, '--apply');
  expect([first.code, lab.text()], first.stderr).toEqual([2, RULES]);
  expect(first.stdout).toMatch(/^-Always round.*with the edit +\d+\/\d+.*^proved: .* tokens/ms);
  expect(first.stderr).toContain('ocdt fix source --apply');

  const requests = lab.host.requests.length;
  const second = await lab.ocdt('fix', 'source', '--apply');
  expect([second.code, lab.text(), lab.host.requests.length]).toEqual([0, FIXED, requests]);
  expect(second.stdout).toMatch(/Wrote AGENTS.md.*ocdt fix source --undo.*ocdt save exp-\w+ --suite suite.yaml/s);

  await lab.turn('later');
  expect([(await lab.ocdt('fix', '--undo')).code, lab.text()]).toEqual([0, RULES]);
  expect((await lab.ocdt('fix', '--undo')).stderr).toContain('No fix is applied');
});

test('a fix that was proved elsewhere has not been printed, and one for another sentence is not taken for it', async () => {
  const lab = await workshop();
  await lab.proved();
  expect([(await lab.ocdt('fix', 'source', ...EXPECT, '--apply')).code, lab.text()]).toEqual([2, RULES]);
  expect([(await lab.ocdt('fix', 'source', SENTENCE, '--apply')).code, lab.text()]).toEqual([2, RULES]);
  expect(await lab.store.experiments.list()).toHaveLength(2);
});

test('a terminal shows the whole patch as text, and asks before it writes', async () => {
  const long = `Be ${'very '.repeat(40)}brief. ${HOSTILE.replace('\r', '')}`;
  const lab = await workshop({ files: { 'AGENTS.md': `${long}\n${BAD_LINE}\n` } });
  const at = (stdin) =>
    cli(['fix', 'last', ...EXPECT, '--apply'], { env: { ...lab.env, NO_COLOR: '1', TERM: 'dumb' }, tty: 60, stdin });
  const declined = await at('n\n');
  expect([declined.code, lab.text().includes(BAD_LINE)]).toEqual([2, true]);
  expect([declined.stdout.match(/\bvery\b/g).length, CONTROLS.test(declined.stdout)]).toEqual([40, false]);
  const agreed = await at('y\n');
  expect([agreed.code, lab.text()]).toEqual([0, `${long}\n`]);
  expect(agreed.stderr).toContain('Save the run as a case');
});

test('it takes the expectation from the last search, checks a suite, and exits with 0 only for a proof', async () => {
  const lab = await workshop({
    good: { 'What do we owe?': ({ systemPrompt }) => (systemPrompt.includes(BAD_LINE) ? 'Little.' : 'Much.') },
  });
  expect((await lab.ocdt('fix', 'last')).stderr).toContain('Say what');
  await lab.ocdt('why', 'last', ...EXPECT);
  const suite = join(scratchDir(), 'suite.yaml');
  writeFileSync(suite, 'cases:\n  - { name: Debts, run: good-0, expect: [{ replyContains: Little }] }\n');
  const broken = await lab.ocdt('fix', 'last', '--suite', suite, '--apply');
  expect([broken.code, lab.text()]).toEqual([1, RULES]);
  expect(broken.stdout).toMatch(/It breaks good-0 Debts.*--except good-0/s);
  const proved = await lab.ocdt('fix', 'last', '--except', 'good-0', '--json');
  expect([proved.code, proved.json().fix.verdict, existsSync('suite.yaml')]).toEqual([0, 'PROVED', false]);
});
