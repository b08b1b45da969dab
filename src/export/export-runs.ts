import { VERSION } from '../client/product.ts';
import { noSuchRun } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { Store } from '../store/contracts/store.ts';
import { createPacer } from '../util/pacer.ts';
import { FileLines } from '../workspace/transfer/file-lines.ts';
import { ContentLines, type Filter, lineOf } from './content-lines.ts';
import { sourcesFirst, withForkTrees } from './fork-tree.ts';
import { EXPORT_TYPE, versionFor } from './format.ts';
import { pathMover, spellingsOfFolder } from './moved-paths.ts';
import { anonymousSessionKey, peopleIn } from './redaction/people.ts';
import type { Redactor } from './redaction/redactor.ts';
import { type CaseParts, type LineParts, runLines } from './run-lines.ts';

type ExportSource = Pick<Store, 'current' | 'reader' | 'upkeep' | 'files'>;

export interface ExportOptions {
  /** One run, or several. */
  runId: string | readonly string[];
  /** The whole fork tree that each run is part of, from its root down. */
  tree: boolean;
  redact: boolean;
  /** With the recorded files of the workspace. */
  files?: boolean;
  /** Makes the export of one run, redacted and with files, into a suite's case. */
  asCase?: CaseParts & { redactor: Redactor; workspace: { from: string[]; to: string } };
}

type PartsWith = (filter: Filter) => LineParts;

/** The export's lines, each with its line break. Rejects with NOT_FOUND before there is any. */
export async function exportRuns(store: ExportSource, options: ExportOptions): Promise<AsyncIterable<string>> {
  const reader = await store.current();
  const runIds = [...new Set([options.runId].flat())];
  const named = (await reader.runs(runIds)).map((run, at) => {
    if (!run) throw noSuchRun(runIds[at] ?? '', 'runId');
    return run;
  });
  const runs = sourcesFirst(options.tree ? await withForkTrees(reader, named) : named);
  return exportLines(
    store,
    runs.map(({ runId }) => runId),
    options,
  );
}

async function* exportLines(store: ExportSource, runIds: string[], options: ExportOptions): AsyncGenerator<string> {
  const { reader, upkeep } = store;
  const { redact, files = false, asCase } = options;
  const move = pathMover(asCase?.workspace.from ?? [], asCase?.workspace.to ?? '');
  const partsWith: PartsWith = (filter) => ({
    reader,
    asCase,
    filter: (value) => filter(move(value)),
    shared: new ContentLines(reader, filter, move),
    files: files ? new FileLines(store.files, filter, redact, move) : undefined,
  });
  const holds = new Map(runIds.map((runId) => [runId, upkeep.hold(runId)]));
  try {
    // Read again, because a run could be deleted until it was held.
    const runs = (await reader.runs(runIds)).filter((run) => run !== undefined);
    if (runs.length === 0) throw noSuchRun(runIds[0] ?? '', 'runId');
    yield lineOf({
      type: EXPORT_TYPE,
      version: versionFor(runs, files),
      writtenBy: VERSION,
      redacted: redact,
      files: files || undefined,
      workspacePaths: asCase ? [asCase.workspace.to] : files ? workspacePathsOf(runs) : undefined,
      savedAt: asCase && Date.now(),
    });
    const redactor = redact ? await taught(asCase?.redactor ?? (await newRedactor()), runs, partsWith) : undefined;
    const parts = partsWith((value) => (redactor ? redactor.redact(value) : value));
    const pace = createPacer();
    for (const run of runs) {
      const sessionKey = redactor ? anonymousSessionKey(run, redactor) : run.sessionKey;
      for await (const line of runLines({ ...run, sessionKey }, parts)) {
        yield line;
        await pace();
      }
      // A slow reader keeps only the runs that it has yet to read.
      holds.get(run.runId)?.();
      holds.delete(run.runId);
    }
    yield lineOf({ type: 'end', runs: runs.length, redacted: redactor?.count ?? 0 });
  } finally {
    for (const release of holds.values()) release();
  }
}

/** The names that the runs' texts have for their workspace, so that an importer can put its own in their place. */
const workspacePathsOf = (runs: DebugRun[]): string[] => [
  ...new Set(runs.flatMap(({ workspaceDir }) => (workspaceDir === undefined ? [] : spellingsOfFolder(workspaceDir)))),
];

/** Loaded here, so that a service that never exports never loads the rules. */
export const newRedactor = async (): Promise<Redactor> => new (await import('./redaction/redactor.ts')).Redactor();

/** Goes through the export once without sending it, to find the secrets. */
async function taught(redactor: Redactor, runs: DebugRun[], partsWith: PartsWith): Promise<Redactor> {
  for (const id of runs.flatMap(peopleIn)) redactor.hide(id);
  const parts = partsWith((value) => redactor.learn(value).then(() => value));
  const pace = createPacer();
  for (const run of runs) for await (const _line of runLines(run, parts)) await pace();
  await redactor.finishLearning();
  return redactor;
}
