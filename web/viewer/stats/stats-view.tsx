import type { ReactNode } from 'react';
import { figure } from '../../../src/client/amounts.ts';
import { StatsDocument, type StatsQuery } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { compact, count, dollars, duration, percent } from '../format.ts';
import { useTitle } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { runsLink, STATS_LINK } from '../route.ts';
import { filterOf } from '../runs/filter.ts';
import { FilterBar } from '../runs/filter-bar.tsx';
import { FINDING_NAMES } from '../ui/badges.tsx';
import { GraphiqlLink } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { Meter, TokenShares } from '../ui/shares.tsx';
import { type LinkTo, SpendParts, SpendPlot } from './spend.tsx';

type Stats = StatsQuery['stats'];

const FRESHNESS = { watch: everyRun, pauseMs: 2000, restFactor: 10 };

function Figure({ label, value, href }: { label: string; value: string; href?: string }): ReactNode {
  return (
    <a className="figure plain" href={href}>
      <span className="soft">{label}</span>
      <b>{value}</b>
    </a>
  );
}

function ToolTable({ tools, linkTo }: { tools: Stats['tools']; linkTo: LinkTo }): ReactNode {
  const unlisted = tools.totalCount - tools.nodes.length;
  return (
    <>
      <div className="row head tool-columns">
        <span>Tool</span>
        <span className="wide" />
        <span className="number">Calls</span>
        <span className="number">Failed</span>
        <span className="number wide">Median</span>
        <span className="number wide">95th percentile</span>
      </div>
      <ol aria-label="Tools">
        {tools.nodes.map(({ name, callCount, errorCount, errorRate, p50DurationMs, p95DurationMs }) => (
          <li key={name} className="row tool-columns">
            <a className="clip mono" href={linkTo({ tool: name })}>
              {name}
            </a>
            <span className="wide">
              <Meter share={callCount / (tools.nodes[0]?.callCount || 1)} />
            </span>
            <span className="number">{figure(callCount)}</span>
            <span className="number">
              {errorCount > 0 && (
                <a className="bad-text" href={linkTo({ failedTool: name })}>
                  {figure(errorCount)} ({percent(errorRate)})
                </a>
              )}
            </span>
            <span className="number wide">{duration(p50DurationMs)}</span>
            <span className="number wide">{duration(p95DurationMs)}</span>
          </li>
        ))}
      </ol>
      {unlisted > 0 && <p className="foot">And {count(unlisted, 'less used tool')}</p>}
    </>
  );
}

const filtersIn = (params: URLSearchParams): URLSearchParams =>
  new URLSearchParams([...params].filter(([name]) => name !== 'by'));

function Totals({ params }: { params: URLSearchParams }): ReactNode {
  const { data, error } = useLoaded(
    ['stats', String(filtersIn(params))],
    (signal) => request(StatsDocument, { filter: filterOf(params) }, signal),
    FRESHNESS,
  );
  if (!data) return <Pending error={error} />;
  const { runCount, failureCount, usage, spend, findings, tools } = data.stats;
  const linkTo: LinkTo = (filter) =>
    runsLink({ ...Object.fromEntries(filtersIn(params)), heartbeats: 'shown', ...filter });
  return (
    <div className="sheet">
      <div className="figures">
        <Figure label="Runs" value={figure(runCount)} href={linkTo({})} />
        <Figure
          label="Failed"
          value={`${figure(failureCount)} (${percent(failureCount / (runCount || 1))})`}
          href={linkTo({ status: 'FAILED' })}
        />
        <Figure label="The agent's tokens" value={compact(spend.agent.tokens)} href={linkTo({ sort: 'TOKENS' })} />
        <Figure
          label="The agent's cost"
          value={spend.agent.cost === null ? 'Not known' : dollars(spend.agent.cost)}
          href={linkTo({ sort: 'COST' })}
        />
      </div>
      {runCount > 0 && (
        <div className="cards plot">
          <SpendPlot params={params} linkTo={linkTo} freshness={FRESHNESS} />
        </div>
      )}
      <div className="cards">
        <Section title="Who spent it">
          <SpendParts report={spend} linkTo={linkTo} />
        </Section>
        <Section title="Runs with findings">
          {findings.length === 0 && <p className="faint">None of these runs has a finding.</p>}
          <ul>
            {findings.map(({ kind, runCount: found }) => (
              <li key={kind} className="part">
                <a href={linkTo({ finding: kind })}>{FINDING_NAMES[kind]}</a>
                <Meter share={found / runCount} />
                <span className="number">{percent(found / runCount)}</span>
                <span className="number">{compact(found)}</span>
              </li>
            ))}
          </ul>
        </Section>
        <Section title="Tokens">
          <TokenShares usage={usage} />
        </Section>
      </div>
      {tools.totalCount > 0 && <ToolTable tools={tools} linkTo={linkTo} />}
    </div>
  );
}

export function StatsView({ params }: { params: URLSearchParams }): ReactNode {
  useTitle('Stats');
  return (
    <>
      <FilterBar page={STATS_LINK} params={params}>
        <GraphiqlLink document={StatsDocument} variables={{ filter: filterOf(params) }} />
      </FilterBar>
      <Totals key={String(filtersIn(params))} params={params} />
    </>
  );
}
