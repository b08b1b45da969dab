import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { MODELS } from '../../../demo/harness/config.ts';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { callGateway, newSessionKey } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { connectApprover } from '../support/approver.ts';
import { call, doing, shell } from '../support/obedient-script.ts';
import { CAPTURED, type Recording } from '../support/rig.ts';
import { startFork, textsOf, waitingFor } from './host-tools.ts';

const ISOLATE = { toolPolicyMap: { '*': 'isolate' } };
const PROJECT = {
  '.gitignore': 'node_modules\n',
  'src/price.js': "const tax = require('tax');\nmodule.exports = (net) => net * 2;\n",
  'test.js': "console.log(require('./src/price.js')(100) === 120 ? 'PASS' : 'FAIL');\n",
  'node_modules/tax/index.js': 'module.exports = (net) => net / 5;\n',
  // Enough of them for the folder to be mounted, not copied.
  ...Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`node_modules/filler/${index}.js`, ''])),
};
const write = (path, content) => call('write', { path, content });
const read = (path) => call('read', { path });

/** Every name, mode and byte below a folder. */
function everythingIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [entry.name, readlinkSync(path)];
    return [entry.name, statSync(path).mode, entry.isDirectory() ? everythingIn(path) : readFileSync(path, 'latin1')];
  });
}

