import type { RunFilter, RunMode, RunStatus } from '../../generated/graphql.ts';
import type { Choices } from '../ui/controls.tsx';

export const STATUSES: Choices<RunStatus | ''> = [
  ['', 'Any status'],
  ['FAILED', 'Failed'],
  ['RUNNING', 'Running'],
  ['COMPLETED', 'Completed'],
  ['ABORTED', 'Aborted'],
  ['INTERRUPTED', 'Interrupted'],
];

export const MODES: Choices<RunMode | ''> = [
  ['', 'Any source'],
  ['LIVE', 'Recorded'],
  ['FORK', 'Forks'],
  ['IMPORT', 'Imported'],
];

export const PERIODS: Choices<string> = [
  ['', 'Any time'],
  ['1', 'Last hour'],
  ['24', 'Last day'],
  ['168', 'Last week'],
];

/** The filters that links set, and that show as chips. */
export const CHIPS = {
  agentId: 'Agent',
  sessionKey: 'Session',
  model: 'Model',
  channel: 'Channel',
  trigger: 'Trigger',
  failedTool: 'Failed tool',
};

const HOUR_MS = 3_600_000;

export const chosen = <Value extends string>(choices: Choices<Value | ''>, given: string | null): Value | '' =>
  choices.find(([value]) => value === given)?.[0] ?? '';

/** What the URL's parameters ask for, heartbeats aside. */
export function filterOf(params: URLSearchParams): RunFilter {
  const hours = Number(chosen(PERIODS, params.get('hours')));
  const filter = {
    status: chosen(STATUSES, params.get('status')),
    mode: chosen(MODES, params.get('mode')),
    startedAfter: hours && new Date(Date.now() - hours * HOUR_MS).toISOString(),
    ...Object.fromEntries(['tool', ...Object.keys(CHIPS)].map((name) => [name, params.get(name)])),
  };
  return Object.fromEntries(Object.entries(filter).filter(([, value]) => value));
}

export const hidesHeartbeats = (params: URLSearchParams): boolean =>
  !params.has('heartbeats') && !params.has('trigger');
