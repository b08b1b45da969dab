// What a release exported opens whole. Its stores are the subject of test/store/fixture.test.ts.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchDir, scratchStore } from '../support/scratch.ts';
import { startService } from '../support/service.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures');
const STORED_RUN = 'live/季度';
const FILE = readFileSync(join(FIXTURES, 'release-0.1.0/tree.ocdt.jsonl'), 'utf8');

/** All of a run but its ids, which an import replaces. */
async function recordOf(store, runId: string) {
  const { status, startedAt, endedAt, model, agentId, sessionKey, totals, prompt, reply } = await store.getRun(runId);
  const steps = [];
  for (const checkpoint of await store.getCheckpoints(runId)) {
    const { boundary, origin, createdAt, toolName, args, result, output, usage, durationMs, checkpointId } = checkpoint;
    const context = await store.getContext(checkpointId);
    steps.push({ boundary, origin, createdAt, toolName, args, result, output, usage, durationMs, context });
  }
  return { status, startedAt, endedAt, model, agentId, sessionKey, usage: totals.usage, prompt, reply, steps };
}

describe('a file that 0.1.0 exported', () => {
  it('gives the run and its fork as the store that it came from has them', async () => {
    const storeDir = scratchDir();
    cpSync(join(FIXTURES, 'store-v1'), storeDir, { recursive: true });
    const { store: original } = await scratchStore({ storeDir });
    const originalFork = (await original.listRuns()).find((run) => run.mode === 'fork');
    const { post, store } = await startService();

    const { body } = await post('/import', FILE);
    expect(body).toMatchObject({ imported: 2, warnings: [] });
    const [runId, forkId] = body.runIds;
    expect((await recordOf(store, runId)).steps).toHaveLength(14);
    expect(await recordOf(store, runId)).toEqual(await recordOf(original, STORED_RUN));
    expect(await recordOf(store, forkId)).toEqual(await recordOf(original, originalFork.runId));
    expect(await store.getRun(forkId)).toMatchObject({ parentRunId: runId });
  });

  it('is stored once, and can be replayed', async () => {
    const { post, store, ended, call } = await startService();
    const [runId] = (await post('/import', FILE)).body.runIds;
    expect((await post('/import', FILE)).body.imported).toBe(0);

    const { body: fork } = await post('/fork', {
      sourceRunId: runId,
      sourceCheckpointId: (await store.getCheckpoints(runId))[1].checkpointId,
      modelOverride: { mode: 'captured' },
      toolPolicyMap: { '*': 'reuse_result' },
    });
    await ended(fork.runId);
    expect((await call(`/runs/${runId}/diff/${fork.runId}`)).body.identical).toBe(true);
  });
});
