import type { DebugRun } from '../model/run.ts';
import type { StoreReader } from '../store/contracts/reader.ts';

/** The runs with all their ancestors and forks. A fork knows its root, so a deleted run cuts no branch off. */
export async function withForkTrees(reader: StoreReader, members: DebugRun[]): Promise<DebugRun[]> {
  const found = new Map(members.map((run) => [run.runId, run]));
  const ids = new Set(found.keys());
  for (const runId of ids) {
    const [run] = found.has(runId) ? [found.get(runId)] : await reader.runs([runId]);
    const forks = await reader.query([
      { filter: { parentRunId: runId }, first: 'oldest' },
      { filter: { rootRunId: runId }, first: 'oldest' },
    ]);
    for (const relative of [run ?? [], ...forks].flat()) {
      found.set(relative.runId, relative);
      for (const id of [relative.runId, relative.parentRunId, relative.fork?.rootRunId]) if (id) ids.add(id);
    }
  }
  return [...found.values()].sort((a, b) => a.startedAt - b.startedAt);
}

/** Keeps the order, but for moving each source ahead of its forks: an importer links a fork to an earlier run only. */
export function sourcesFirst(runs: DebugRun[]): DebugRun[] {
  const waiting = new Map<string | undefined, DebugRun>(runs.map((run) => [run.runId, run]));
  return runs.flatMap(({ runId }) => {
    const line: DebugRun[] = [];
    for (let run = waiting.get(runId); run; run = waiting.get(run.parentRunId)) {
      waiting.delete(run.runId);
      line.push(run);
    }
    return line.reverse();
  });
}
