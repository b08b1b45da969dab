import type { ReactNode } from 'react';
import { describeHistoryImport, followHistoryImport, type HistoryProgress } from '../../../src/client/imports.ts';
import { request } from '../api.ts';
import { noteChange } from '../queries.ts';
import { useRecorder } from '../recorder.tsx';
import { createStore, useStore } from '../store.ts';
import { Callout } from '../ui/feedback.tsx';
import { notify, notifyFailure } from '../ui/notices.tsx';

const progress = createStore<HistoryProgress | undefined>(undefined);

async function importHistory(): Promise<void> {
  try {
    const ended = await followHistoryImport(request, progress.set);
    const faults = [ended.error, ended.warnings[0]].filter(Boolean);
    notify({ tone: faults.length > 0 ? 'bad' : 'plain', text: [describeHistoryImport(ended), ...faults].join(' ') });
  } catch (error) {
    notifyFailure(error);
  }
  progress.set(undefined);
  noteChange();
}

/** Imports the gateway's earlier sessions. It is not shown by a service that has no gateway. */
export function HistoryButton({ className, children }: { className: string; children: ReactNode }): ReactNode {
  const isBusy = useStore(progress) !== undefined;
  const hasGateway = typeof useRecorder()?.conversationAccess === 'boolean';
  if (!hasGateway) return null;
  return (
    <button type="button" className={className} disabled={isBusy} onClick={() => void importHistory()}>
      {children}
    </button>
  );
}

export function HistoryProgressNotice(): ReactNode {
  const current = useStore(progress);
  if (!current) return null;
  const { doneCount, sessionCount } = current;
  return (
    <div className="notice">
      <Callout>
        Importing the history
        {sessionCount > 0 && `, session ${Math.min(doneCount + 1, sessionCount)} of ${sessionCount}`}…
        <progress
          aria-label="Import of the history"
          max={sessionCount}
          value={sessionCount > 0 ? doneCount : undefined}
        />
      </Callout>
    </div>
  );
}
