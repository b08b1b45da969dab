import type { CSSProperties, ReactNode } from 'react';
import type { MomentFragment as Moment } from '../../generated/graphql.ts';
import { compact, count, duration } from '../format.ts';
import { OriginTag } from '../ui/badges.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { StepIcon } from './step-icon.tsx';
import { hasRealTimes, type RunShape, type Step } from './steps.ts';

interface Props {
  run: RunShape;
  steps: readonly Step[];
  current: number;
  /** The index of the checkpoint that is about to be forked. */
  cut: number | undefined;
  onChoose(moment: Moment): void;
}

const SECOND = 1000;
const TICKS_MS = [
  1,
  2,
  5,
  10,
  20,
  50,
  100,
  200,
  500,
  ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].map((n) => n * SECOND),
];
const HOUR = 3600 * SECOND;
const MOST_TICKS = 5;

const percent = (share: number): string => `${(100 * share).toFixed(3)}%`;
const tickLabel = (ms: number): string => (ms === 0 ? '0' : duration(ms).replace(/\.0| 0[sm]$/, ''));
const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 1);

export function Waterfall({ run, steps, current, cut, onChoose }: Props): ReactNode {
  const span = largest(steps.map((step) => step.start + step.length));
  const mostTokens = largest(steps.map((step) => step.modelCall?.contextTokens ?? 0));
  const tick = TICKS_MS.find((ms) => span / ms <= MOST_TICKS) ?? Math.ceil(span / MOST_TICKS / HOUR) * HOUR;
  const ticks = Array.from({ length: Math.ceil((0.9 * span) / tick) }, (_, n) => n * tick);
  const running = run.status === 'RUNNING';
  // A recorded run has only live steps, so the column would say nothing.
  const showsOrigin = run.mode === 'FORK' || steps.some((step) => step.origin !== 'LIVE');

  const row = (step: Step, index: number): ReactNode => {
    const tokens = step.modelCall?.contextTokens;
    const isCall = step.kind === 'model' || step.kind === 'tool';
    const undone = cut !== undefined && step.moments[0].index > cut;
    return (
      <button
        type="button"
        tabIndex={-1}
        className={`row step ${step.kind} ${step.origin.toLowerCase()}${step.failed ? ' failed' : ''}${undone ? ' undone' : ''}`}
        aria-current={index === current}
        onClick={() => onChoose(step.moments[0])}
      >
        <span className="line" style={{ paddingLeft: Math.min(step.depth, 5) * 14 }}>
          <StepIcon {...step} />
          <span className="clip step-name">{step.name}</span>
          <span className={`clip grow ${step.failed ? 'bad-text' : step.kind === 'tool' ? 'faint mono' : 'soft'}`}>
            {step.preview}
          </span>
          {showsOrigin && step.kind !== 'end' && <OriginTag origin={step.origin} />}
        </span>
        <span className="number context wide">
          {tokens ? (
            <>
              {compact(tokens)}
              <i className="gauge" style={{ '--share': percent(tokens / mostTokens) } as CSSProperties} />
            </>
          ) : null}
        </span>
        <span className="number">{isCall && (step.open && !running ? 'no answer' : duration(step.length))}</span>
        <span className="track">
          <i
            className={isCall ? `bar${step.open && running ? ' open' : ''}` : 'point'}
            style={{ left: percent(step.start / span), width: isCall ? percent(step.length / span) : undefined }}
          />
        </span>
      </button>
    );
  };

  return (
    <section className="waterfall" style={{ '--tick': percent(tick / span) } as CSSProperties}>
      <div className="row head step">
        <span>Step</span>
        <span className="number wide" title="The tokens that the model was given">
          Context
        </span>
        <span className="number">Time</span>
        <span className="axis">
          {ticks.map((ms) => (
            <span key={ms} style={{ left: percent(ms / span) }}>
              {tickLabel(ms)}
            </span>
          ))}
        </span>
      </div>
      <VirtualList
        label="Steps"
        items={steps}
        rowHeight={32}
        keyOf={(step) => step.moments[0].id}
        current={current}
        follow={running && current < 0}
      >
        {row}
      </VirtualList>
      <footer className="foot">
        <span>{count(steps.filter((step) => step.modelCall ?? step.toolCall).length, 'step')}</span>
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
