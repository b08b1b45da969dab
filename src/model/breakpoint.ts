import { selects } from './call-selector.ts';
import type { JsonObject } from './json.ts';
import { matchesPattern } from './patterns.ts';

export const BREAKPOINT_SCOPES = ['all', 'live', 'forks'] as const;
export type BreakpointScope = (typeof BREAKPOINT_SCOPES)[number];

export const TIMEOUT_ACTIONS = ['continue', 'block'] as const;
export type TimeoutAction = (typeof TIMEOUT_ACTIONS)[number];

/** OpenClaw aborts a run that has made no progress for six minutes. */
export const MAX_PAUSE_MS = 5 * 60_000;

export interface Breakpoint {
  id: string;
  /** A tool's name or a pattern. Left out for a breakpoint on model calls alone. */
  tool?: string;
  args?: JsonObject;
  /** It stops a fork before each model call. */
  modelCalls: boolean;
  agentId?: string;
  /** A pattern. */
  sessionKey?: string;
  scope: BreakpointScope;
  once: boolean;
  /** The longest pause, and what becomes of a call that nobody has resumed by then. */
  pauseMs: number;
  onTimeout: TimeoutAction;
  createdAt: number;
  expiresAt: number;
}

/** Where a run is about to call a tool or, with no `toolName`, its model. */
export interface Stop {
  agentId?: string;
  sessionKey?: string;
  toolName?: string;
  args?: unknown;
  workspaceDir?: string;
}

export function appliesToSession(breakpoint: Breakpoint, { agentId, sessionKey = '' }: Stop): boolean {
  if (Date.now() >= breakpoint.expiresAt) return false;
  if (breakpoint.agentId !== undefined && breakpoint.agentId !== agentId) return false;
  return breakpoint.sessionKey === undefined || matchesPattern(breakpoint.sessionKey, sessionKey);
}

export function stopsAt(breakpoint: Breakpoint, stop: Stop): boolean {
  const { toolName, args, workspaceDir } = stop;
  if (!appliesToSession(breakpoint, stop)) return false;
  if (toolName === undefined) return breakpoint.modelCalls;
  const { tool } = breakpoint;
  return tool !== undefined && selects({ tool, args: breakpoint.args }, { toolName, args }, workspaceDir);
}

/** What the user decides at a pause. With nothing in it, the run goes on. */
export interface Resolution {
  args?: JsonObject;
  /** The reason, which the model gets in place of a result. */
  block?: string;
  /** The rest is for forks only. */
  result?: unknown;
  isError?: boolean;
  /** Pause again at the fork's next call. */
  step?: boolean;
  userMessage?: string;
  systemPrompt?: string;
  messages?: { index: number; text: string }[];
}

export const PAUSE_ACTIONS = ['continued', 'changed', 'blocked', 'answered'] as const;

/** What a step's record says of its pause. */
export interface PauseRecord {
  action: (typeof PAUSE_ACTIONS)[number];
  waitedMs: number;
  /** Nobody resumed it, so the action is the breakpoint's own. */
  unattended?: boolean;
}

/** How a pause ended. */
export interface Resumed {
  resolution: Resolution;
  record: PauseRecord;
}

const NOBODY_RESUMED = 'A breakpoint held this call and nobody let it go on, so it did not run.';

/** With no `resolution`, nobody resumed the pause. */
export function resumed(onTimeout: TimeoutAction, waitedMs: number, resolution?: Resolution): Resumed {
  const decided = resolution ?? (onTimeout === 'block' ? { block: NOBODY_RESUMED } : {});
  return {
    resolution: decided,
    record: { action: actionOf(decided), waitedMs: Math.round(waitedMs), ...(!resolution && { unattended: true }) },
  };
}

export function actionOf({
  args,
  block,
  result,
  userMessage,
  systemPrompt,
  messages,
}: Resolution): PauseRecord['action'] {
  if (block !== undefined) return 'blocked';
  if (result !== undefined) return 'answered';
  return [args, userMessage, systemPrompt, messages].some((change) => change !== undefined) ? 'changed' : 'continued';
}
