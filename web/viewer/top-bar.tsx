import { Keyboard, KeyRound, LogOut, TriangleAlert } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import icon from '../icon.svg';
import { storedToken } from '../token.ts';
import { BreakpointsButton } from './breakpoints/breakpoints-button.tsx';
import { SpendingSign } from './experiments/experiment-list.tsx';
import { useKeys } from './hooks.ts';
import { RecorderState, useRecorder } from './recorder.tsx';
import {
  EXPERIMENTS_LINK,
  listLink,
  PROBLEMS_LINK,
  type Route,
  runsLink,
  SESSIONS_LINK,
  STATS_LINK,
  withParams,
} from './route.ts';
import { filtersIn } from './runs/filter.ts';
import { session, signOut } from './session.ts';
import { SignInForm } from './sign-in.tsx';
import { useStore } from './store.ts';
import { Dialog } from './ui/dialog.tsx';

const SHORTCUTS: [keys: string[], action: string][] = [
  [['↓', '↑', 'j', 'k'], 'Next or previous run, step or difference'],
  [['→', '←'], 'Next or previous checkpoint'],
  [['Home', 'End'], 'First or last step'],
  [['Enter'], 'Open the run'],
  [['x'], 'Choose the run, to compare two'],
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

interface Page {
  label: string;
  views: Route['view'][];
  /** `filters` are those of the page that the user is on, if that is the runs or their statistics. */
  link(filters: URLSearchParams | undefined): string;
}

const PAGES: Page[] = [
  { label: 'Problems', views: ['problems'], link: () => PROBLEMS_LINK },
  {
    label: 'Runs',
    views: ['runs', 'run', 'compare', 'imported'],
    link: (filters) => (filters ? runsLink(filters) : listLink()),
  },
  { label: 'Sessions', views: ['sessions', 'session'], link: () => SESSIONS_LINK },
  { label: 'Experiments', views: ['experiments', 'experiment'], link: () => EXPERIMENTS_LINK },
  { label: 'Stats', views: ['stats'], link: (filters = new URLSearchParams()) => withParams(STATS_LINK, filters) },
];

function Pages({ route }: { route: Route }): ReactNode {
  const filters = route.view === 'runs' || route.view === 'stats' ? filtersIn(route.params) : undefined;
  return (
    <nav aria-label="Pages">
      {PAGES.map(({ label, views, link }) => (
        <a key={label} href={link(filters)} aria-current={views.includes(route.view)}>
          {label}
        </a>
      ))}
    </nav>
  );
}

export function TopBar({ route }: { route: Route }): ReactNode {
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
        <a className="brand" href={PROBLEMS_LINK}>
          <img src={icon} alt="" /> <span className="label">ocdt</span>
        </a>
        {phase === 'ready' && <Pages route={route} />}
        <span className="grow" />
        {phase === 'ready' && <SpendingSign />}
        {recorder && <RecorderState status={recorder} />}
        {authorized && <BreakpointsButton />}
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
            <KeyRound /> <span className="label">Sign in</span>
          </button>
        )}
        {authorized && storedToken() && (
          <button type="button" className="button quiet" onClick={signOut}>
            <LogOut /> <span className="label">Sign out</span>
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
