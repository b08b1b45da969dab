import type { ReactNode } from 'react';
import { messageOf } from '../api.ts';
import { createStore, useStore } from '../store.ts';
import { CloseButton } from './controls.tsx';
import { Callout, type Tone } from './feedback.tsx';

interface Notice {
  tone: Tone;
  text: string;
}

const SHOWN_MS = 6000;
const notices = createStore<(Notice & { id: number })[]>([]);
let lastId = 0;

const dismiss = (id: number): void => notices.set(notices.get().filter((notice) => notice.id !== id));

/** Errors and warnings stay until they are closed. */
export function notify(notice: Notice): void {
  const id = ++lastId;
  notices.set([...notices.get(), { ...notice, id }]);
  if (notice.tone === 'plain') setTimeout(() => dismiss(id), SHOWN_MS);
}

export const notifyFailure = (error: unknown): void => notify({ tone: 'bad', text: messageOf(error) });

export function Notices(): ReactNode {
  return (
    <div className="notices" role="status">
      {useStore(notices).map(({ id, tone, text }) => (
        <div key={id} className="notice">
          <Callout tone={tone}>{text}</Callout>
          <CloseButton onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
