import { isBasis } from '../model/basis.ts';
import { type CheckpointFields, impliedBasis, ORIGINS } from '../model/checkpoint.ts';
import { isBackgroundSession } from '../model/openclaw-sessions.ts';
import { type DebugRun, RUN_MODES, RUN_STATUSES, TEXT_FACTS } from '../model/run.ts';
import { statusMeant } from '../recording/event-checks.ts';

const END_OF_YEAR_9999 = Date.UTC(10_000, 0, 1) - 1;

const TEXT_FIELDS = [...TEXT_FACTS, 'parentRunId', 'error', 'model'] as const;
const FLAGS = ['senderIsOwner', 'sandboxed', 'coarse', 'background', 'incomplete', 'pinned'] as const;

/** A time that lies too far ahead is taken for microseconds or nanoseconds. */
function sanitizeTime(value: unknown): number | undefined {
  const time = typeof value === 'string' ? Date.parse(value) : value;
  if (typeof time !== 'number' || !Number.isFinite(time) || time < -END_OF_YEAR_9999) return undefined;
  let milliseconds = time;
  while (milliseconds > END_OF_YEAR_9999) milliseconds = Math.floor(milliseconds / 1000);
  return milliseconds;
}

/**
 * A library's caller can put anything in a run. This corrects, in place, the values that a reader could not show, so
 * that one odd run does not fail a whole list.
 */
export function sanitizeRun(run: DebugRun): DebugRun {
  if (!RUN_STATUSES.includes(run.status)) run.status = statusMeant(run.status);
  if (!RUN_MODES.includes(run.mode)) run.mode = 'live';
  run.startedAt = sanitizeTime(run.startedAt) ?? 0;
  if (run.endedAt !== undefined) run.endedAt = sanitizeTime(run.endedAt);
  for (const field of TEXT_FIELDS) {
    const value: unknown = run[field];
    if (value !== null && typeof value === 'object') run[field] = JSON.stringify(value);
  }
  for (const flag of FLAGS) if (run[flag] !== undefined && typeof run[flag] !== 'boolean') run[flag] = undefined;
  if (typeof run.sessionKey === 'string' && isBackgroundSession(run.sessionKey)) run.background ??= true;
  return run;
}

/** The same for a checkpoint. It also sees to it that every tool call's answer has a basis. */
export function sanitizeCheckpoint<T extends CheckpointFields>(checkpoint: T): T {
  checkpoint.createdAt = sanitizeTime(checkpoint.createdAt) ?? 0;
  if (!ORIGINS.includes(checkpoint.origin)) checkpoint.origin = 'LIVE';
  if (checkpoint.boundary === 'after_tool_call' && !isBasis(checkpoint.basis))
    checkpoint.basis = impliedBasis(checkpoint);
  return checkpoint;
}
