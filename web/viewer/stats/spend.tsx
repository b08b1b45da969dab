import type { ReactNode } from 'react';
import { DAY_MS, spendInWords } from '../../../src/client/amounts.ts';
import {
  type StatsGrouping,
  StatsGroupsDocument,
  type StatsGroupsQuery,
  type StatsQuery,
} from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { compact, count, dollars, percent } from '../format.ts';
import { type Freshness, useLoaded } from '../queries.ts';
import { useRecorder } from '../recorder.tsx';
import { STATS_LINK } from '../route.ts';
import { chosen, filterOf } from '../runs/filter.ts';
import { setParam } from '../runs/filter-bar.tsx';
import { type Choices, Segmented } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { Meter } from '../ui/shares.tsx';
import './stats.css';

type Report = StatsQuery['stats']['spend'];
type Group = StatsGroupsQuery['stats']['groups']['nodes'][number];

/** Links to the runs behind a figure. */
export type LinkTo = (filter: Record<string, string>) => string;

const PLOTTED_DAYS = 60;
const PLOTTED_GROUPS = 20;

const GROUPINGS: Choices<StatsGrouping> = [
  ['DAY', 'Day'],
  ['AGENT', 'Agent'],
  ['MODEL', 'Model'],
  ['TRIGGER', 'Trigger'],
  ['GATEWAY', 'Gateway'],
];
const FILTER_OF = { AGENT: 'agentId', MODEL: 'model', TRIGGER: 'trigger', GATEWAY: 'gateway' };

export function SpendParts({ report, linkTo }: { report: Report; linkTo: LinkTo }): ReactNode {
  const { agent, debugger: own } = report;
  const sizeOf = ({ tokens, cost }: Report['agent']): number => (agent.cost || own.cost ? (cost ?? 0) : tokens);
  const whole = sizeOf(agent) + sizeOf(own) || 1;
  const parts: [label: string, spend: Report['agent'], isPart?: true, href?: string][] = [
    ['The agent', agent],
    ['Idle heartbeats', report.idleHeartbeats, true, linkTo({ finding: 'IDLE_HEARTBEAT' })],
    ['Rewritten caches', report.rewrittenCaches, true, linkTo({ finding: 'CACHE_REWRITTEN' })],
    ['The debugger', own],
    ['Experiments', report.experiments, true],
    ['Forks', report.forks, true, linkTo({ mode: 'FORK' })],
    ['Reviews', report.reviews, true],
  ];
  return (
    <ul>
      {parts
        .filter(([, { tokens }, isPart]) => !isPart || tokens > 0)
        .map(([label, spend, isPart, href]) => (
          <li key={label} className={isPart ? 'part spend within' : 'part spend'}>
            {href ? <a href={href}>{label}</a> : <span>{label}</span>}
            <Meter share={sizeOf(spend) / whole} />
            <span className="number">{percent(sizeOf(spend) / whole)}</span>
            <span className="number">{spend.cost ? dollars(spend.cost) : `${compact(spend.tokens)} tokens`}</span>
          </li>
        ))}
    </ul>
  );
}

interface PlotProps {
  groups: readonly Group[];
  /** In dollars if any group has a price, and else in tokens. */
  sizeOf(group: Group): number;
  linkTo: LinkTo;
}

const spentBy = ({ agentUsage: { total, cost } }: Group): string => spendInWords({ tokens: total, cost });
const dayAfter = (day: string, days: number): string =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
const dayName = (day: string): string =>
  new Date(`${day}T00:00`).toLocaleDateString(undefined, { dateStyle: 'medium' });

/** The days up to the last that has a run. One with none keeps its place. */
function Days({ groups, sizeOf, linkTo }: PlotProps): ReactNode {
  const byDay = new Map(groups.map((group) => [group.key, group]));
  const [first, last] = [groups[0]?.key ?? '', groups.at(-1)?.key ?? ''];
  const length = Math.min(PLOTTED_DAYS, (Date.parse(last) - Date.parse(first)) / DAY_MS + 1) || 0;
  const days = Array.from({ length }, (_, at) => dayAfter(last, at + 1 - length));
  const [dearest] = days.flatMap((day) => byDay.get(day) ?? []).sort((a, b) => sizeOf(b) - sizeOf(a));
  if (!dearest) return undefined;
  return (
    <div className="days" style={{ maxWidth: Math.max(240, 48 * length) }}>
      <p className="faint">Up to {spentBy(dearest)} a day</p>
      <div className="columns">
        {days.map((day) => {
          const group = byDay.get(day);
          const label = `${dayName(day)}: ${group ? `${spentBy(group)} in ${count(group.runCount, 'run')}` : 'no runs'}`;
          const href = linkTo({ hours: '', startedAfter: day, startedBefore: dayAfter(day, 1), sort: 'COST' });
          return (
            <a key={day} href={href} title={label} aria-label={label}>
              {group && <i style={{ height: `${(100 * sizeOf(group)) / (sizeOf(dearest) || 1)}%` }} />}
            </a>
          );
        })}
      </div>
      <p className="line faint">
        <span className="grow">{length > 1 && dayName(days[0] ?? last)}</span>
        {dayName(last)}
      </p>
    </div>
  );
}

function Bars({ groups, sizeOf, linkTo, filter }: PlotProps & { filter: string }): ReactNode {
  const most = Math.max(...groups.map(sizeOf)) || 1;
  return (
    <ol className="bars">
      {groups.map((group) => (
        <li key={group.key ?? ''}>
          {group.key === null ? (
            <span className="faint">Not named</span>
          ) : (
            <a className="clip" href={linkTo({ [filter]: group.key, sort: 'COST' })}>
              {group.key}
            </a>
          )}
          <Meter share={sizeOf(group) / most} />
          <span className="number">{spentBy(group)}</span>
          <span className="number wide">{count(group.runCount, 'run')}</span>
        </li>
      ))}
    </ol>
  );
}

export function SpendPlot({
  params,
  linkTo,
  freshness,
}: {
  params: URLSearchParams;
  linkTo: LinkTo;
  freshness: Freshness;
}): ReactNode {
  const isFleet = useRecorder()?.servesFleet;
  const by = chosen(GROUPINGS, params.get('by')) || 'DAY';
  const { data, error } = useLoaded(
    ['stats groups', String(params)],
    async (signal) => {
      const page = by === 'DAY' ? { last: PLOTTED_DAYS } : { first: PLOTTED_GROUPS };
      const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
      const filter = { ...filterOf(params), isFork: false };
      const { stats } = await request(StatsGroupsDocument, { filter, by, timeZone, ...page }, signal);
      return { by, ...stats.groups };
    },
    freshness,
  );
  const groups = data?.nodes ?? [];
  const isPriced = groups.some(({ agentUsage }) => agentUsage.cost);
  const plot = {
    groups,
    linkTo,
    sizeOf: ({ agentUsage }: Group) => (isPriced ? (agentUsage.cost ?? 0) : agentUsage.total),
  };
  const choices = GROUPINGS.filter(([name]) => name !== 'GATEWAY' || isFleet);
  return (
    <Section
      title="What the agent spent"
      aside={
        <Segmented
          label="Group by"
          choices={choices}
          value={by}
          onChange={(name) => setParam(STATS_LINK, params, 'by', name)}
        />
      }
    >
      {!data && <Pending error={error} />}
      {data && (data.by === 'DAY' ? <Days {...plot} /> : <Bars {...plot} filter={FILTER_OF[data.by]} />)}
      {data && data.by !== 'DAY' && data.totalCount > groups.length && (
        <p className="faint">And {data.totalCount - groups.length} that spent less</p>
      )}
    </Section>
  );
}
