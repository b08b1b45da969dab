import type { DebugRun, RunMode } from '../model/run.ts';
import type { RunFilter } from '../store/contracts/filter.ts';

/** The turns under one key. Imported ones stay apart from those recorded here, though a file can claim the same key. */
export interface Session {
  key: string;
  mode: RunMode;
}

const SESSION_ID = /^session:(live|import):(.+)$/s;

/** An imported transcript names its session by id alone. A fork is no turn, even once imported, and has no session. */
export function sessionOf({ sessionKey, sessionId, mode, parentRunId }: DebugRun): Session | undefined {
  const key = sessionKey ?? sessionId;
  return key === undefined || mode === 'fork' || parentRunId !== undefined ? undefined : { key, mode };
}

export const sessionNodeId = ({ key, mode }: Session): string => `session:${mode}:${key}`;

/** The session that this id would name, whether or not it has any turns. */
export function sessionWithId(id: string): Session | undefined {
  const [, mode, key] = SESSION_ID.exec(id) ?? [];
  return key === undefined ? undefined : { key, mode: mode === 'live' ? 'live' : 'import' };
}

export const turnsOf = ({ key, mode }: Session): RunFilter => ({ sessionKey: key, mode, hasParent: false });
