import { type ReactNode, useState } from 'react';
import { ListTrialsDocument } from '../../generated/graphql.ts';
import { existing, readPages, request } from '../api.ts';
import { count, keyed } from '../format.ts';
import { useLoaded } from '../queries.ts';
import { runLink } from '../route.ts';
import { TextButton } from '../ui/controls.tsx';
import { Pending } from '../ui/feedback.tsx';
import { type Report, TRIAL_TONES, TRIAL_WORDS } from './format.ts';

function Trials({ report: { id, trialCount } }: { report: Report }): ReactNode {
  const [limit, setLimit] = useState(1);
  const { data, error } = useLoaded(
    ['trials', id, limit],
    (signal) =>
      readPages(
        (after) => request(ListTrialsDocument, { id, after }, signal),
        ({ experiment }) => existing(experiment, id).trials,
        { limit },
      ),
    { version: trialCount },
  );
  if (!data) return <Pending error={error} />;
  return (
    <>
      <ol className="paths" aria-label="Trials">
        {keyed(data.nodes).map(([at, { run, label, outcome, reason, tools }]) => (
          <li key={at} className="line">
            <span className={`tag outcome ${TRIAL_TONES[outcome]}`}>{TRIAL_WORDS[outcome]}</span>
            {run ? <a href={runLink(run.id)}>{label}</a> : <span>{label}</span>}
            <span className="clip grow faint">{reason ?? tools.join(' → ')}</span>
          </li>
        ))}
      </ol>
      {data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show more trials</TextButton>}
    </>
  );
}

/** Loads nothing until it is opened. */
export function TrialList({ report }: { report: Report }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (report.trialCount === 0) return null;
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>All {count(report.trialCount, 'trial')}</summary>
      {isOpen && <Trials report={report} />}
    </details>
  );
}
