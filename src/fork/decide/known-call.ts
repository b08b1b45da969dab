import type { DescribeCall, DescribedCall } from '../../host/contract.ts';
import { NOTHING, type Scope, unionOf } from '../../host/effects.ts';
import { BUILT_FOLDERS } from '../../host/shell-effects.ts';
import type { CallTarget } from '../../model/call-target.ts';
import type { ToolCallRecord } from '../../model/checkpoint.ts';
import { canonicalJson } from '../../model/json.ts';
import type { Snapshot } from '../../model/workspace.ts';

/** The calls of one model output. They ran side by side, so the files are known only before and after them all. */
export interface RecordedBatch {
  /** Rises with each batch. */
  position: number;
  /** How many turns so far began with files that may have been changed from outside. */
  outsideChanges: number;
  records: LedgerRecord[];
  filesBefore?: Snapshot;
  filesAfter?: Snapshot;
}

export interface LedgerRecord extends ToolCallRecord {
  batch?: RecordedBatch;
  /** The calls that a script made. */
  nested?: CallTarget[];
}

/** A call, as the ledger compares it. */
export interface KnownCall extends DescribedCall {
  key: string;
}

/** Describes the calls of one run. */
export type Describe = (toolName: string, args: unknown) => KnownCall;

export const changedFiles = ({ filesBefore, filesAfter }: RecordedBatch): boolean =>
  !filesBefore || filesBefore.tree !== filesAfter?.tree;

export function describerOf(describeCall: DescribeCall, workspaceDir?: string): Describe {
  return (toolName, args) => {
    const call = describeCall(toolName, args, workspaceDir);
    return { ...call, key: canonicalJson([toolName, call.args]) };
  };
}

/** A call that was made tells more than one that is asked for: it may have failed, and the snapshots show whether it wrote. */
export function recordedCall(record: LedgerRecord, describe: Describe): KnownCall {
  const { toolName, args, batch, nested = [], origin, isError } = record;
  const call = describe(toolName, args);
  const parts = nested.map((inner) => describe(inner.toolName, inner.args));
  const { reads, writes } = parts.length > 0 ? unionOf(parts) : call;
  const neverRan = origin === 'FORBIDDEN' || (isError === true && call.kind === 'file');
  // A file that is named may be one that snapshots leave out.
  const files = writes.files.filter((path) => path !== '.' || !batch || changedFiles(batch));
  const isOnlySuspect = call.kind === 'shell' && batch?.records.length === 1 && batch.filesBefore && batch.filesAfter;
  if (files.length === 0 && isOnlySuspect && changedFiles(batch)) files.push('.');
  return { ...call, reads, writes: neverRan ? NOTHING : { ...writes, files } };
}

/** What a recorded call wrote that equal snapshots do not rule out. */
export function unseenWrites({ writes }: KnownCall, { batch }: LedgerRecord): Scope {
  const showsChange = !batch || changedFiles(batch);
  return { ...writes, files: writes.files.filter((path) => !showsChange || BUILT_FOLDERS.includes(path)) };
}
