import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { callGateway, newSessionKey } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { removeTree } from '../../../src/workspace/copies/remove-tree.ts';
import { cli } from '../../cli/support.ts';
import { contentsOf, writeFiles } from '../../workspace/support.ts';
import { call, doing, shell } from '../support/obedient-script.ts';
import type { Recording } from '../support/rig.ts';
import { textsOf } from './host-tools.ts';

const write = (path, content) => call('write', { path, content });
const read = (path) => call('read', { path });
const edit = (path, oldText, newText) => call('edit', { path, edits: [{ oldText, newText }] });
const manyFilesIn = (folder) =>
  Object.fromEntries(Array.from({ length: 310 }, (_, index) => [`${folder}/${index}.js`, `module ${index}`]));
const limitsOf = ({ results }) => results.map(({ limit }) => limit?.name);

export const COPY_LIMITS = { diskMb: 100, processes: 64 };

/** OpenClaw looks for skills, and asks a login shell for its path, early and once. */
export function furnishHome({ dir, stateDir }) {
  writeFiles(dir, {
    '.profile': 'PATH="$HOME/.local/bin:$PATH"\n',
    '.local/bin/': '',
    '.local/share/pipx/venvs/greet/bin/greet': '#!/bin/sh\necho hello from a linked tool\n',
    'notes/plan.md': 'not for forks',
  });
  chmodSync(join(dir, '.local/share/pipx/venvs/greet/bin/greet'), 0o755);
  symlinkSync('../share/pipx/venvs/greet/bin/greet', join(dir, '.local/bin/greet'));
  writeFiles(join(stateDir, 'skills/sum'), {
    'SKILL.md': '---\nname: sum\ndescription: Adds numbers.\n---\nRun sum.sh.\n',
    'sum.sh': 'echo $(($1 + $2))\n',
  });
}

