import { type ReactNode, useMemo, useRef } from 'react';
import type { MomentFragment as Moment } from '../../generated/graphql.ts';
import type { EditTarget } from '../fork/draft.ts';
import { DraftBar } from '../fork/draft-bar.tsx';
import { ForkPanel } from '../fork/fork-panel.tsx';
import { closeForm, openForm, useChanges, useForm } from '../fork/kept-drafts.ts';
import { titleOf } from '../format.ts';
import { useKeys, useNow, useTitle } from '../hooks.ts';
import { compareLink, go, listLink, replaceHash, runLink, withParams } from '../route.ts';
import { Blank, Pending } from '../ui/feedback.tsx';
import { Sought } from '../ui/matches.tsx';
import { Findings, ForkCaveats, useFindings } from './findings.tsx';
import { Inspector } from './inspector.tsx';
import { Overview } from './overview.tsx';
import { RunMarks } from './review.tsx';
import { RunHeader } from './run-header.tsx';
import { canFork, layOut, type Step, wentWrong } from './steps.ts';
import { type Timeline, useTimeline } from './use-timeline.ts';
import { Waterfall } from './waterfall.tsx';

function LoadedRun({ timeline: { run, moments }, params }: { timeline: Timeline; params: URLSearchParams }): ReactNode {
  const checkpointId = params.get('checkpoint');
  const soughtText = params.get('find');
  const now = useNow(run.status === 'RUNNING' ? 250 : undefined);
  const steps = useMemo(() => layOut(run, moments, now), [run, moments, now]);
  const findings = useFindings(run);
  const findingAt = useMemo(
    () =>
      new Map(
        findings
          .toReversed()
          .flatMap(({ kind, checkpoints }) => checkpoints.nodes.map(({ id }) => [id, kind] as const)),
      ),
    [findings],
  );
  const form = useForm(run.id);
  const hasEdits = Boolean(useChanges(run.id)?.edits?.length);
  const forkPoint = moments.find(({ id }) => id === form?.checkpointId);
  const moment = moments.find(({ id }) => id === checkpointId);
  const current = steps.findIndex((step) => moment && step.moments.includes(moment));
  const step = steps[current];
  const fork = form?.isOpen && forkPoint && forkPoint === moment ? { moment: forkPoint, edit: form.edit } : undefined;

  const split = useRef<HTMLDivElement>(null);
  const choose = (chosen: Moment | undefined): void => {
    // On a narrow screen the panel can lie below the edge.
    if (chosen) split.current?.scrollIntoView({ block: 'nearest' });
    closeForm(run.id);
    replaceHash(runLink(run.id, chosen?.id));
  };
  const startFork = (at: Moment, edit?: EditTarget): void => {
    // A result can be edited from any later point too, and only there do the draft's later edits still hold.
    const point = edit?.kind === 'result' && hasEdits && forkPoint && forkPoint.index > at.index ? forkPoint : at;
    choose(point);
    openForm(run.id, point.id, edit);
  };
  const toStep = (target: Step | undefined) => (): void => target && choose(target.moments[0]);
  const toMoment = (target: Moment | undefined) => (): void => target && choose(target);
  const nextError = steps.find((each, at) => wentWrong(each) && at > current) ?? steps.find(wentWrong);
  const { parent } = run;
  useTitle(titleOf(run));
  useKeys(
    fork
      ? { Escape: () => closeForm(run.id) }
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
          Escape: () => (moment ? choose(undefined) : go(listLink())),
        },
  );

  return (
    <Sought value={soughtText ? { text: soughtText, field: params.get('in') } : undefined}>
      <RunHeader run={run} moments={moments} now={now} />
      <ForkCaveats fork={run.fork} />
      <Findings findings={findings} onShow={(id) => choose(moments.find((shown) => shown.id === id))} />
      <RunMarks id={run.id} />
      {forkPoint && !fork && (
        <DraftBar runId={run.id} forkPoint={forkPoint} onOpen={() => startFork(forkPoint, form?.edit)} />
      )}
      <div className="split" ref={split}>
        <Waterfall
          run={run}
          steps={steps}
          current={current}
          forkPoint={fork?.moment.index}
          findingAt={findingAt}
          onChoose={choose}
        />
        {fork ? (
          <ForkPanel key={fork.moment.id} run={run} steps={steps} {...fork} onClose={() => closeForm(run.id)} />
        ) : step && moment ? (
          <Inspector
            key={step.moments[0].id}
            step={step}
            moment={moment}
            debugBlock={run.fork?.systemPromptAddition}
            onChoose={choose}
            onFork={startFork}
          />
        ) : (
          <Overview run={run} steps={steps} firstError={nextError} onChoose={choose} />
        )}
      </div>
    </Sought>
  );
}

export function RunView({ id, params }: { id: string; params: URLSearchParams }): ReactNode {
  const { data, error } = useTimeline(id, (wholeId) => replaceHash(withParams(runLink(wholeId), params)));
  if (data === undefined) return <Pending error={error} />;
  if (data) return <LoadedRun timeline={data} params={params} />;
  return (
    <Blank title="This run was deleted">
      <a href={listLink()}>See the other runs</a>
    </Blank>
  );
}
