import { CircleCheck, Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { figure } from '../../../src/client/amounts.ts';
import {
  type ProblemRowFragment,
  type ProblemState,
  ProblemsDocument,
  type ProblemsQuery,
} from '../../generated/graphql.ts';
import { readPages, request } from '../api.ts';
import { useRemembered, useTitle } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { PROBLEMS_LINK, type Route } from '../route.ts';
import { setParam } from '../runs/filter-bar.tsx';
import { RunsView } from '../runs/runs-view.tsx';
import { GraphiqlLink, Segmented, TextButton } from '../ui/controls.tsx';
import { Blank, Pending } from '../ui/feedback.tsx';
import { ProblemCard } from './problem-card.tsx';
import './problems.css';

const TABS = {
  open: { label: 'Open', states: ['OPEN', 'RETURNED'] },
  fixed: { label: 'Fixed', states: ['FIXED'] },
  dismissed: { label: 'Dismissed', states: ['DISMISSED'] },
} satisfies Record<string, { label: string; states: ProblemState[] }>;

type Tab = keyof typeof TABS;
const TAB_NAMES = Object.keys(TABS) as Tab[];

interface Listing {
  tab: Tab;
  last: ProblemsQuery;
  nodes: ProblemRowFragment[];
  hasMore: boolean;
}

async function loadProblems(tab: Tab, limit: number, signal: AbortSignal): Promise<Listing> {
  const read = (after: string | null): Promise<ProblemsQuery> =>
    request(ProblemsDocument, { states: TABS[tab].states, after }, signal);
  return { tab, ...(await readPages(read, (answer) => answer.problems, { limit })) };
}

function Tabs({ listing: { last, tab }, params }: { listing: Listing; params: URLSearchParams }): ReactNode {
  return (
    <Segmented
      label="Which problems"
      value={tab}
      choices={TAB_NAMES.map((name) => [name, `${TABS[name].label} ${figure(last[name].totalCount)}`])}
      onChange={(name) => setParam(PROBLEMS_LINK, params, 'state', name === 'open' ? '' : name)}
    />
  );
}

function Summary({ listing, params }: { listing: Listing; params: URLSearchParams }): ReactNode {
  const { last, tab } = listing;
  const hasClosed = last.fixed.totalCount + last.dismissed.totalCount > 0;
  const isClear = tab === 'open' && last.open.totalCount === 0;
  return (
    <div className="toolbar">
      {isClear && !last.findingsPending && (
        <h2 className="line all-clear">
          <CircleCheck /> {hasClosed ? 'No open problems' : 'No problems found'}
        </h2>
      )}
      {(!isClear || hasClosed) && <Tabs listing={listing} params={params} />}
      {last.findingsPending && (
        <span className="line soft" role="status">
          <Hourglass /> Some runs have yet to be looked at.
        </span>
      )}
      <span className="grow" />
      {!isClear && <GraphiqlLink document={ProblemsDocument} variables={{ states: TABS[tab].states }} />}
    </div>
  );
}

/**
 * The problems, or with none open, a line that says so above the runs. It draws the page of the runs too, so that the
 * list keeps its search box and its place when a filter leads from here to there.
 */
export function ProblemsOrRuns({ view, params }: Extract<Route, { view: 'problems' | 'runs' }>): ReactNode {
  const isProblems = view === 'problems';
  const tab = TAB_NAMES.find((name) => name === params.get('state')) ?? 'open';
  const [pages, setPages] = useRemembered(`pages of ${tab} problems`, 1);
  const { data, error } = useLoaded<Listing | null>(
    ['problems', isProblems && tab, pages],
    async (signal) => (isProblems ? loadProblems(tab, pages, signal) : null),
    { watch: everyRun, pauseMs: 1000, restFactor: 5, pollMs: 30_000 },
  );
  if (isProblems && !data) return <Pending error={error} />;
  const listing = isProblems ? data : undefined;
  const showsRuns = !listing || (listing.tab === 'open' && listing.nodes.length === 0);
  return (
    <>
      {listing && <Summary listing={listing} params={params} />}
      {showsRuns ? <RunsView params={params} /> : <ProblemList listing={listing} onMore={() => setPages(pages + 1)} />}
    </>
  );
}

function ProblemList({ listing: { nodes, hasMore, tab }, onMore }: { listing: Listing; onMore(): void }): ReactNode {
  useTitle('Problems');
  if (nodes.length === 0) return <Blank title={`No problem is ${tab}`} />;
  return (
    <div className="sheet">
      <ol className="problems" aria-label="Problems">
        {nodes.map((problem) => (
          <ProblemCard key={problem.id} problem={problem} />
        ))}
      </ol>
      {hasMore && <TextButton onClick={onMore}>Show more problems</TextButton>}
    </div>
  );
}
