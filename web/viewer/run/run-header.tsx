import { ChevronRight, CircleStop, Download, GitCompareArrows, GitFork, Pin, PinOff } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  CancelForkDocument,
  PinRunDocument,
  type RunFactsFragment,
  TimelineDocument,
} from '../../generated/graphql.ts';
import { request, rest, throwUserErrors } from '../api.ts';
import { compact, count, duration, titleOf } from '../format.ts';
import { compareLink, runLink, runsLink } from '../route.ts';
import { forkName } from '../runs/families.ts';
import { changes, session } from '../session.ts';
import { useStore } from '../store.ts';
import { Status } from '../ui/badges.tsx';
import { GraphiqlLink } from '../ui/controls.tsx';
import { notifyFailure } from '../ui/notices.tsx';

/** A plain link could not carry the token. */
async function download(runId: string): Promise<void> {
  const response = await rest(`/runs/${encodeURIComponent(runId)}/export`);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download: `${runId}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function pin(runId: string, pinned: boolean): Promise<void> {
  throwUserErrors((await request(PinRunDocument, { runId, pinned })).pinRun);
  changes.set({ runId });
}

const cancel = async (runId: string): Promise<void> =>
  throwUserErrors((await request(CancelForkDocument, { runId })).cancelFork);

export function RunHeader({ run, now }: { run: RunFactsFragment; now: number }): ReactNode {
  const { authorized } = useStore(session);
  const running = run.status === 'RUNNING';
  return (
    <header className="page-head">
      <div className="page-title">
        <div className="line">
          <a className="crumb" href={runsLink()}>
            Runs
          </a>
          <ChevronRight className="faint" />
          <h1 className="clip">{titleOf(run)}</h1>
        </div>
        <div className="meta">
          <Status status={run.status} labelled />
          {run.parent && (
            <a className="line" href={runLink(run.parent.id, run.forkedFrom?.id)} title="Go to the cut in its parent">
              <GitFork /> {forkName(run)}
            </a>
          )}
          <span>{count(run.modelCallCount, 'model call')}</span>
          <span>
            {count(run.toolCallCount, 'tool call')}
            {run.failedToolCallCount > 0 && <span className="bad-text">, {run.failedToolCallCount} failed</span>}
          </span>
          <span>{compact(run.usage.total)} tokens</span>
          {run.usage.cost ? <span>${run.usage.cost.toFixed(run.usage.cost < 0.1 ? 4 : 2)}</span> : null}
          <span>{duration(running ? Math.max(0, now - Date.parse(run.startedAt)) : run.durationMs)}</span>
        </div>
      </div>
      <div className="line">
        <GraphiqlLink document={TimelineDocument} variables={{ id: run.id }} />
        <button
          type="button"
          className="button quiet"
          aria-label="Export"
          title="Export, with secrets redacted"
          onClick={() => download(run.id).catch(notifyFailure)}
        >
          <Download />
        </button>
        {authorized && (
          <button
            type="button"
            className="button quiet"
            aria-label={run.pinned ? 'Unpin' : 'Pin'}
            title={run.pinned ? 'Unpin' : 'Pin: never delete this run'}
            onClick={() => pin(run.id, !run.pinned).catch(notifyFailure)}
          >
            {run.pinned ? <PinOff /> : <Pin />}
          </button>
        )}
        {run.fork && running && authorized && (
          <button type="button" className="button" onClick={() => cancel(run.id).catch(notifyFailure)}>
            <CircleStop /> Cancel fork
          </button>
        )}
        {run.parent && (
          <a className="button" href={compareLink(run.parent.id, run.id)}>
            <GitCompareArrows /> Compare with parent
          </a>
        )}
      </div>
    </header>
  );
}
