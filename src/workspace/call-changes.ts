import { describeOpenClawCall } from '../host/openclaw-calls.ts';
import type { CheckpointHeader } from '../model/checkpoint.ts';
import { mayChangeFiles } from '../model/openclaw-tools.ts';
import type { ToolStep } from '../model/steps.ts';
import type { FileChange } from '../model/workspace.ts';
import { compareSnapshots } from './snapshots/reader.ts';
import type { SnapshotReader } from './workspaces.ts';

type Call = ToolStep<CheckpointHeader>;

export interface CallChanges {
  changes: FileChange[];
  /** False where a snapshot is inexact, or another call that ran with this one may have made them. */
  exact: boolean;
}

export interface CallSources {
  snapshots: SnapshotReader;
  workspaceDir: string | undefined;
  argsOf(call: Call): Promise<unknown>;
}

/**
 * What one call changed. Calls that run together have their changes scanned together, so a file goes to the file tool
 * that names it, and the rest to each call that could have written it. Undefined where the files were not recorded.
 */
export async function changesOfCall(call: Call, sources: CallSources): Promise<CallChanges | undefined> {
  const batch = call.parent?.nested ?? call.requestedBy?.calls ?? [call];
  const together = call.parent ? await changesOfCall(call.parent, sources) : await changesOfBatch(batch, sources);
  if (!together || !call.after) return undefined;
  if (together.changes.length === 0) return together;
  const writers = batch.filter(couldWrite);
  if (!writers.includes(call)) return { changes: [], exact: true };
  if (writers.length === 1) return together;

  const own = await pathsOf(call, sources);
  const ofOthers = await Promise.all(writers.filter((other) => other !== call).map((other) => pathsOf(other, sources)));
  const namedByOthers = new Set(ofOthers.flatMap((paths) => paths ?? []));
  const changes = together.changes.filter(({ path }) => (own ? own.includes(path) : !namedByOthers.has(path)));
  const isShared = own ? own.some((path) => namedByOthers.has(path)) : ofOthers.includes(undefined);
  return { changes, exact: together.exact && !isShared };
}

/** Each call of a batch asks about all the others, and a script can make a thousand. */
const knownPaths = new WeakMap<Call, Promise<readonly string[] | undefined>>();

/** The paths that a file tool's call writes. Undefined for any other call, which may write anywhere. */
function pathsOf(call: Call, { workspaceDir, argsOf }: CallSources): Promise<readonly string[] | undefined> {
  const named = (args: unknown): readonly string[] | undefined => {
    const { kind, writes } = describeOpenClawCall(call.name, args, workspaceDir);
    return kind === 'file' && !writes.files.includes('.') ? writes.files : undefined;
  };
  const paths = knownPaths.get(call) ?? argsOf(call).then(named);
  knownPaths.set(call, paths);
  return paths;
}

const couldWrite = ({ name, after }: Call): boolean =>
  mayChangeFiles(name) && after?.origin !== 'FORBIDDEN' && after?.origin !== 'MOCKED';

async function changesOfBatch(batch: readonly Call[], { snapshots }: CallSources): Promise<CallChanges | undefined> {
  const ends = batch.flatMap(({ after }) => after ?? []);
  const lastEnd = ends.reduce((last, end) => (end.index > (last?.index ?? -1) ? end : last), ends.at(0));
  const compared = await compareSnapshots(snapshots, batch[0]?.before?.workspace, lastEnd?.workspace);
  if (!compared) return undefined;
  const { before, after, changes } = compared;
  return { changes, exact: before.inexact === undefined && after.inexact === undefined };
}
