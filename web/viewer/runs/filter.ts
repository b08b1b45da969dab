import { HOUR_MS } from '../../../src/client/amounts.ts';
import type { FindingKind, RunFilter, RunMode, RunOrder, RunStatus } from '../../generated/graphql.ts';
import { FINDING_NAMES } from '../ui/badges.tsx';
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

export const ORDERS: Choices<RunOrder | ''> = [
  ['', 'Newest first'],
  ['COST', 'Dearest first'],
  ['TOKENS', 'Most tokens first'],
  ['DURATION', 'Slowest first'],
];

export const FINDINGS: Choices<FindingKind | 'ANY' | ''> = [
  ['', 'Findings'],
  ['ANY', 'Any finding'],
  ...(Object.entries(FINDING_NAMES) as [FindingKind, string][]),
];

/** The filters that take a text or a date. They show as chips. */
export const TEXT_FILTERS = {
  agentId: 'Agent',
  sessionKey: 'Session',
  model: 'Model',
  channel: 'Channel',
  trigger: 'Trigger',
  failedTool: 'Failed tool',
  problem: 'Problem',
  experimentId: 'Experiment',
  gateway: 'Gateway',
};

export const DATE_FILTERS = { startedAfter: 'From', startedBefore: 'Before' };

/** The filters that are true, false or not given. They show as chips too. */
export const FLAG_FILTERS = {
  anyToolFailed: 'A tool failed',
  pinned: 'Pinned',
  isFork: 'Is a fork',
  background: 'Background work',
  includeTrials: 'With trials',
};

const CHIPS = { ...TEXT_FILTERS, ...DATE_FILTERS, ...FLAG_FILTERS };

const SELECTS = { status: 'Status', mode: 'Source', tool: 'Tool', finding: 'Finding', hours: 'Last hours' };

export const chosen = <Value extends string>(choices: Choices<Value | ''>, given: string | null): Value | '' =>
  choices.find(([value]) => value === given?.toUpperCase())?.[0] ?? '';

const FLAGS = new Map([
  ['yes', true],
  ['true', true],
  ['1', true],
  ['no', false],
  ['false', false],
  ['0', false],
]);

/** Undefined for what is neither a yes nor a no. */
export const flagOf = (given: string | null): boolean | undefined => FLAGS.get(given?.toLowerCase() ?? '');

/** A day starts at the user's own midnight. */
function startOf(day: string | null): string | undefined {
  const time = Date.parse(`${day}T00:00`);
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

/** What the URL's parameters ask for, heartbeats aside. */
export function filterOf(params: URLSearchParams): RunFilter {
  const hours = Number(chosen(PERIODS, params.get('hours')));
  const finding = chosen(FINDINGS, params.get('finding'));
  // A period and a date both hold, so the later start counts.
  const starts = [
    hours ? new Date(Date.now() - hours * HOUR_MS).toISOString() : '',
    startOf(params.get('startedAfter')) ?? '',
  ];
  const filter = {
    status: chosen(STATUSES, params.get('status')),
    mode: chosen(MODES, params.get('mode')),
    ...(finding === 'ANY' ? { anyFinding: true } : { finding }),
    startedAfter: starts.toSorted().at(-1),
    startedBefore: startOf(params.get('startedBefore')),
    ...Object.fromEntries(['tool', ...Object.keys(TEXT_FILTERS)].map((name) => [name, params.get(name)])),
  };
  const flags = Object.keys(FLAG_FILTERS).flatMap((name) =>
    flagOf(params.get(name)) === undefined ? [] : [[name, flagOf(params.get(name))]],
  );
  return Object.fromEntries([...Object.entries(filter).filter(([, value]) => value), ...flags]);
}

/** What another page takes over of a page's parameters. */
export const filtersIn = (params: URLSearchParams): URLSearchParams =>
  new URLSearchParams([...params].filter(([name]) => Object.hasOwn(SELECTS, name) || Object.hasOwn(CHIPS, name)));

/** A chip is shown only for a filter that holds. */
export const chipsIn = (params: URLSearchParams): [name: string, text: string][] =>
  Object.entries(CHIPS).flatMap(([name, label]) => {
    const value = params.get(name);
    const isIgnored =
      (name in FLAG_FILTERS && flagOf(value) === undefined) || (name in DATE_FILTERS && !startOf(value));
    return value && !isIgnored ? [[name, `${label}: ${value}`]] : [];
  });

/** The filters that are on, in words. */
export const filterNames = (params: URLSearchParams): string[] =>
  Object.entries({ ...SELECTS, ...CHIPS }).flatMap(([name, label]) => {
    const value = params.get(name);
    if (!value) return [];
    const choice = [...STATUSES, ...MODES, ...FINDINGS].find(([known]) => known === value);
    return `${label}: ${choice?.[1] ?? value}`;
  });

/** Whoever asks for trouble, or for the dearest runs, means heartbeats too. */
const WITH_HEARTBEATS = ['trigger', 'finding', 'problem', 'failedTool', 'anyToolFailed', 'sort'];

export const needsHeartbeats = (params: URLSearchParams): boolean => WITH_HEARTBEATS.some((name) => params.get(name));

export const hidesHeartbeats = (params: URLSearchParams): boolean =>
  !params.has('heartbeats') && !needsHeartbeats(params);

export const orderOf = (params: URLSearchParams): RunOrder | undefined =>
  chosen(ORDERS, params.get('sort')) || undefined;
