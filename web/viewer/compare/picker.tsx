import { GitCompareArrows } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type RunRowFragment, RunsDocument, SearchDocument } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { ago, titleOf } from '../format.ts';
import { useNow, useSettled } from '../hooks.ts';
import { everyRun, useLoaded } from '../queries.ts';
import { compareLink, go } from '../route.ts';
import { forkName } from '../runs/families.ts';
import { Status } from '../ui/badges.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Pending } from '../ui/feedback.tsx';
import { loadTree } from './fork-tree.tsx';

const TITLE = 'Compare with another run';

type Candidate = Pick<RunRowFragment, 'id' | 'status' | 'promptPreview' | 'startedAt'> & {
  fork: { promptVersion: string | null } | null;
};

/** The search does not read labels, so those of the run's family and of the latest forks are matched here. */
async function forksLabelled(runId: string, text: string, signal: AbortSignal): Promise<Candidate[]> {
  const [family, { runs }] = await Promise.all([
    loadTree(runId, signal),
    request(RunsDocument, { filter: { isFork: true } }, signal),
  ]);
  const forks = [...family.map(({ run }) => run), ...runs.nodes];
  return forks.filter(({ fork }) => fork?.promptVersion?.toLowerCase().includes(text.toLowerCase()));
}

async function findRuns(runId: string, text: string, signal: AbortSignal): Promise<Candidate[]> {
  if (!text) return (await request(RunsDocument, { filter: { hideHeartbeats: true } }, signal)).runs.nodes;
  const [labelled, { search }] = await Promise.all([
    forksLabelled(runId, text, signal),
    request(SearchDocument, { text }, signal),
  ]);
  const found = [...labelled, ...search.nodes.map(({ run }) => run)];
  return [...new Map(found.map((run) => [run.id, run])).values()];
}

function Candidates({ runId }: { runId: string }): ReactNode {
  const [typed, setTyped] = useState('');
  const text = useSettled(typed.trim());
  const { data, error, stale } = useLoaded(['candidates', runId, text], (signal) => findRuns(runId, text, signal), {
    watch: everyRun,
    pauseMs: 3000,
  });
  const now = useNow(undefined);
  const others = data?.filter(({ id }) => id !== runId);
  const first = stale || text !== typed.trim() ? undefined : others?.[0];
  return (
    <div className="form">
      <input
        aria-label="Find a run"
        placeholder="Words from the run, its label or its id"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key }) => key === 'Enter' && first && go(compareLink(runId, first.id))}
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
