import type { ReactNode } from 'react';
import { compact } from '../format.ts';
import { useNow } from '../hooks.ts';
import { useStore } from '../store.ts';
import { Callout } from '../ui/feedback.tsx';
import { progress } from './import-files.ts';

export function ImportProgress(): ReactNode {
  const current = useStore(progress);
  const now = useNow(current && 1000);
  if (!current) return null;
  const { file, done, total, startedAt } = current;
  return (
    <div className="notice">
      <Callout>
        Importing {file.name} ({compact(file.size)} bytes){total > 1 && `, file ${done + 1} of ${total}`}…{' '}
        <span className="faint" aria-hidden>
          {Math.max(0, Math.round((now - startedAt) / 1000))} s
        </span>
        <progress aria-label="Import" max={total} value={total > 1 ? done : undefined} />
      </Callout>
    </div>
  );
}
