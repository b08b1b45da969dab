import { CircleStop, Download, GitCompareArrows, GitFork, Pin, PinOff, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  CancelForkDocument,
  type MomentFragment as Moment,
  PinRunDocument,
  type RunFactsFragment,
  TimelineDocument,
} from '../../generated/graphql.ts';
import { download, request, rest, throwUserErrors } from '../api.ts';
import { ComparePicker } from '../compare/picker.tsx';
import { CheckButton } from '../experiments/check-button.tsx';
import { TrialOutcome } from '../experiments/experiment-list.tsx';
import { SaveCaseButton } from '../experiments/save-case-button.tsx';
import { FixButton, WhyButton } from '../experiments/why-button.tsx';
import { editAgain } from '../fork/kept-drafts.ts';
import { compact, count, dollars, duration, titleOf } from '../format.ts';
import { noteChange } from '../queries.ts';
import { compareLink, runLink } from '../route.ts';
import { forkName } from '../runs/families.ts';
import { session } from '../session.ts';
import { useStore } from '../store.ts';
import { Status } from '../ui/badges.tsx';
import { GraphiqlLink } from '../ui/controls.tsx';
import { ActionButton } from '../ui/form.tsx';
import { PageHead } from '../ui/page-head.tsx';
import { ReviewButton } from './review.tsx';

/** A plain link could not carry the token. */
async function exportRun(runId: string): Promise<void> {
  const response = await rest(`/runs/${encodeURIComponent(runId)}/export`);
  download(await response.blob(), `${runId}.jsonl`);
}

async function pin(runId: string, pinned: boolean): Promise<void> {
  throwUserErrors((await request(PinRunDocument, { runId, pinned })).pinRun);
  noteChange(runId);
}

const cancel = async (runId: string): Promise<void> =>
  throwUserErrors((await request(CancelForkDocument, { runId })).cancelFork);

const spending = ({ total, cost }: { total: number; cost: number | null }): string =>
  `${compact(total)} tokens${cost ? `, ${dollars(cost)}` : ''}`;

/** A fork's recorded steps cost nothing, so they are counted apart. */
function Tokens({ run: { fork, usage, spentUsage } }: { run: RunFactsFragment }): ReactNode {
  if (!fork) return <span>{spending(usage)}</span>;
  const recorded = usage.total - spentUsage.total;
  return (
    <>
      <span>Spent {spending(spentUsage)}</span>
      {recorded > 0 && <span>{compact(recorded)} from the recording</span>}
    </>
  );
}

function Meta({ run, now }: { run: RunFactsFragment; now: number }): ReactNode {
  const { parent } = run;
  return (
    <>
      {run.fork && <TrialOutcome runId={run.id} status={run.status} />}
      <Status status={run.status} labelled />
      {run.gateway && <span>Gateway {run.gateway}</span>}
      {run.fork && (
        <span className="line">
          <GitFork /> {forkName(run)}
        </span>
      )}
      {parent && (
        <a href={runLink(parent.id, run.forkedFrom?.id)} title="Go to the fork point in its parent">
          Forked from {parent.fork ? forkName(parent) : 'the original'}
        </a>
      )}
      {run.pinned && (
        <span className="line">
          <Pin /> Pinned
        </span>
      )}
      {run.background && <span>Background work</span>}
      <span>{count(run.modelCallCount, 'model call')}</span>
      <span>
        {count(run.toolCallCount, 'tool call')}
        {run.failedToolCallCount > 0 && <span className="bad-text">, {run.failedToolCallCount} failed</span>}
        {run.fork?.missedCalls ? <span className="warn-text">, {run.fork.missedCalls} missed</span> : null}
      </span>
      <Tokens run={run} />
      <span>{duration(run.status === 'RUNNING' ? Math.max(0, now - Date.parse(run.startedAt)) : run.durationMs)}</span>
    </>
  );
}

export function RunHeader({
  run,
  moments,
  now,
}: {
  run: RunFactsFragment;
  moments: readonly Moment[];
  now: number;
}): ReactNode {
  const { authorized } = useStore(session);
  const running = run.status === 'RUNNING';
  return (
    <PageHead title={titleOf(run)} meta={<Meta run={run} now={now} />}>
      <GraphiqlLink document={TimelineDocument} variables={{ id: run.id }} />
      <ActionButton
        className="button quiet"
        aria-label="Export"
        title="Export, with secrets redacted"
        onClick={() => exportRun(run.id)}
      >
        <Download />
      </ActionButton>
      {!running && run.modelCallCount > 0 && <SaveCaseButton origin={{ runId: run.id }} />}
      {authorized && (
        <ActionButton
          className="button quiet"
          aria-label={run.pinned ? 'Unpin' : 'Pin'}
          title={run.pinned ? 'Unpin' : 'Pin: never delete this run'}
          onClick={() => pin(run.id, !run.pinned)}
        >
          {run.pinned ? <PinOff /> : <Pin />}
        </ActionButton>
      )}
      {run.status === 'COMPLETED' && !run.fork && <ReviewButton runIds={[run.id]} />}
      <ComparePicker runId={run.id} />
      <WhyButton run={run} />
      <FixButton run={run} />
      <CheckButton run={run} />
      {run.parent && !running && (
        <ActionButton onClick={() => editAgain(run.id, moments)}>
          <RotateCcw /> Edit and run again
        </ActionButton>
      )}
      {run.fork && running && authorized && (
        <ActionButton onClick={() => cancel(run.id)}>
          <CircleStop /> Cancel fork
        </ActionButton>
      )}
      {run.parent && (
        <a className="button" href={compareLink(run.parent.id, run.id)}>
          <GitCompareArrows /> Compare with parent
        </a>
      )}
    </PageHead>
  );
}
