import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { jsonl, TWO_TURNS, transcript } from '../import/files.ts';
import { scratchDir } from '../support/scratch.ts';
import { eventually } from '../support/service.ts';
import { cli, impostor, REPORT, scratchFile, setUp, startCli } from './support.ts';

const session = (id = 'session-1') => jsonl(transcript(TWO_TURNS, { id }));

describe('import', () => {
  test('a file gives its runs once, from a path or the standard input', async () => {
    const { ocdt, env, ids } = await setUp({ empty: true });
    expect((await ocdt('import', scratchFile('a.jsonl', session()))).stdout).toMatch(/a\.jsonl {2}2 runs\n/);
    expect((await cli(['import', '-'], { env, stdin: session() })).stdout).toContain('2 runs, nothing new');
    expect(await ids()).toHaveLength(2);
  });

  test("a folder gives its transcripts and each bundle's events, and nothing twice", async () => {
    const { ocdt } = await setUp({ empty: true });
    const folder = scratchDir();
    mkdirSync(join(folder, 'bundle'));
    const wanted = ['a.jsonl', 'b.jsonl.reset.2026-03-01', 'bundle/events.jsonl', 'c.jsonl.gz'];
    const unwanted = [
      'a.trajectory.jsonl',
      'a.checkpoint.1.jsonl',
      'b.trajectory.jsonl',
      'c.trajectory.jsonl.deleted.2026-03-01',
      'a.jsonl.lock',
      'bundle/manifest.json',
      'bundle/x.jsonl',
    ];
    for (const name of [...wanted, ...unwanted]) {
      scratchFile(name, name.endsWith('.gz') ? gzipSync(session(name)) : session(name), folder);
    }
    scratchFile('log.jsonl', '{"level":"info"}\n', folder);
    const { code, json } = await ocdt('import', folder, '--json');
    expect(code).toBe(0);
    expect(json().map(({ path, imported, skipped }) => [path.slice(folder.length + 1), imported, skipped])).toEqual([
      ...wanted.map((name) => [name, 2, false]),
      ['log.jsonl', 0, true],
    ]);
  });

  test('a refused file is an error that does not stop the next, and a damaged line is a warning', async () => {
    const { ocdt, ids } = await setUp({ empty: true });
    const wrong = scratchFile('notes.txt', 'no JSON here\n'.repeat(500_000));
    const { code, stderr } = await ocdt('import', wrong, scratchFile('torn.jsonl', `${session()}{"type":`));
    expect(code).toBe(2);
    expect(stderr).toMatch(/error: .*notes\.txt: .*transcript/);
    expect(stderr).toMatch(/warning: .*torn\.jsonl: Line 11/);
    expect(await ids()).toHaveLength(2);
  });

  test('a missing file or an empty folder is named, and nothing is imported', async () => {
    const { ocdt, ids } = await setUp({ empty: true });
    const good = scratchFile('a.jsonl', session());
    expect((await ocdt('import', good, '/no/such.jsonl')).stderr).toContain('Cannot read /no/such.jsonl');
    expect((await ocdt('import', good, scratchDir())).stderr).toContain('holds no .jsonl file');
    expect(await ids()).toEqual([]);
  });
});

