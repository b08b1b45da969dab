import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { RunWriter } from '../../src/recording/run-writer.ts';

export const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();

export const bytesIn = (dir: string) => filesIn(dir).reduce((sum, path) => sum + statSync(path).size, 0);

/** Call it on a closed store only: closing any descriptor of a database drops this process's lock on it. */
export const contentsOf = (dir: string) => Object.fromEntries(filesIn(dir).map((path) => [path, readFileSync(path)]));

export const trashIn = (dir: string) => readdirSync(join(dir, '.store')).filter((name) => name.startsWith('deleted-'));

/** Text that is the same for a seed, and does not compress much. */
export function noise(seed: number, length: number) {
  let state = seed * 2654435761 + 1;
  const bytes = Buffer.alloc(length);
  for (let at = 0; at < length; at += 1) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    bytes[at] = 97 + ((state >>> 16) % 26);
  }
  return bytes.toString();
}

export const finishedRun = (runId: string, fields = {}) => ({
  ...{ runId, mode: 'live', status: 'completed', startedAt: 1000 },
  ...fields,
});

/** Everything that can be read of a run. */
export async function readWhole(store, runId: string) {
  const checkpoints = await store.getCheckpoints(runId);
  const contexts = [];
  for (const { checkpointId } of checkpoints) contexts.push(await store.getContext(checkpointId));
  return { run: await store.getRun(runId), checkpoints, contexts };
}

/** A fork as the store sees it: the source's first checkpoints by reference, then a reply of its own. */
export async function inherit(store, sourceId: string, runId: string, count = Infinity, reply = `reply of ${runId}`) {
  await store.current();
  const release = store.upkeep.hold(sourceId);
  const checkpoints = await store.getCheckpoints(sourceId);
  const writer = new RunWriter(store.writer, {
    ...{ runId, mode: 'fork', status: 'running', startedAt: Date.now(), parentRunId: sourceId },
  });
  for (const checkpoint of checkpoints.slice(0, count)) writer.copy(checkpoint, { origin: 'INHERITED' }, true);
  writer.modelResult({ output: { role: 'assistant', content: reply } });
  writer.end('completed');
  release();
}
