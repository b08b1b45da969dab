import { MessageSquarePlus } from 'lucide-react';
import { type CSSProperties, memo, type ReactNode, useMemo, useState } from 'react';
import type { FindingKind, MomentFragment as Moment } from '../../generated/graphql.ts';
import { compact, count, duration } from '../format.ts';
import { BasisTags, FindingTag } from '../ui/badges.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { axisOf } from './axis.ts';
import { StepIcon } from './step-icon.tsx';
import { OutcomeTags } from './step-tags.tsx';
import { hasRealTimes, type RunShape, type Step, type UserMessage } from './steps.ts';

interface Props {
  run: RunShape;
  steps: readonly Step[];
  current: number;
  /** The index of the checkpoint that is about to be forked. */
  forkPoint: number | undefined;
  /** The kind of finding that a checkpoint shows, by its id. */
  findingAt: ReadonlyMap<string, FindingKind>;
  onChoose(moment: Moment): void;
}

/** A step, or one of the user messages that stand before it. */
interface Row {
  key: string;
  step: Step;
  message?: UserMessage;
}

const rowsOf = (step: Step): Row[] => [
  ...step.messages.map((message, at) => ({ key: `${step.moments[0].id} ${at}`, step, message })),
  { key: step.moments[0].id, step },
];

/** In a run with more steps than this, the axis covers only those in sight: else every bar would be a sliver. */
const MAX_ON_ONE_AXIS = 60;

const percent = (share: number): string => `${(100 * share).toFixed(3)}%`;

const isCall = ({ kind }: Step): boolean => kind === 'model' || kind === 'tool';

interface CellsProps {
  step: Step;
  mostTokens: number;
  showsOrigin: boolean;
  running: boolean;
  finding: FindingKind | undefined;
}

/** Outside a fork, only a call that did not simply run is labelled. */
const isUnusual = ({ toolCall }: Step): boolean => toolCall?.basis === 'BLOCKED' || toolCall?.basis === 'HELD';

/** All of a row but its bar, which alone changes while the list scrolls. */
const Cells = memo(function Cells({ step, mostTokens, showsOrigin, running, finding }: CellsProps): ReactNode {
  const tokens = step.modelCall?.contextTokens;
  return (
    <>
      <span className="line" style={{ paddingLeft: Math.min(step.depth, 5) * 14 }}>
        <span className="step-index" data-index={step.moments[0].index} />
        <StepIcon {...step} />
        <span className="clip step-name">{step.name}</span>
        <span className={`clip grow ${step.failed ? 'bad-text' : step.kind === 'tool' ? 'faint mono' : 'soft'}`}>
          {step.preview}
        </span>
        {finding && <FindingTag kinds={[finding]} />}
        <OutcomeTags step={step} />
        {(showsOrigin || isUnusual(step)) && step.kind !== 'end' && <BasisTags bases={step.bases} />}
      </span>
      <span className="number context wide">
        {tokens ? (
          <>
            {compact(tokens)}
            <i className="gauge" style={{ '--share': percent(tokens / mostTokens) } as CSSProperties} />
          </>
        ) : null}
      </span>
      <span className="number">{isCall(step) && (step.open && !running ? 'no answer' : duration(step.length))}</span>
    </>
  );
});

export function Waterfall({ run, steps, current, forkPoint, findingAt, onChoose }: Props): ReactNode {
  const rows = useMemo(() => steps.flatMap(rowsOf), [steps]);
  const [inSight, setInSight] = useState<[from: number, to: number]>([0, MAX_ON_ONE_AXIS]);
  const { from, span, interval, ticks } = axisOf(
    steps.length > MAX_ON_ONE_AXIS ? rows.slice(...inSight).map(({ step }) => step) : steps,
  );
  const mostTokens = steps.reduce((most, step) => Math.max(most, step.modelCall?.contextTokens ?? 0), 1);
  const running = run.status === 'RUNNING';
  // A recorded run has only live steps, so the column would say nothing.
  const showsOrigin = run.mode === 'FORK' || steps.some((step) => step.origin !== 'LIVE');

  const row = ({ step, message }: Row): ReactNode => {
    if (message) {
      return (
        <button type="button" tabIndex={-1} className="row user-message" onClick={() => onChoose(step.moments[0])}>
          <span className="line">
            <MessageSquarePlus className="step-icon" />
            <span className="step-name">{message.name}</span>
            <span className="clip grow soft">{message.preview}</span>
          </span>
        </button>
      );
    }
    const finding = step.moments.map(({ id }) => findingAt.get(id)).find(Boolean);
    const undone = forkPoint !== undefined && step.moments[0].index > forkPoint;
    return (
      <button
        type="button"
        tabIndex={-1}
        className={`row step ${step.kind} ${step.bases.at(-1)?.tone}${step.failed ? ' failed' : ''}${undone ? ' undone' : ''}`}
        aria-current={step === steps[current]}
        onClick={() => onChoose(step.moments[0])}
      >
        <Cells step={step} mostTokens={mostTokens} showsOrigin={showsOrigin} running={running} finding={finding} />
        <span className="track" style={{ backgroundSize: `${percent(interval / span)} 100%` }}>
          <i
            className={isCall(step) ? `bar${step.open && running ? ' open' : ''}` : 'point'}
            style={{
              left: percent((step.start - from) / span),
              width: isCall(step) ? percent(step.length / span) : undefined,
            }}
          />
        </span>
      </button>
    );
  };

  return (
    <section className="waterfall">
      <div className="row head step">
        <span>Step</span>
        <span className="number wide" title="The tokens that the model was given">
          Context
        </span>
        <span className="number">Time</span>
        <span className="axis">
          {ticks.map(({ at, label }) => (
            <span key={at} style={{ left: percent((at - from) / span) }}>
              {label}
            </span>
          ))}
        </span>
      </div>
      <VirtualList
        label="Steps"
        items={rows}
        rowHeight={32}
        keyOf={({ key }) => key}
        current={rows.findLastIndex(({ step }) => step === steps[current])}
        follow={running && current < 0}
        onSight={setInSight}
      >
        {row}
      </VirtualList>
      <footer className="foot">
        <span>{count(steps.filter(isCall).length, 'step')}</span>
        {!hasRealTimes(run) && <span className="clip">The time axis is built from the steps' durations</span>}
        <span className="grow" />
        <span className="line wide">
          <kbd>↑</kbd>
          <kbd>↓</kbd> step <kbd>e</kbd> error <kbd>f</kbd> fork
        </span>
      </footer>
    </section>
  );
}