describe('export', () => {
  const SECRET = 'hunter2-correct-horse';
  const steps = [{ calls: [{ tool: 'login', args: { password: SECRET } }] }, { text: 'In.' }];

  test('hides secrets and counts them, unless told not to', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    await record({ runId: 'a/b?c', steps });
    const hidden = await ocdt('export', 'last');
    expect(hidden.stdout).toContain('[REDACTED:');
    expect(hidden.stdout).not.toContain(SECRET);
    expect(hidden.stderr).toContain('Hid 1 secret value.');
    const plain = await ocdt('export', 'last', '--no-redact');
    expect([plain.stdout.includes(SECRET), plain.stderr.includes('Secrets were left in')]).toEqual([true, true]);
  });

  test('a packed fork tree is private, and imports elsewhere', async () => {
    const { ocdt } = await setUp();
    await ocdt('fork', 'last', '--captured');
    const path = join(scratchDir(), 'tree.jsonl.gz');
    expect((await ocdt('export', 'last', '--tree', '-o', path, '--json')).json()).toMatchObject({ path, runs: 2 });
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect(gunzipSync(readFileSync(path)).toString()).toContain('"ocdt-export"');
    const elsewhere = await setUp({ empty: true });
    const [{ runIds }] = (await elsewhere.ocdt('import', path, '--json')).json();
    expect((await elsewhere.ocdt('diff', ...runIds)).code).toBe(0);
  });

  test('several runs go into one file', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    for (const runId of ['a&b', 'second', 'third']) await record({ runId, steps });
    const path = join(scratchDir(), 'suite.jsonl');
    expect((await ocdt('export', 'a&b', 'third', '-o', path)).stdout).toContain('Exported 2 runs');
    expect(readFileSync(path, 'utf8').match(/(?<="type":"run","runId":")[^"]+/g)).toEqual(['a&b', 'third']);
  });

  test('one that breaks off leaves the old file alone', async () => {
    const { url } = await impostor((request, response) => {
      const lastRun = { data: { lastRun: { id: REPORT } } };
      response.end(request.url === '/graphql' ? JSON.stringify(lastRun) : '{"type":"ocdt-export"}\n');
    });
    const folder = scratchDir();
    const path = scratchFile('out.jsonl', 'old', folder);
    expect(await cli(['export', 'last', '-o', path, '--url', url])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('broke off'),
    });
    expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['out.jsonl'], 'old']);
  });

  test('a path that cannot be written is named', async () => {
    const { ocdt } = await setUp();
    expect((await ocdt('export', 'last', '-o', '/no/such/out.jsonl')).stderr).toContain('Cannot write /no/such/out');
  });
});

describe('serve', () => {
  async function serving(argv: string[], options = {}) {
    const serve = startCli(['serve', '--port', '0', '--json', ...argv], options);
    return { ...serve, ...(await eventually(() => JSON.parse(serve.printed.stdout))) };
  }

  test('given files go into a scratch store, which forks, and is gone afterwards', async () => {
    const own = scratchDir();
    const file = scratchFile('a.jsonl', session());
    const { storeDir, runIds, interrupt } = await serving([file], { env: { OCDT_STORE_DIR: own } });
    expect((await cli(['fork', runIds[0], '--captured', '--store-dir', storeDir])).stdout).toContain('identical');
    expect((await interrupt()).code).toBe(0);
    expect([existsSync(storeDir), readdirSync(own)]).toEqual([false, []]);
  });

  test('with --store-dir the runs stay', async () => {
    const storeDir = scratchDir();
    await (await serving([scratchFile('a.jsonl', session()), '--store-dir', storeDir])).interrupt();
    await serving(['--store-dir', storeDir]);
    expect((await cli(['runs', '--json', '--store-dir', storeDir])).json()).toHaveLength(2);
  });

  test('it guards reading where the gateway does', async () => {
    const config = { plugins: { entries: { [PLUGIN_ID]: { config: { auth: 'all' } } } } };
    const env = { OPENCLAW_CONFIG_PATH: scratchFile('openclaw.json', JSON.stringify(config)) };
    const { url, runIds } = await serving([scratchFile('a.jsonl', session())], { env });
    expect([runIds.length, (await fetch(`${url}/runs`)).status]).toEqual([2, 401]);
  });

  test('a port in use, and a file of another kind, end it with the cause', async () => {
    const { port } = new URL((await impostor(() => {})).url);
    expect(await cli(['serve', '--port', port])).toMatchObject({ code: 2, stderr: expect.stringContaining('--port') });
    const refused = await cli(['serve', '--port', '0', scratchFile('a.txt', 'text')]);
    expect(refused).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('a.txt') });
  });
});