/** The same calls in an isolated fork and then in a real turn. */
export function liveOrIsolated(rig) {
  let home: string;
  let workspace: string;
  let idle: Recording;
  const isolate = (source, ...steps) =>
    rig.fork(source.start, { toolPolicyMap: { '*': 'isolate' }, edits: { userMessage: doing(...steps) } });
  const realFiles = () => [join(workspace, 'app'), join(home, 'notes')].map((folder) => contentsOf(folder));

  const ocdt = (...argv: string[]) => cli(argv, { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });

  async function expectAlike(steps, source = idle, options = {}) {
    const before = realFiles();
    const fork = await isolate(source, ...steps);
    expect(JSON.stringify(realFiles()) === JSON.stringify(before), 'the real files are untouched').toBe(true);
    const live = await rig.record(doing(...steps), options);
    const seenIn = ({ results }) => results.map(({ result, isError }) => [isError, result.content]);
    expect(seenIn(fork)).toEqual(seenIn(live));
    expect(fork.run.fork.limit).toBeUndefined();
    return textsOf(fork);
  }

  beforeAll(async () => {
    [home, workspace] = [rig.gateway.dir, rig.gateway.workspaceDir];
    writeFiles(workspace, { 'memory/2026-01-05.md': 'The dentist is on Kestrel Street.\n' });
    const app = writeFiles(join(workspace, 'app'), {
      '.gitignore': 'build\nvendor\n',
      'data/price.txt': '100',
      ...manyFilesIn('build'),
      ...manyFilesIn('vendor'),
    });
    symlinkSync(join(app, 'data'), join(app, 'absolute'));
    symlinkSync(join(home, 'notes'), join(app, 'notes'));
    const database = new DatabaseSync(join(app, 'shop.db'));
    database.exec('create table orders (data); insert into orders values (zeroblob(12000000))');
    database.close();
    idle = await rig.record('Hello');
  });

  test('file tools give the same words and modes', async () => {
    const patch = '*** Begin Patch\n*** Add File: app/new/patched\n+c\n*** End Patch';
    const texts = await expectAlike([
      [write('app/new/a', 'a'), write(`${workspace}/app/new/deep/b`, 'b'), write('./app/data/price.txt', '120')],
      [viaToolSearch('write', { path: 'app/new/c', content: 'c' }), call('apply_patch', { input: patch })],
      [edit('app/new/a', 'a', 'aa'), edit('app/new/c', 'nowhere', 'x'), edit('app/missing', 'a', 'b')],
      [
        write('app/new/a', 'aa'),
        read('app/missing'),
        read('/no/such/file'),
        read('app/new'),
        call('ls', { path: 'app/missing' }),
      ],
      [shell('stat -c "%a %n" app/new app/new/* app/new/deep/b app/data/price.txt'), call('ls', { path: 'app/new' })],
    ]);
    expect(texts[0]).toBe('Successfully wrote 1 bytes to app/new/a');
  });

  test('a script in the temporary folder, a skill, a linked tool and an absolute symlink work alike', async () => {
    const script = `/tmp/ocdt-test-${crypto.randomUUID()}`;
    onTestFinished(() => removeTree(script));
    const skill = join(rig.gateway.stateDir, 'skills/sum');
    const texts = await expectAlike([
      [write(`${script}/run.sh`, `echo ran > ${script}/out`), write('app/absolute/tax.txt', '20')],
      [
        shell(`sh ${script}/run.sh; sh ${skill}/sum.sh 40 2; greet; cat app/absolute/tax.txt`),
        read(`${skill}/SKILL.md`),
      ],
      [read(`${script}/out`), read('app/absolute/tax.txt'), call('ls', { path: skill })],
    ]);
    expect([texts[2], texts[4]]).toEqual(['42\nhello from a linked tool\n20', 'ran\n']);
  });

  test('a fork that repeats a call and then goes its own way has what that call left in the temporary folder', async () => {
    const script = `/tmp/ocdt-test-${crypto.randomUUID()}.sh`;
    const first = write(script, 'echo left over');
    const source = await rig.record(doing(first));
    await removeTree(script);
    const fork = await isolate(source, first, shell(`sh ${script}`));
    expect(fork.results.map(({ basis }) => basis)).toEqual(['reused', 'isolated']);
    expect([textsOf(fork)[1], existsSync(script)]).toEqual(['left over', false]);
  });

  test('large ignored folders, a large database and a job in the background work alike', async () => {
    const insert = `const db = new (require('node:sqlite').DatabaseSync)('app/shop.db');
      db.exec('insert into orders values (1)'); console.log(db.prepare('select count(*) n from orders').get().n)`;
    const texts = await expectAlike([
      [
        shell('rm -rf app/build && echo removed'),
        read('app/vendor/2.js'),
        shell('(until [ -e app/go ]; do sleep 0.1; done; echo late) > app/job.log 2>&1 &'),
      ],
      [edit('app/vendor/1.js', 'module', 'edited'), shell(`${process.execPath} --no-warnings -e "${insert}"`)],
      shell(
        'sleep 2; touch app/go; timeout 5 sh -c "until [ -s app/job.log ]; do sleep 0.1; done"; cat app/job.log app/vendor/1.js',
      ),
    ]);
    expect([texts[0], ...texts.slice(4)]).toEqual(['removed', '2', 'late\nedited 1']);
  });

  test("a command expectation judges the trial's build and install, as they were in a real turn", async () => {
    const source = await rig.record(doing(shell('echo bad > app/vendor/out.js; echo > app/vendor/installed.js')));
    writeFiles(workspace, { 'app/vendor/out.js': 'good' });
    await removeTree(join(workspace, 'app/vendor/installed.js'));
    const command = 'grep -q bad app/vendor/out.js && test -e app/vendor/installed.js';
    const { json } = await ocdt('experiment', source.run.runId, '--repeat', '1', '--expect-command', command, '--json');
    expect(json().variants).toMatchObject([{ passed: 1, failed: 0 }]);
    expect(existsSync(join(workspace, 'app/vendor/installed.js'))).toBe(false);
  });

  test('a source that was kept to its workspace is kept to it in the same words', async () => {
    const [sessionKey, later] = [newSessionKey(), newSessionKey()];
    for (const key of [sessionKey, later]) {
      await callGateway(rig.gateway, 'sessions.patch', { key, permissionMode: 'workspace' });
    }
    const steps = [[write('app/kept', 'x'), write(`${home}/notes/new`, 'x'), read(`${home}/notes/plan.md`)]];
    const texts = await expectAlike(steps, await rig.record('Hello', { sessionKey }), { sessionKey: later });
    expect(texts.slice(1).join()).toMatch(/escapes.*escapes/s);
  });

  test('what a real turn reads outside the workspace is not read, and the call names that limit', async () => {
    const steps = [
      [read('app/notes/plan.md'), shell('cat app/notes/plan.md'), viaToolSearch('read', { path: '~/notes/plan.md' })],
    ];
    const fork = await isolate(idle, ...steps);
    expect(limitsOf(fork)).toEqual(Array(3).fill('outside_copy'));
    expect(fork.run.fork.limit).toEqual({
      name: 'outside_copy',
      message: expect.stringContaining(`${home}/notes/plan.md`),
    });
    expect(textsOf(fork).join()).not.toContain('not for forks');
    expect((await ocdt('show', fork.run.runId)).stdout).toContain("This fork hit a limit of the debugger's.");
  });

  test('a command past a limit stops the fork, from the background too', async () => {
    const filling = await isolate(idle, shell('head -c 120M /dev/zero > big; sleep 30'), shell('echo never'));
    expect(limitsOf(filling)).toEqual(['disk']);
    expect(filling.run).toMatchObject({
      status: 'aborted',
      fork: { endReason: 'resource_limit', limit: { name: 'disk' } },
    });

    const job = 'until [ -e go ]; do sleep 0.1; done; for i in $(seq 80); do sleep 61.2346 & done; wait';
    const forking = await isolate(idle, shell(job, { background: true }), shell('touch go; sleep 9'));
    expect(forking.run.fork).toMatchObject({ endReason: 'resource_limit', limit: { name: 'processes' } });
    const isLeft = () => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).includes('sleep 61.2346');
    await waitFor('its processes to end', () => !isLeft(), 20_000);
  });

  test("a fork's memory_search leaves no recall for MEMORY.md, where a real turn's does", async () => {
    const search = (query) => doing(viaToolSearch('memory_search', { query }));
    const toolPolicyMap = { '*': 'reuse_result', memory_search: 're_execute' };
    const fork = await rig.fork(idle.start, { toolPolicyMap, edits: { userMessage: search('dentist') } });
    expect(textsOf(fork)[0]).toContain('Kestrel Street');
    const live = await rig.record(search('Kestrel'));
    const [hit, liveHit] = [fork, live].map((run) => JSON.parse(textsOf(run)[0]).results[0]);
    expect([Object.keys(hit), hit.snippet]).toEqual([Object.keys(liveHit), liveHit.snippet]);
    const thresholds = ['--min-score', '0', '--min-recall-count', '0', '--min-unique-queries', '0'];
    const listed = await rig.gateway.openclaw('memory', 'promote', '--agent', 'main', '--json', ...thresholds);
    expect(JSON.parse(listed).candidates.map(({ recallCount }) => recallCount)).toEqual([1]);
  });
}
