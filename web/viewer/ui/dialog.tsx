import type { ReactNode } from 'react';
import { CloseButton } from './controls.tsx';

function open(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
  // The browser would give the focus to Close, which comes first.
  dialog?.querySelector<HTMLElement>('input, textarea')?.focus();
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ReactNode;
}): ReactNode {
  return (
    <dialog ref={open} aria-label={title} onClose={onClose}>
      <header className="line">
        <h2 className="grow">{title}</h2>
        <CloseButton onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}
