import { spawn } from 'node:child_process';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CheckpointAddedDocument, createClient, ListRunsDocument, RunUpdatedDocument } from '../../src/client/index.ts';
import { scratchStore } from '../support/scratch.ts';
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