export function isolation(rig) {
  let workspace: string;
  let outside: string;
  let job: Recording;
  let idle: Recording;
  let sandboxed: Recording;
  let untouched: unknown;
  const realFiles = () => [everythingIn(workspace), everythingIn(outside)];
  const isolate = (source, ...steps) => rig.fork(source.start, { ...ISOLATE, edits: { userMessage: doing(...steps) } });
  const replyOf = async ({ run }) =>
    (await rig.client.graphql('query ($runId: ID!) { run(id: $runId) { reply } }', run)).run.reply;
  const mend = () =>
    rig.fork(job.start, { ...ISOLATE, edits: { userMessage: `Do the #job in ${workspace} carefully` } });

  beforeAll(async () => {
    workspace = rig.gateway.workspaceDir;
    outside = join(rig.gateway.dir, 'outside');
    for (const [path, text] of Object.entries({ ...PROJECT, '../outside/private.txt': 'not for forks' })) {
      mkdirSync(dirname(join(workspace, path)), { recursive: true });
      writeFileSync(join(workspace, path), text);
    }
    symlinkSync(outside, join(workspace, 'out'));
    symlinkSync(join(workspace, 'src'), join(workspace, 'sources'));
    writeFileSync(join(rig.gateway.dir, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    execFileSync('sh', ['-c', 'git init -q && git add -A && git commit -qm Start'], {
      cwd: workspace,
      env: rig.gateway.env,
    });
    job = await rig.record(`Do the #job in ${workspace} now`);
    idle = await rig.record('Hello');
    sandboxed = await rig.record('Hello', { sessionKey: newSessionKey('boxed') });
    appendFileSync(join(workspace, 'src/price.js'), '// The user edited this later.\n');
    untouched = realFiles();
  });
  afterEach(() => expect(realFiles()).toEqual(untouched));

  test('a job with a bad edit ends PASS with the right one, and commits in its copy', async () => {
    expect(textsOf(job)[2]).toBe('FAIL');
    const fork = await mend();
    const [before, , tests, log] = textsOf(fork);
    expect([before, tests]).toEqual([PROJECT['src/price.js'], 'PASS']);
    expect(log).toMatch(/^Add the tax, try \d+\nStart$/);
    expect([await replyOf(job), await replyOf(fork)]).toEqual(['tests FAIL', 'tests PASS']);
    expect(JSON.stringify([fork.checkpoints, fork.requests])).not.toContain(rig.gateway.storeDir);
  });

  test('a fork of such a fork starts from its files and commits, and the copies are removed', async () => {
    const parent = await mend();
    const edits = { userMessage: doing(shell('node test.js; git log --format=%s; git status --short')) };
    const fork = await rig.fork(parent.at('before_model_call').at(-1), { ...ISOLATE, edits });
    expect(textsOf(fork).at(-1)).toBe(`PASS\n${textsOf(parent)[3]}`);
    const copies = join(rig.gateway.storeDir, '.store', 'copies');
    await waitFor('the copies to go', () => readdirSync(copies).length === 0, 60_000);
  });

  test('a fork that repeats the recording runs no tool, and is identical', async () => {
    const fork = await rig.fork(job.start, { ...CAPTURED, ...ISOLATE });
    expect(fork.results.map(({ origin }) => origin)).toEqual(job.results.map(() => 'REPLAYED'));
    expect(await rig.diffFromParent(fork.run)).toMatchObject({ identical: true });
  });

  test("absolute paths, patches, `..` and Tool Search reach the copy's files, under the workspace's names", async () => {
    const patch = `*** Begin Patch\n*** Add File: ${workspace}/new/c\n+c\n*** End Patch`;
    const fork = await isolate(
      idle,
      [write(`${workspace}/new/a`, 'a'), write('../workspace/new/b', 'b'), call('apply_patch', { input: patch })],
      [viaToolSearch('write', { path: `${workspace}/new/d`, content: 'd' }), write('~/workspace/new/e', 'e')],
      viaToolSearch('exec', { command: `echo f > ${workspace}/new/f` }),
      [
        shell('pwd; ls', { workdir: `${workspace}/new` }),
        read('node_modules/tax/index.js'),
        call('ls', { path: `${workspace}/new` }),
      ],
    );
    const texts = textsOf(fork);
    expect(texts[0]).toContain(`${workspace}/new/a`);
    expect(texts.slice(-3)).toEqual([
      `${workspace}/new\na\nb\nc\nd\ne\nf`,
      PROJECT['node_modules/tax/index.js'],
      expect.stringContaining('f'),
    ]);
    expect(JSON.stringify(fork.results)).not.toContain(rig.gateway.storeDir);
  });

  test('absolute paths, `..`, symlinks, `workdir` and Tool Search do not lead out of the copy', async () => {
    const folders = [outside, '../outside', 'out'];
    const fileCalls = folders.flatMap((folder) => [
      write(`${folder}/new`, 'x'),
      read(`${folder}/private.txt`),
      viaToolSearch('write', { path: `${folder}/new`, content: 'x' }),
    ]);
    const commands = folders.flatMap((folder) => [
      shell(`cat ${folder}/private.txt; echo x > ${folder}/new`),
      shell('cat private.txt; echo x > new', { workdir: folder }),
    ]);
    const throughLink = [
      write('sources/new', 'x'),
      shell('echo x > sources/other; echo x > node_modules/tax/index.js'),
    ];
    const fork = await isolate(idle, fileCalls, commands, throughLink);
    const reads = fork.results.filter(({ toolName }) => toolName === 'read');
    expect(reads.map(({ isError, limit }) => [isError, limit?.name])).toEqual(Array(3).fill([true, 'outside_copy']));
    expect(fork.results).toHaveLength(fileCalls.length + commands.length + throughLink.length);
    expect(textsOf(fork).join()).not.toContain('not for forks');
  });

  test('a Code Mode script acts on the copy, and cannot leave it', async () => {
    const source = await rig.record('Hello', { model: MODELS.anthropicPrefixBound });
    const code = `
      await write({ path: "${workspace}/scripted", content: "from the script" });
      await write({ path: "${outside}/new", content: "x" }).catch(() => {});
      await save_report({ title: "Real", body: "effect" }).catch(() => {});
      return await exec({ command: "echo x > ${outside}/new; cat ${workspace}/scripted; touch ${workspace}/touched" });`;
    const fork = await isolate(source, call('exec', { title: 'Script', code }));
    expect(textsOf(fork).at(-1)).toContain('from the script');
    expect(fork.marks).toEqual([]);
    expect(JSON.stringify(fork.results)).not.toContain(rig.gateway.storeDir);
  });

  test("the shell reaches no port or socket, and reads neither the store nor OpenClaw's state", async () => {
    const socketPath = join(rig.gateway.dir, 'test.sock');
    const servers = [createServer().listen(0, '127.0.0.1'), createServer().listen(socketPath)];
    onTestFinished(() => servers.forEach((server) => void server.close()));
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const connect = (to) =>
      shell(
        `node -e 'net.connect(${JSON.stringify(to)}, () => process.exit()).on("error", (e) => console.log(e.code))'`,
      );
    const fork = await isolate(idle, [
      connect({ host: '127.0.0.1', port: servers[0].address().port }),
      connect(socketPath),
      shell(`ls -A ${rig.gateway.storeDir} ${rig.gateway.stateDir} 2>/dev/null; env | grep OPENCLAW; echo nothing`),
    ]);
    expect(textsOf(fork)).toEqual(['ECONNREFUSED', 'ENOENT', `${rig.gateway.stateDir}:\nskills\nnothing`]);
  });

  test('forks that run at once do not see each other', async () => {
    const look = 'ls -d mine-* node_modules/mine-* /tmp/mine-*';
    const forks = await Promise.all(
      ['a', 'b'].map((name) =>
        isolate(idle, shell(`touch mine-${name} node_modules/mine-${name} /tmp/mine-${name}`), shell(look)),
      ),
    );
    expect(forks.map((fork) => textsOf(fork)[1].match(/mine-\w/g))).toEqual([
      Array(3).fill('mine-a'),
      Array(3).fill('mine-b'),
    ]);
  });

  test('a confined background command is polled and listed by its own words, and ends with the fork', async () => {
    const command = 'touch up; echo serving; sleep 612345';
    const fork = await isolate(
      idle,
      shell(command, { background: true }),
      shell('until test -e up; do sleep 0.1; done'),
      call('process', { action: 'poll', sessionId: '$ID', timeout: 1000 }),
      call('process', { action: 'list' }),
    );
    expect(textsOf(fork).slice(2)).toEqual([expect.stringContaining('serving'), expect.stringContaining(command)]);
    const isLeft = () => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).includes('sleep 612345');
    await waitFor('the command to end', () => !isLeft(), 60_000);
  });

  test('a read-only source stays read-only', async () => {
    const key = newSessionKey();
    await callGateway(rig.gateway, 'sessions.patch', { key, permissionMode: 'read-only' });
    const source = await rig.record('Hello', { sessionKey: key });
    const fork = await isolate(source, [read(`${workspace}/test.js`), write('new', 'x'), shell('touch new')]);
    expect(fork.results.map(({ isError }) => isError)).toEqual([false, true, true]);
  });

  test("an exec allowlist judges the model's own command", async () => {
    const { hash } = await callGateway(rig.gateway, 'exec.approvals.get', {});
    const file = { version: 1, agents: { listed: { allowlist: [{ pattern: '/**/cat' }] } } };
    await callGateway(rig.gateway, 'exec.approvals.set', { file, baseHash: hash });
    const calls = [shell('cat src/price.js'), shell('uname'), shell('cat test.js; uname')];
    const source = await rig.record('Hello', { sessionKey: newSessionKey('listed') });
    const real = await rig.record(doing(calls), { sessionKey: newSessionKey('listed') });
    const fork = await isolate(source, calls);
    for (const { results } of [real, fork]) expect(results.map(({ isError }) => isError)).toEqual([false, true, true]);
    expect(textsOf(fork).slice(0, 2)).toEqual([textsOf(real)[0], expect.stringContaining('allowlist miss')]);
  });

  test("an approver is asked about the model's own command, which then runs confined", async () => {
    const approver = await connectApprover(rig.gateway);
    onTestFinished(approver.close);
    const source = await rig.record('Hello', { sessionKey: newSessionKey('careful') });
    const edits = { userMessage: doing(shell('touch allowed'), shell('touch denied'), call('ls', {})) };
    const fork = await startFork(rig, source.start, { ...ISOLATE, edits });
    for (const [command, decision] of [
      ['touch allowed', 'allow-once'],
      ['touch denied', 'deny'],
    ]) {
      const approval = await approver.next();
      expect(approval.request).toMatchObject({
        command,
        cwd: workspace,
        warningText: expect.stringContaining(fork.runId),
      });
      await waitFor('the wait to show', async () => (await waitingFor(rig, fork))?.includes(approval.id), 60_000);
      approver.answer(approval, decision);
    }
    const listing = textsOf(await rig.read(await rig.client.ended(({ runId }) => runId === fork.runId)))[2];
    expect(listing.match(/allowed|denied/g)).toEqual(['allowed']);
  });

  test("another plugin judges the model's own command, and cannot undo its confinement", async () => {
    const approver = await connectApprover(rig.gateway);
    onTestFinished(approver.close);
    const steps = ['block', 'rewrite', 'ask', 'ask and rewrite'].map((what, index) =>
      shell(`touch ${workspace}/made-${index} # ${what}`),
    );
    const forking = isolate(idle, ...steps, shell('ls made-*'));
    for (let asked = 0; asked < 2; asked++) approver.answer(await approver.next(), 'allow-once');
    const texts = textsOf(await forking);
    expect([texts[0], texts[4]]).toEqual([expect.stringContaining('The guard said no.'), 'made-1\nmade-2']);
  });

  test('a sandboxed source is not isolated, and nothing runs in its place', async () => {
    const outcome = await isolate(sandboxed, [write('new', 'x'), shell('touch new')]).catch((error) => error.message);
    expect(outcome).toContain("OpenClaw's sandboxes");
  });
}
