import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { session } from '../session.ts';
import { useStore } from '../store.ts';
import './files.css';

interface Props {
  name: string;
  note?: ReactNode;
  /** Loaded only once the row is opened. A row with none cannot be opened. */
  children?: ReactNode;
}

/** One row of a list of files. */
export function FileFold({ name, note, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <div className="fold file">
      <button type="button" className="line" aria-expanded={open} disabled={!children} onClick={() => setOpen(!open)}>
        <ChevronRight className="faint" />
        <span className="clip grow path">{name}</span>
        <span className="clip faint">{note}</span>
      </button>
      {open && <div className="fold-body">{children}</div>}
    </div>
  );
}

/** Shows a file's contents only to someone who has signed in. */
export function WithToken({ children }: { children: ReactNode }): ReactNode {
  return useStore(session).authorized ? children : <p className="faint">Sign in to see what a file holds.</p>;
}
