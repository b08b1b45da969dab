import { type ReactNode, useMemo, useState } from 'react';
import type { MomentFragment as Moment } from '../../generated/graphql.ts';
import type { EditTarget } from '../fork/draft.ts';
import { ForkPanel } from '../fork/fork-panel.tsx';
import { titleOf } from '../format.ts';
import { useKeys, useNow, useTitle } from '../hooks.ts';
import { compareLink, go, replaceHash, runLink, runsLink } from '../route.ts';
import { Pending } from '../ui/feedback.tsx';
import { Inspector } from './inspector.tsx';
import { Overview } from './overview.tsx';
import { RunHeader } from './run-header.tsx';
import { canFork, layOut, type Step } from './steps.ts';
import { type Timeline, useTimeline } from './use-timeline.ts';
import { Waterfall } from './waterfall.tsx';

function LoadedRun({
  timeline: { run, moments },
  checkpointId,
}: {
  timeline: Timeline;
  checkpointId: string | null;
}): ReactNode {
  const now = useNow(run.status === 'RUNNING' ? 250 : undefined);
  const steps = useMemo(() => layOut(run, moments, now), [run, moments, now]);
  const [forking, setForking] = useState<{ moment: Moment; edit?: EditTarget }>();
  const moment = moments.find(({ id }) => id === checkpointId);
  const current = steps.findIndex((step) => moment && step.moments.includes(moment));
  const step = steps[current];
  const fork = forking?.moment.id === checkpointId ? forking : undefined;

  const choose = (chosen: Moment | undefined): void => {
    setForking(undefined);
    replaceHash(runLink(run.id, chosen?.id));
  };
  const startFork = (at: Moment, edit?: EditTarget): void => {
    choose(at);
    setForking({ moment: at, edit });
  };
  const toStep = (target: Step | undefined) => (): void => target && choose(target.moments[0]);
  const toMoment = (target: Moment | undefined) => (): void => target && choose(target);
  const nextError = steps.find(({ failed }, at) => failed && at > current) ?? steps.find(({ failed }) => failed);
  const { parent } = run;
  useTitle(titleOf(run));
  useKeys(
    fork
      ? { Escape: () => setForking(undefined) }
      : {
          ArrowDown: toStep(steps[current + 1]),
          j: toStep(steps[current + 1]),
          ArrowUp: toStep(steps[current - 1]),
          k: toStep(steps[current - 1]),
          ArrowRight: toMoment(moments[(moment?.index ?? -1) + 1]),
          ArrowLeft: toMoment(moments[(moment?.index ?? 0) - 1]),
          Home: toStep(steps[0]),
          End: toStep(steps.at(-1)),
          e: toStep(nextError),
          f: () => moment && canFork(moment) && startFork(moment),
          c: () => parent && go(compareLink(parent.id, run.id)),
          Escape: () => (moment ? choose(undefined) : go(runsLink())),
        },
  );

  return (
    <>
      <RunHeader run={run} now={now} />
      <div className="split">
        <Waterfall run={run} steps={steps} current={current} cut={fork?.moment.index} onChoose={choose} />
        {fork ? (
          <ForkPanel key={fork.moment.id} run={run} steps={steps} {...fork} onClose={() => setForking(undefined)} />
        ) : step && moment ? (
          <Inspector key={step.moments[0].id} step={step} moment={moment} onChoose={choose} onFork={startFork} />
        ) : (
          <Overview run={run} firstError={nextError} onChoose={choose} />
        )}
      </div>
    </>
  );
}

export function RunView({ id, checkpointId }: { id: string; checkpointId: string | null }): ReactNode {
  const { data, error } = useTimeline(id);
  return data ? <LoadedRun timeline={data} checkpointId={checkpointId} /> : <Pending error={error} />;
}
