import { InvalidArgumentError, Option } from 'commander';
import { DAY_MS, HOUR_MS } from '../src/client/amounts.ts';
import { shortProblemId } from '../src/client/wording.ts';
import { FindingKind, type RunFilter, RunMode, RunStatus } from './generated/graphql.ts';

const UNIT_MS = new Map([
  ['s', 1000],
  ['m', 60_000],
  ['h', HOUR_MS],
  ['d', DAY_MS],
  ['w', 7 * DAY_MS],
]);

export const wholeNumber =
  (min: number, max = 2 ** 31 - 1) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };

function milliseconds(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,6}(?:\.\d+)?)([a-z])$/.exec(text) ?? [];
  const unitMs = UNIT_MS.get(unit);
  return unitMs && Math.round(Number(amount) * unitMs);
}

export function timeSpan(text: string): number {
  const ms = milliseconds(text);
  if (ms === undefined) throw new InvalidArgumentError('Give a number and a unit, such as 90s, 15m, 2h, 30d or 4w.');
  return ms;
}

export function timeLimit(text: string): number {
  const ms = timeSpan(text);
  if (ms < 1 || ms > DAY_MS) throw new InvalidArgumentError('Give more than nothing, and at most 24h.');
  return ms;
}

/** So long ago, or a date. One with no zone is local, as the times that the command prints are. */
function moment(text: string): string {
  const ms = milliseconds(text);
  const date = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  const time = ms === undefined ? date : Math.max(0, Date.now() - ms);
  if (Number.isNaN(time)) throw new InvalidArgumentError('Give an age such as 2h or 7d, or a date such as 2026-09-30.');
  return new Date(time).toISOString();
}

function problemId(text: string): string {
  if (/^(problem-)?[0-9a-f]{12}$/.test(text)) return `problem-${shortProblemId(text)}`;
  throw new InvalidArgumentError('Give the 12 digits that "ocdt problems" prints.');
}

export const repeatable = (flags: string, description: string): Option =>
  new Option(flags, description).argParser((value: string, earlier: string[] = []) => [...earlier, value]);

export const limitOption = (description: string): Option =>
  new Option('-n, --limit <count>', description).argParser(wholeNumber(1));

/** The values of one of the API's enums, as people type them. */
export const choicesOf = <Name extends string>(values: Record<string, Name>): Lowercase<Name>[] =>
  Object.values(values).map((name) => name.toLowerCase() as Lowercase<Name>);

/** A kind of finding as the command prints and takes it. */
export const findingName = (kind: string): string => kind.toLowerCase().replaceAll('_', '-');

export interface FilterOptions {
  status?: Lowercase<RunStatus>;
  mode?: Lowercase<RunMode>;
  gateway?: string;
  agent?: string;
  model?: string;
  session?: string;
  channel?: string;
  trigger?: string;
  tool?: string;
  failedTool?: string;
  anyToolFailed?: boolean;
  /** As it is typed, with hyphens. */
  finding?: string;
  anyFinding?: boolean;
  problem?: string;
  since?: string;
  until?: string;
  pinned?: boolean;
  background?: boolean;
  heartbeats?: boolean;
  withTrials?: boolean;
}

/** The options that pick runs, but for those whose names the command uses otherwise. */
export function filterOptions(...without: (keyof FilterOptions)[]): Option[] {
  return [
    new Option('--status <status>', 'with this status').choices(choicesOf(RunStatus)),
    new Option('--mode <mode>', 'recorded here, forked or imported').choices(choicesOf(RunMode)),
    new Option('--gateway <name>', 'in a fleet: of this gateway'),
    new Option('--agent <id>', 'of this agent'),
    new Option('--model <model>', 'that last called this model'),
    new Option('--session <key>', 'of this session'),
    new Option('--channel <name>', 'from this channel'),
    new Option('--trigger <name>', 'started by this, such as user or cron'),
    new Option('--tool <name>', 'that called this tool'),
    new Option('--failed-tool <name>', 'in which this tool failed, or exited with other than 0'),
    new Option('--any-tool-failed', 'in which any tool did'),
    new Option('--finding <kind>', 'with such a finding').choices(Object.values(FindingKind).map(findingName)),
    new Option('--any-finding', 'with any finding but an idle heartbeat'),
    new Option('--problem <id>', 'that have this problem').argParser(problemId),
    new Option('--since <time>', 'begun since then: an age (2h, 7d) or a date').argParser(moment),
    new Option('--until <time>', 'begun before then').argParser(moment),
    new Option('--pinned', 'that are pinned'),
    new Option('--background', 'that are background work, such as sub-agents and reviews'),
    new Option('--no-background', 'that are not'),
    new Option('--heartbeats', 'with the heartbeats that went well, too'),
    new Option('--with-trials', "with the experiments' trials, too"),
  ]
    .filter((option) => !without.some((name) => name === option.attributeName()))
    .map((option) => option.helpGroup('Which runs:'));
}

export const upper = <Name extends string>(name: Name | undefined): Uppercase<Name> | undefined =>
  name?.toUpperCase() as Uppercase<Name> | undefined;

/** Whoever asks for trouble means that of heartbeats too. */
function hidesHeartbeats({
  heartbeats,
  trigger,
  finding,
  anyFinding,
  problem,
  failedTool,
  anyToolFailed,
}: FilterOptions): boolean {
  return (
    trigger !== 'heartbeat' && ![heartbeats, finding, anyFinding, problem, failedTool, anyToolFailed].some(Boolean)
  );
}

export function filterOf(options: FilterOptions): RunFilter {
  return {
    model: options.model,
    channel: options.channel,
    trigger: options.trigger,
    tool: options.tool,
    failedTool: options.failedTool,
    anyToolFailed: options.anyToolFailed,
    finding: upper(options.finding?.replaceAll('-', '_')) as FindingKind | undefined,
    anyFinding: options.anyFinding,
    problem: options.problem,
    pinned: options.pinned,
    background: options.background,
    status: upper(options.status),
    mode: upper(options.mode),
    gateway: options.gateway,
    agentId: options.agent,
    sessionKey: options.session,
    startedAfter: options.since,
    startedBefore: options.until,
    hideHeartbeats: hidesHeartbeats(options) || undefined,
    includeTrials: options.withTrials,
  };
}

export const isNarrowed = ({ hideHeartbeats: _, includeTrials: _trials, ...conditions }: RunFilter): boolean =>
  Object.values(conditions).some((condition) => condition !== undefined);
