import { Activity, type ComponentProps, type ReactNode, useState } from 'react';
import { CloseButton } from './controls.tsx';

function show(dialog: HTMLDialogElement | null): () => void {
  dialog?.showModal();
  // The browser would give the focus to Close, which comes first.
  dialog?.querySelector<HTMLElement>('input, textarea')?.focus();
  return () => dialog?.close();
}

interface DialogProps {
  title: string;
  isOpen?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** While it is closed it loads nothing, and keeps what was typed in it. */
export function Dialog({ title, isOpen = true, onClose, children }: DialogProps): ReactNode {
  const [wasOpened, setOpened] = useState(isOpen);
  if (isOpen && !wasOpened) setOpened(true);
  return (
    wasOpened && (
      <Activity mode={isOpen ? 'visible' : 'hidden'}>
        {/* The event comes late, and by then the dialog may be open again. */}
        <dialog ref={show} aria-label={title} onClose={({ currentTarget }) => currentTarget.open || onClose()}>
          <header className="line">
            <h2 className="grow">{title}</h2>
            <CloseButton onClick={onClose} />
          </header>
          {children}
        </dialog>
      </Activity>
    )
  );
}

interface DialogButtonProps extends Pick<ComponentProps<'button'>, 'className' | 'disabled' | 'aria-label'> {
  title: string;
  /** What the button shows. */
  button: ReactNode;
  children: ReactNode;
}

export function DialogButton({ title, button, className = 'button', children, ...rest }: DialogButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button {...rest} type="button" className={className} title={rest['aria-label']} onClick={() => setOpen(true)}>
        {button}
      </button>
      <Dialog title={title} isOpen={isOpen} onClose={() => setOpen(false)}>
        {children}
      </Dialog>
    </>
  );
}
