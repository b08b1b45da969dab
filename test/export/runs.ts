import { exportRuns } from '../../src/export/export-runs.ts';
import { toolCallNodeId } from '../../src/model/ids.ts';

export async function exported(store, runId, options = {}) {
  const lines = await Array.fromAsync(await exportRuns(store, { runId, tree: false, redact: true, ...options }));
  return lines.map((line) => JSON.parse(line));
}

/** Stores a fork that inherits its source's first three steps, and then misses a call. */
export async function addFork(store, runId: string, sourceRunId: string, settings = {}) {
  const source = await store.getCheckpoints(sourceRunId);
  const callId = toolCallNodeId(source[3].checkpointId);
  const config = {
    sourceRunId,
    sourceCheckpointId: source[2].checkpointId,
    toolPolicyMap: { get_token: 'reuse_result' },
    edits: { toolArgs: [{ toolCallId: callId, args: { n: 2 } }] },
    ...settings,
  };
  const fork = { config, rootRunId: 'root', divergedAt: `ckp-${runId}3`, endReason: 'tool_miss' };
  await store.saveRun({ runId, mode: 'fork', status: 'failed', startedAt: Date.now(), parentRunId: sourceRunId, fork });
  for (const [n, step] of source.slice(0, 4).entries()) {
    const miss = { action: 'stop', nearestCallId: callId, difference: 'n differs' };
    const change = n < 3 ? { origin: 'INHERITED' } : { origin: 'EDITED', miss };
    await store.appendCheckpoint({ ...step, runId, checkpointId: `ckp-${runId}${n}`, ...change });
  }
}
