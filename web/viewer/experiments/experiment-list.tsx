import './experiments.css';
import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  type ExperimentRowFragment,
  ListExperimentsDocument,
  RunExperimentsDocument,
  RunningExperimentsDocument,
  TrialOfDocument,
} from '../../generated/graphql.ts';
import { existing, readPages, request } from '../api.ts';
import { ago, count, dateTime, titleOf } from '../format.ts';
import { useNow, useTitle } from '../hooks.ts';
import { useLoaded, useRequest } from '../queries.ts';
import { EXPERIMENTS_LINK, experimentLink } from '../route.ts';
import { TextButton } from '../ui/controls.tsx';
import { Blank, Pending, Section } from '../ui/feedback.tsx';
import { expectedOf, kindName, outcomeOf, spendOf, TRIAL_TONES, TRIAL_WORDS } from './format.ts';

const POLL = { pollMs: 3000 };

function Rows({ rows, namesRuns }: { rows: ExperimentRowFragment[]; namesRuns?: boolean }): ReactNode {
  const now = useNow(30_000);
  return (
    <ul className="experiment-rows" aria-label="Experiments">
      {rows.map((row) => {
        const { id, kind, run, variants, createdAt, trialCount, spentUsage } = row;
        const { text, tone } = outcomeOf(row);
        return (
          <li key={id}>
            <a href={experimentLink(id)}>
              <span className="line">
                <b>{kindName(kind)}</b>
                <span className="clip grow">
                  {namesRuns && run ? titleOf(run) : variants.map(({ label }) => label).join(', ')}
                </span>
                <span className={`tag outcome ${tone}`}>{text}</span>
              </span>
              <span className="clip soft">{expectedOf(row)}</span>
              <span className="faint" title={dateTime(createdAt)}>
                {ago(createdAt, now)} · {count(trialCount, 'trial')} · {spendOf(spentUsage)}
              </span>
            </a>
          </li>
        );
      })}
    </ul>
  );
}

export function ExperimentList(): ReactNode {
  const [limit, setLimit] = useState(1);
  const { data, error } = useLoaded(
    ['experiments', limit],
    (signal) =>
      readPages(
        (after) => request(ListExperimentsDocument, { after }, signal),
        ({ experiments }) => experiments,
        { limit },
      ),
    POLL,
  );
  useTitle('Experiments');
  if (!data) return <Pending error={error} />;
  if (data.nodes.length === 0)
    return <Blank title="No experiments yet">Open a run that went wrong, and ask why, or for a fix.</Blank>;
  return (
    <div className="experiment">
      <Rows rows={data.nodes} namesRuns />
      {data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show older experiments</TextButton>}
    </div>
  );
}

/** The experiments on a run. Nothing, where there are none. */
export function RunExperiments({ runId }: { runId: string }): ReactNode {
  const [limit, setLimit] = useState(1);
  const { data } = useLoaded(
    ['experiments of', runId, limit],
    (signal) =>
      readPages(
        (after) => request(RunExperimentsDocument, { id: runId, after }, signal),
        ({ run }) => existing(run, runId).experiments,
        { limit },
      ),
    POLL,
  );
  if (!data?.nodes.length) return null;
  return (
    <Section title="Experiments">
      <Rows rows={data.nodes} />
      {data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show older experiments</TextButton>}
    </Section>
  );
}

/** How a trial fared, which its status does not tell. Nothing for another run. */
export function TrialOutcome({ runId, status }: { runId: string; status: string }): ReactNode {
  const run = useRequest(TrialOfDocument, { id: runId }, { version: status, pollMs: 10_000 }).data?.run;
  if (!run?.experiment) return null;
  const { trial, experiment } = run;
  return (
    <a className="line" href={experimentLink(experiment.id)} title={trial?.reason ?? 'Go to its experiment'}>
      <span className={`tag outcome ${trial ? TRIAL_TONES[trial.outcome] : ''}`}>
        Trial{trial && `: ${TRIAL_WORDS[trial.outcome]}`}
      </span>
      Its experiment
    </a>
  );
}

/** Shows on every page that tokens are being spent. */
export function SpendingSign(): ReactNode {
  const { nodes = [] } = useRequest(RunningExperimentsDocument, {}, POLL).data?.experiments ?? {};
  const [first] = nodes;
  if (!first) return null;
  const sumOf = (part: 'total' | 'cost'): number =>
    nodes.reduce((sum, { spentUsage }) => sum + (spentUsage[part] ?? 0), 0);
  const spent = spendOf({ total: sumOf('total'), cost: sumOf('cost') });
  return (
    <a
      className="spending"
      href={nodes.length > 1 ? EXPERIMENTS_LINK : experimentLink(first.id)}
      aria-label={`${count(nodes.length, 'experiment')} spending: ${spent} so far`}
    >
      <span className="status running">
        <LoaderCircle />
      </span>
      <span className="wide">Spending: {spent}</span>
    </a>
  );
}
