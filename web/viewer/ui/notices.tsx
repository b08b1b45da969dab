import type { ReactNode } from 'react';
import { messageOf } from '../../../src/client/errors.ts';
import { createStore, useStore } from '../store.ts';
import { CloseButton } from './controls.tsx';
import { Callout, type Tone } from './feedback.tsx';

export interface Notice {
  tone: Tone;
  text: string;
  link?: { href: string; label: string };
}

const SHOWN_MS = 6000;
const MAX_SHOWN = 3;
const notices = createStore<(Notice & { id: number })[]>([]);
let lastId = 0;

const dismiss = (id: number): void => notices.set(notices.get().filter((notice) => notice.id !== id));

/** Errors, warnings and links stay until they are closed, or newer notices take their place. */
export function notify(notice: Notice): void {
  const id = ++lastId;
  const others = notices.get().filter(({ text }) => text !== notice.text);
  notices.set([...others, { ...notice, id }].slice(-MAX_SHOWN));
  if (notice.tone === 'plain' && !notice.link) setTimeout(() => dismiss(id), SHOWN_MS);
}

export const notifyFailure = (error: unknown): void => notify({ tone: 'bad', text: messageOf(error) });

export function Notices({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="notices" role="status">
      {useStore(notices).map(({ id, tone, text, link }) => (
        <div key={id} className="notice">
          <Callout tone={tone}>
            {text}
            {link && (
              <a className="clip" href={link.href} onClick={() => dismiss(id)}>
                {link.label}
              </a>
            )}
          </Callout>
          <CloseButton onClick={() => dismiss(id)} />
        </div>
      ))}
      {children}
    </div>
  );
}
