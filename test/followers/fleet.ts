import { expect, onTestFinished } from 'vitest';
import { startMirror } from '../../src/followers/mirror/start.ts';
import { CheckpointStore } from '../../src/store/checkpoint-store.ts';
import { openPostgres } from '../../src/store/postgres/postgres-backend.ts';
import { memoryLogger, scratchDir, scratchStore } from '../support/scratch.ts';

export const patiently = { timeout: 60_000 };

/** A store with a recorder and a mirror. */
export async function gatewayOn(url: string | undefined, name: string, options = {}) {
  const scratch = await scratchStore(options);
  const mirror = startMirror(scratch.store, { url, name }, scratch.logger);
  const close = async () => {
    await mirror.close();
    await scratch.close();
  };
  onTestFinished(close);
  const copied = async () => {
    await scratch.store.current();
    await expect.poll(() => mirror.status(), patiently).toMatchObject({ behind: 0, error: undefined });
  };
  const failure = async () => {
    await expect.poll(async () => (await mirror.status()).error, patiently).toBeDefined();
    return (await mirror.status()).error;
  };
  return { ...scratch, mirror, copied, failure, close };
}

/** The store of a fleet's server. */
export async function serverOn(url: string) {
  const store = new CheckpointStore({ storeDir: scratchDir() }, () => openPostgres(url, memoryLogger()));
  onTestFinished(() => store.close());
  await store.init();
  return store;
}

export const idsIn = async (store) => (await store.listRuns()).map((run) => run.runId).sort();

/** A run's steps with their content and its last context, less what the fleet gives anew. */
export async function substanceOf(store, runId: string) {
  const checkpoints = await store.getCheckpoints(runId);
  return {
    steps: checkpoints.map(({ runId, checkpointId, seq, ...step }) => step),
    context: await store.getContext(checkpoints.at(-1).checkpointId),
  };
}
