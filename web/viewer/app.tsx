import { WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { PauseBanners } from './breakpoints/pause-banners.tsx';
import { CompareView } from './compare/compare-view.tsx';
import { ExperimentList } from './experiments/experiment-list.tsx';
import { ExperimentView } from './experiments/experiment-view.tsx';
import { ImportProgress } from './import/controls.tsx';
import { DropZone } from './import/drop-zone.tsx';
import { HistoryProgressNotice } from './import/history-button.tsx';
import { ProblemsOrRuns } from './problems/problems-view.tsx';
import { type Route, runsLink, useRoute } from './route.ts';
import { RunView } from './run/run-view.tsx';
import { ImportedView } from './runs/imported-view.tsx';
import { session } from './session.ts';
import { SessionList } from './sessions/session-list.tsx';
import { SessionView } from './sessions/session-view.tsx';
import { SignInForm } from './sign-in.tsx';
import { StatsView } from './stats/stats-view.tsx';
import { useStore } from './store.ts';
import { TopBar } from './top-bar.tsx';
import { Blank } from './ui/feedback.tsx';
import { Notices } from './ui/notices.tsx';

function View({ route }: { route: Route }): ReactNode {
  switch (route.view) {
    case 'problems':
    case 'runs':
      return <ProblemsOrRuns {...route} />;
    case 'run':
      return <RunView key={route.id} id={route.id} params={route.params} />;
    case 'compare':
      return <CompareView key={JSON.stringify([route.a, route.b])} a={route.a} b={route.b} params={route.params} />;
    case 'imported':
      return <ImportedView />;
    case 'stats':
      return <StatsView params={route.params} />;
    case 'sessions':
      return <SessionList params={route.params} />;
    case 'session':
      return <SessionView key={route.id} id={route.id} params={route.params} />;
    case 'experiments':
      return <ExperimentList />;
    case 'experiment':
      return <ExperimentView key={route.id} id={route.id} />;
    case 'unknown':
      return (
        <Blank title="There is no such page">
          <a href={runsLink()}>See all runs</a>
        </Blank>
      );
  }
}

export function App(): ReactNode {
  const route = useRoute();
  const { phase, connected } = useStore(session);
  return (
    <>
      <TopBar route={route} />
      <PauseBanners />
      {!connected && (
        <p className="banner warn" role="alert">
          <WifiOff /> The connection to the Debug Service is lost. Trying again…
        </p>
      )}
      <main>
        {phase === 'ready' && <View route={route} />}
        {phase === 'locked' && (
          <Blank title="Sign in to see the runs">
            <SignInForm />
          </Blank>
        )}
      </main>
      {phase === 'ready' && <DropZone />}
      <Notices>
        <ImportProgress />
        <HistoryProgressNotice />
      </Notices>
    </>
  );
}
