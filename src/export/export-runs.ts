import { UserError } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import { VERSION } from '../settings.ts';
import type { StoreBackend } from '../store/backend.ts';
import type { CheckpointStore } from '../store/checkpoint-store.ts';
import { createPacer } from '../util/pacer.ts';
import { lineOf } from './content-lines.ts';
import { EXPORT_TYPE, EXPORT_VERSION } from './format.ts';
import type { Redactor } from './redaction/redactor.ts';
import { type RunSnapshot, runLines } from './run-lines.ts';

export interface ExportOptions {
  runId: string;
  /** The whole fork tree that the run is part of, from its root down. */
  tree: boolean;
  redact: boolean;
}

/** The export's lines, each with its line break. Rejects with NOT_FOUND before there is any. */
export async function exportRuns(store: CheckpointStore, options: ExportOptions): Promise<AsyncIterable<string>> {
  const backend = await store.current();
  const [run] = await backend.runs([options.runId]);
  if (!run) throw new UserError('NOT_FOUND', `There is no run "${options.runId}".`, 'runId');
  const runs = options.tree ? await treeOf(backend, run) : [run];
  const snapshots = runs.map((member) => ({ run: member, checkpoints: member.totals?.checkpoints ?? 0 }));
  return exportLines(backend, snapshots, options.redact);
}

/** Each run comes after its source. */
async function treeOf(backend: StoreBackend, member: DebugRun): Promise<DebugRun[]> {
  let root = member;
  for (const seen = new Set<string>(); root.parentRunId !== undefined && !seen.has(root.runId); ) {
    seen.add(root.runId);
    const [parent] = await backend.runs([root.parentRunId]);
    root = parent ?? root;
  }
  const tree = new Map([[root.runId, root]]);
  for (const parentRunId of tree.keys()) {
    const [forks = []] = await backend.query([{ filter: { parentRunId }, first: 'oldest' }]);
    for (const fork of forks) tree.set(fork.runId, fork);
  }
  return [...tree.values()];
}

async function* exportLines(backend: StoreBackend, runs: RunSnapshot[], redact: boolean): AsyncGenerator<string> {
  const holds = runs.map(({ run }) => backend.retain(run.runId));
  try {
    yield lineOf({ type: EXPORT_TYPE, version: EXPORT_VERSION, writtenBy: VERSION, redacted: redact });
    const redactor = redact ? await redactorFor(backend, runs) : undefined;
    const pace = createPacer();
    for await (const line of runLines(backend, runs, (value) => (redactor ? redactor.redact(value) : value))) {
      yield line;
      await pace();
    }
    yield lineOf({ type: 'end', runs: runs.length, redacted: redactor?.count ?? 0 });
  } finally {
    for (const release of holds) release();
  }
}

/** Goes through the export once without sending it, to find the secrets. */
async function redactorFor(backend: StoreBackend, runs: RunSnapshot[]): Promise<Redactor> {
  // Loaded here, so that a gateway that never exports never loads the rules.
  const redactor = new (await import('./redaction/redactor.ts')).Redactor();
  const pace = createPacer();
  for await (const _line of runLines(backend, runs, (value) => redactor.learn(value).then(() => value))) await pace();
  await redactor.finishLearning();
  return redactor;
}
