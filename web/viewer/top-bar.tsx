import { Keyboard, KeyRound, LogOut, TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import icon from '../icon.svg';
import { storedToken } from '../token.ts';
import { useKeys } from './hooks.ts';
import { RecorderState, useRecorder } from './recorder.tsx';
import { runsLink } from './route.ts';
import { session, signOut } from './session.ts';
import { SignInForm } from './sign-in.tsx';
import { useStore } from './store.ts';
import { Dialog } from './ui/dialog.tsx';

const SHORTCUTS: [keys: string[], action: string][] = [
  [['↓', '↑', 'j', 'k'], 'Next or previous run, step or difference'],
  [['→', '←'], 'Next or previous checkpoint'],
  [['Home', 'End'], 'First or last step'],
  [['Enter'], 'Open the run'],
  [['/'], 'Search the runs'],
  [['e'], 'Next error'],
  [['f'], 'Fork from here'],
  [['c'], 'Compare a fork with its parent'],
  [['Esc'], 'Close, or go up'],
];

function Shortcuts(): ReactNode {
  return (
    <dl className="facts">
      {SHORTCUTS.map(([keys, action]) => (
        <Fragment key={action}>
          <dt className="line">
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </dt>
          <dd>{action}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function TopBar(): ReactNode {
  const { phase, authorized, connected } = useStore(session);
  const status = useRecorder();
  const recorder = phase === 'ready' && connected ? status : undefined;
  const [dialog, setDialog] = useState<'keys' | 'sign-in'>();
  const close = (): void => setDialog(undefined);
  if (dialog === 'sign-in' && authorized) close();
  useKeys({ '?': () => setDialog('keys') });
  return (
    <>
      <header className="top-bar">
        <a className="brand" href={runsLink()}>
          <img src={icon} alt="" /> ocdt <span className="faint wide">Time-travel debugger</span>
        </a>
        {recorder && <RecorderState status={recorder} />}
        <button
          type="button"
          className="button quiet wide"
          aria-label="Keyboard shortcuts"
          onClick={() => setDialog('keys')}
        >
          <Keyboard />
        </button>
        {phase === 'ready' && !authorized && (
          <button type="button" className="button quiet" onClick={() => setDialog('sign-in')}>
            <KeyRound /> Sign in
          </button>
        )}
        {authorized && storedToken() && (
          <button type="button" className="button quiet" onClick={signOut}>
            <LogOut /> Sign out
          </button>
        )}
      </header>
      {recorder?.problems.map((problem) => (
        <p key={problem} className="banner warn" role="alert">
          <TriangleAlert /> {problem}
        </p>
      ))}
      {dialog && (
        <Dialog title={dialog === 'keys' ? 'Keyboard shortcuts' : 'Sign in'} onClose={close}>
          {dialog === 'keys' ? <Shortcuts /> : <SignInForm />}
        </Dialog>
      )}
    </>
  );
}
