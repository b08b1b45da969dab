import { GitCompareArrows } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type RunRowFragment, RunsDocument, SearchDocument } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { ago, titleOf } from '../format.ts';
import { useNow, useSettled } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { compareLink } from '../route.ts';
import { forkName } from '../runs/families.ts';
import { Status } from '../ui/badges.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Pending } from '../ui/feedback.tsx';

const TITLE = 'Compare with another run';

type Candidate = Pick<RunRowFragment, 'id' | 'status' | 'promptPreview' | 'startedAt'> & {
  fork: { promptVersion: string | null } | null;
};

async function findRuns(text: string, signal: AbortSignal): Promise<Candidate[]> {
  if (!text) return (await request(RunsDocument, { filter: { hideHeartbeats: true } }, signal)).runs.nodes;
  const { search } = await request(SearchDocument, { text }, signal);
  return [...new Map(search.nodes.map(({ run }) => [run.id, run])).values()];
}

function Candidates({ runId }: { runId: string }): ReactNode {
  const [typed, setTyped] = useState('');
  const text = useSettled(typed.trim());
  const { data, error } = useLoaded(['candidates', text], (signal) => findRuns(text, signal), {
    watch: everyRun,
    pauseMs: 3000,
  });
  const now = useNow(undefined);
  const others = data?.filter(({ id }) => id !== runId);
  return (
    <div className="form">
      <input
        aria-label="Find a run"
        placeholder="Words from the run, or its id"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      {!others && <Pending error={error} />}
      {others?.length === 0 && <p className="faint">No other run was found.</p>}
      <ul className="candidates" aria-label="Runs to compare with">
        {others?.map((run) => (
          <li key={run.id}>
            <a className="line plain" href={compareLink(runId, run.id)}>
              <Status status={run.status} />
              <span className="clip grow">{run.fork ? `${forkName(run)}: ${titleOf(run)}` : titleOf(run)}</span>
              <span className="number">{ago(run.startedAt, now)}</span>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Finds any other run to compare this one with. */
export function ComparePicker({ runId }: { runId: string }): ReactNode {
  return (
    <DialogButton title={TITLE} aria-label={TITLE} className="button quiet" button={<GitCompareArrows />}>
      <Candidates runId={runId} />
    </DialogButton>
  );
}
