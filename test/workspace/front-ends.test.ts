import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CONTROLS, cli, HOSTILE } from '../cli/support.ts';
import { scratchDir } from '../support/scratch.ts';
import { startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { contentsOf, git, shellWrites, startTurn, workspaceWith, writeFiles } from './support.ts';

const BYTES = Buffer.concat([Buffer.from([0, 0xff]), randomBytes(100)]);

/** One run that edits a file by the shell, and then makes four calls at once. */
async function recordedJob(extraFiles = {}) {
  const service = await startService();
  const dir = workspaceWith({ 'src/price.js': 'price * 2\n', 'logo.png': BYTES, 'node_modules/x': '', ...extraFiles });
  git(dir, 'init');
  const turn = await startTurn(service, 'job', dir);
  await turn.batch(shellWrites(dir, { 'src/price.js': 'price * 3\n' }));
  const write = (path, name) => ({ tool: 'write', args: { path }, act: () => writeFiles(dir, { [name]: name }) });
  await turn.batch(
    write('./a.txt', 'a.txt'),
    write(join(dir, 'b.txt'), 'b.txt'),
    { tool: 'read' },
    {
      tool: 'exec',
      act: () => rmSync(join(dir, 'logo.png')),
    },
  );
  const checkpoints = await turn.end();
  const ocdt = (argv, options = {}) => cli([...argv, '--store-dir', service.storeDir], options);
  return { ...service, dir, checkpoints, ocdt };
}

const workspaceQuery = (fields) =>
  `query ($id: ID!) { node(id: $id) { ... on Checkpoint { workspace { ${fields} } } } }`;

describe('GraphQL', () => {
  test('a checkpoint gives its files, and their contents only with the token', async () => {
    const { graphql, post, signed, checkpoints, dir } = await recordedJob();
    const query = workspaceQuery(`exact
      file(path: "./src/price.js") { size text }
      absolute: file(path: ${JSON.stringify(join(dir, 'logo.png'))}) { text base64 }
      outside: file(path: "../src/price.js") { size }
      ignored: file(path: "node_modules/x") { size }
      files { nodes { path } }
      leftOut { nodes { path leftOutReason } }`);
    const variables = { id: checkpoints[0].checkpointId };

    expect((await graphql(query, variables, signed)).node.workspace).toEqual({
      exact: true,
      file: { size: 10, text: 'price * 2\n' },
      absolute: { text: null, base64: BYTES.toString('base64') },
      outside: null,
      ignored: null,
      files: { nodes: ['.git', 'logo.png', 'node_modules', 'src', 'src/price.js'].map((path) => ({ path })) },
      leftOut: {
        nodes: [
          { path: '.git/objects', leftOutReason: 'GIT_DATA' },
          { path: 'node_modules', leftOutReason: 'IGNORED' },
        ],
      },
    });
    const { body } = await post('/graphql', { query, variables });
    expect(body.data.node.workspace).toMatchObject({ file: { size: 10, text: null }, absolute: { base64: null } });
    expect(body.errors.map(({ extensions }) => extensions.code)).toEqual(Array(3).fill('UNAUTHORIZED'));
  });

  test('each call shows the files that it changed, among calls that ran together too', async () => {
    const { graphql, post, signed } = await recordedJob();
    const calls = (fields) =>
      `{ run(id: "job") { toolCalls { nodes { fileChangesExact fileChanges { nodes { ${fields} } } } } } }`;
    const { nodes } = (await graphql(calls('path kind'))).run.toolCalls;
    expect(nodes.map(({ fileChanges }) => fileChanges.nodes.map(({ kind, path }) => `${kind} ${path}`))).toEqual([
      ['MODIFIED src/price.js'],
      ['ADDED a.txt'],
      ['ADDED b.txt'],
      [],
      ['DELETED logo.png'],
    ]);
    expect(nodes.map(({ fileChangesExact }) => fileChangesExact)).toEqual(Array(5).fill(true));

    const query = calls('diff { hunks { kind text } }');
    const [edit] = (await graphql(query, {}, signed)).run.toolCalls.nodes[0].fileChanges.nodes;
    expect(edit.diff.hunks).toContainEqual({ kind: 'ADDED', text: '3' });
    expect(JSON.stringify((await post('/graphql', { query })).body)).not.toContain('price *');
  });

  test('two commands that ran together both show what either changed, as not exact', async () => {
    const service = await startService();
    const dir = workspaceWith();
    const turn = await startTurn(service, 'run', dir);
    await turn.batch(shellWrites(dir, { a: '' }), { tool: 'exec' });
    await turn.end();
    const query = '{ run(id: "run") { toolCalls { nodes { fileChangesExact fileChanges { totalCount } } } } }';
    expect((await service.graphql(query)).run.toolCalls.nodes).toEqual(
      Array(2).fill({ fileChangesExact: false, fileChanges: { totalCount: 1 } }),
    );
  });

  test('a run with no snapshot has no workspace and no changes, and says why', async () => {
    const { hooks, graphql } = await startService({ workspace: { record: false } });
    recordTurn(hooks, { runId: 'run', workspaceDir: scratchDir() });
    const query = `{ run(id: "run") { noWorkspaceReason checkpoint(index: 1) { workspace { exact } }
      toolCalls(first: 1) { nodes { fileChangesExact fileChanges { totalCount } } } } }`;
    expect((await graphql(query)).run).toEqual({
      noWorkspaceReason: 'The option workspace.record is off.',
      checkpoint: { workspace: null },
      toolCalls: { nodes: [{ fileChangesExact: null, fileChanges: { totalCount: 0 } }] },
    });
  });
});

test('runs with the same steps are not identical if their files differ', async () => {
  const service = await startService();
  for (const [runId, text] of Object.entries({ first: 'total 1', again: 'total 1', other: 'total 2' })) {
    const dir = workspaceWith();
    const turn = await startTurn(service, runId, dir);
    await turn.batch(shellWrites(dir, { 'out.txt': text }));
    await turn.end();
  }
  const diff = (other) => `diff(against: "${other}") { identical fileChanges { nodes { path kind } } }`;
  expect(
    (await service.graphql(`{ run(id: "first") { again: ${diff('again')} other: ${diff('other')} } }`)).run,
  ).toEqual({
    again: { identical: true, fileChanges: { nodes: [] } },
    other: { identical: false, fileChanges: { nodes: [{ path: 'out.txt', kind: 'MODIFIED' }] } },
  });
  // A hash would let a caller with no token guess a short file.
  const { body } = await service.call('/runs/first/diff/other');
  expect([body.files, body.fileChanges]).toEqual([undefined, [{ path: 'out.txt', kind: 'modified' }]]);
  const { code, stdout } = await cli(['diff', 'first', 'other', '--store-dir', service.storeDir]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/~ out\.txt\n +total \[-1-\]\{\+2\+\}/);
});

describe('the command', () => {
  test('show lists the files under the call that changed them', async () => {
    const { ocdt } = await recordedJob();
    expect((await ocdt(['show', 'job'])).stdout).toMatch(/← exec.*\n +~ src\/price\.js\n/);
    expect((await ocdt(['show', 'job', '--at', '3'])).stdout).toMatch(/~ src\/price\.js/);
  });

  test('files lists a folder and prints a file, at the end or at a checkpoint', async () => {
    const { ocdt } = await recordedJob();
    const { stdout } = await ocdt(['files']);
    expect(stdout).toMatch(/node_modules +left out: ignored\n.*src\/\n.*10 B +src\/price\.js\n$/);
    expect(stdout).not.toContain('logo.png');
    expect((await ocdt(['files', 'job', 'src/price.js'])).stdout).toBe('price * 3\n');
    expect((await ocdt(['files', 'job', 'src/price.js', '--at', '0'])).stdout).toBe('price * 2\n');
    expect((await ocdt(['files', 'job', 'logo.png', '--at', '0', '--json'])).json()).toMatchObject({
      exact: true,
      base64: BYTES.toString('base64'),
    });
    expect((await ocdt(['files', 'job', 'src', '--json'])).json().files).toMatchObject([{ path: 'src/price.js' }]);
  });

  test.each([
    [['missing.js'], 'There is no "missing.js"'],
    [['node_modules/x'], '"node_modules" was not recorded: ignored'],
    [['logo.png', '--at', '0'], 'is not text'],
    [['src/price.js', '--restore', 'unused'], 'is not a folder'],
  ])('files %j says what is wrong', async (argv, message) => {
    const { ocdt } = await recordedJob();
    const { code, stderr } = await ocdt(['files', 'job', ...argv], { tty: 200 });
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
  });

  test('names and contents cannot control a terminal', async () => {
    const { ocdt } = await recordedJob({ [HOSTILE]: HOSTILE });
    for (const argv of [[], [HOSTILE]]) {
      const { stdout } = await ocdt(['files', 'job', ...argv], { tty: 200, env: { NO_COLOR: '1' } });
      expect(stdout).toContain('evil');
      expect(stdout).not.toMatch(CONTROLS);
    }
  });

  test('files restores into a new or empty folder, and into nothing else', async () => {
    const service = await startService();
    const many = Object.fromEntries(Array.from({ length: 450 }, (_, n) => [`d${n % 3}/f${n}`, `text ${n}`]));
    const dir = workspaceWith({ ...many, 'run.sh': 'x', 'empty/': '', 'bytes.bin': BYTES, 'nothing.txt': '' });
    chmodSync(join(dir, 'run.sh'), 0o750);
    symlinkSync('../elsewhere', join(dir, 'link'));
    const recorded = contentsOf(dir);
    git(writeFiles(dir, { 'node_modules/x': '' }), 'init');
    await (await startTurn(service, 'run', dir)).end();
    const restore = (folder, ...argv) =>
      cli(['files', 'run', ...argv, '--restore', folder, '--store-dir', service.storeDir]);

    const fresh = join(scratchDir(), 'new/folder');
    expect((await restore(fresh)).stdout).toBe(`Restored 454 files into ${fresh}\nNot restored: .git, node_modules\n`);
    expect(contentsOf(fresh)).toEqual(recorded);
    const empty = scratchDir();
    await restore(empty, 'd1');
    expect(contentsOf(empty)).toEqual(contentsOf(join(dir, 'd1')));

    const before = contentsOf(dir);
    expect(await restore(dir)).toMatchObject({ code: 2, stderr: expect.stringContaining('is not empty') });
    expect(await restore(join(dir, 'run.sh'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not a folder'),
    });
    expect(contentsOf(dir)).toEqual(before);
  });

  test('a restore without the token leaves nothing behind', async () => {
    const { url } = await recordedJob();
    const [empty, fresh] = [scratchDir(), join(scratchDir(), 'new')];
    for (const folder of [empty, fresh]) {
      const { code, stderr } = await cli(['files', 'job', '--restore', folder, '--url', url]);
      expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining('token') });
    }
    expect([readdirSync(empty), existsSync(fresh)]).toEqual([[], false]);
  });
});
