import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { CheckpointAddedDocument, createClient, ListRunsDocument, RunUpdatedDocument } from '../../src/client/index.ts';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';

describe('the typed client', () => {
  it('runs operations with the token, and throws errors with their code', async () => {
    const { url, token, hooks, plugin } = await startService({ auth: 'all' });
    recordTurn(hooks, { runId: 'r1' });
    const client = createClient({ url, token });

    expect((await client.request(ListRunsDocument)).runs.nodes).toMatchObject([{ id: 'r1', toolCallCount: 3 }]);
    await expect(client.request(ListRunsDocument, { first: 9999 })).rejects.toMatchObject({ code: 'TOO_LARGE' });
    await expect(createClient({ url }).request(ListRunsDocument)).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
    await expect(createClient({ url }).subscribe(RunUpdatedDocument, { after: '0' }).next()).rejects.toMatchObject({
      code: 'UNAUTHORIZED',
    });
    await plugin.close();
    await expect(client.request(ListRunsDocument)).rejects.toMatchObject({ code: 'UNREACHABLE' });
  });

  it('resumes a subscription by itself across restarts, and loses and repeats nothing', async () => {
    let service = await startService();
    const { storeDir, url } = service;
    const { port } = service.plugin._server;
    const stop = new AbortController();
    const seen = [];
    let connected = false;
    const onConnectionChange = (state) => {
      connected = state;
    };
    const following = (async () => {
      for await (const { checkpointAdded } of createClient({ url }).subscribe(
        CheckpointAddedDocument,
        {},
        { signal: stop.signal, onConnectionChange },
      )) {
        seen.push(`${checkpointAdded.checkpoint.run.id}:${checkpointAdded.checkpoint.index}`);
      }
    })();

    for (const [n, runId] of ['a', 'b'].entries()) {
      await eventually(() => expect(connected).toBe(true));
      await service.plugin.close();
      await eventually(() => expect(connected).toBe(false));
      const offline = await scratchStore({ storeDir });
      recordTurn(offline.hooks, { runId, steps: [] });
      await offline.close();
      service = await startService({ storeDir, port });
      await eventually(() => expect(seen).toHaveLength(2 * (n + 1)));
    }
    stop.abort();
    await following;
    expect(seen).toEqual(['a:0', 'a:1', 'b:0', 'b:1']);
  });
});

describe('a subscription whose socket', () => {
  /** Treats each connection as `greet` says, and counts them. */
  async function subscribeTo(greet) {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    const seen = { connections: 0 };
    server.on('connection', (socket) => {
      seen.connections += 1;
      socket.once('message', () => greet(socket));
    });
    await once(server, 'listening');
    const stop = new AbortController();
    onTestFinished(() => {
      stop.abort();
      server.close();
    });
    const client = createClient({ url: `http://127.0.0.1:${server.address().port}` });
    return { seen, next: client.subscribe(RunUpdatedDocument, { after: '0' }, { signal: stop.signal }).next() };
  }

  it.each([4004, 4005, 4400, 4401, 4403, 4406, 4409, 4429, 4500, 1002, 1008, 1009, 1011])(
    'is closed with the fatal code %i fails at once',
    async (code) => {
      const { seen, next } = await subscribeTo((socket) => socket.close(code, 'The reason.'));
      await expect(next).rejects.toMatchObject({ name: 'ClientError', message: 'The reason.' });
      expect(seen.connections).toBe(1);
    },
  );

  it('speaks another protocol fails at once', async () => {
    const { next } = await subscribeTo((socket) => socket.send('hello'));
    await expect(next).rejects.toMatchObject({ code: 'PROTOCOL_ERROR' });
  });

  it.each([1001, 1012, 4408])('is closed with the passing code %i connects again', async (code) => {
    const { seen } = await subscribeTo((socket) => socket.close(code));
    await eventually(() => expect(seen.connections).toBeGreaterThan(1));
  });
});

describe("the docs' codegen.ts", () => {
  it('generates documents that Node runs with the client', { timeout: 120_000 }, async () => {
    const root = join(import.meta.dirname, '../..');
    const docs = readFileSync(join(root, 'docs/graphql.md'), 'utf8');
    const [, config] = /this `codegen\.ts`:\s+```ts codegen\n(.*?)```/s.exec(docs);
    const { url, hooks } = await startService();
    recordTurn(hooks, { runId: 'r1' });
    const cwd = scratchDir();
    for (const folder of ['src', 'node_modules/@ocdb']) mkdirSync(join(cwd, folder), { recursive: true });
    symlinkSync(root, join(cwd, 'node_modules/@ocdb/plugin'));
    for (const scope of ['@graphql-codegen', '@graphql-typed-document-node']) {
      symlinkSync(join(root, 'node_modules', scope), join(cwd, 'node_modules', scope));
    }
    const files = {
      'package.json': '{ "type": "module" }',
      'codegen.ts': config,
      'src/mine.graphql': 'query Mine { runs { nodes { id status } } }',
      'src/main.ts': `
        import { createClient } from '../node_modules/@ocdb/plugin/src/client/index.ts';
        import { MineDocument } from './generated/graphql.ts';
        import './generated/index.ts';
        console.log(JSON.stringify(await createClient({ url: process.argv[2] }).request(MineDocument)));`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd });

    await node(join(root, 'node_modules/.bin/graphql-codegen'));
    expect(JSON.parse((await node('src/main.ts', url)).stdout).runs.nodes).toEqual([{ id: 'r1', status: 'COMPLETED' }]);
  });
});

describe('the example watcher', () => {
  it('replays a failed run without effects, and prints the outcome', async () => {
    const { url, hooks } = await startService();
    const watcher = spawn(process.execPath, ['examples/replay-failures.ts', url, '0']);
    onTestFinished(() => void watcher.kill());
    let output = '';
    watcher.stdout.on('data', (chunk) => {
      output += chunk;
    });
    recordTurn(hooks, { runId: 'good' });
    recordTurn(hooks, { runId: 'bad', steps: [{ calls: [{ tool: 'execute_sql' }] }, { error: 'boom' }] });
    await eventually(() => expect(output).toMatch(/^bad failed \(boom\); replayed as fork-\w+, FAILED: identical\n$/));
  });
});
