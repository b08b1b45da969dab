import { type ReactNode, useRef } from 'react';
import { compact } from '../format.ts';
import { useNow } from '../hooks.ts';
import { useStore } from '../store.ts';
import { Callout } from '../ui/feedback.tsx';
import { importFiles, progress } from './import-files.ts';

/** Opens the browser's file chooser, and imports what is chosen. */
export function ImportButton({ className, children }: { className: string; children: ReactNode }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className={className} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        onChange={({ target }) => {
          importFiles([...(target.files ?? [])].map((file) => ({ file, inFolder: false })));
          target.value = '';
        }}
      />
    </>
  );
}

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
