import { UnfoldVertical } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { ComparedSideFragment, ComparedStepFragment, RunRowFragment } from '../../generated/graphql.ts';
import { count, modelName, words } from '../format.ts';
import { runLink } from '../route.ts';
import { basesOf } from '../run/basis.ts';
import { StepIcon } from '../run/step-icon.tsx';
import { BasisTags } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { CallChanges } from './call-changes.tsx';
import { TextChange } from './changes.tsx';

interface Runs {
  runA: RunRowFragment;
  runB: RunRowFragment;
}

/** How many alike rows stay in sight beside a difference. */
const MARGIN = 3;

/** The tools that one run's model call asked for: those of the rows up to its next model call. */
function askedAt(steps: readonly ComparedStepFragment[], at: number, letter: 'a' | 'b'): string {
  const names: string[] = [];
  if (!steps[at]?.[letter]?.modelCall) return '';
  for (let next = at + 1; next < steps.length && !steps[next]?.[letter]?.modelCall; next++) {
    const name = steps[next]?.[letter]?.toolCall?.name;
    if (name) names.push(name);
  }
  return names.length > 0 ? `→ ${names.join(', ')}` : '';
}

function Side({
  run,
  side,
  asked,
}: {
  run: RunRowFragment;
  side: ComparedSideFragment | null;
  asked: string;
}): ReactNode {
  if (!side) return <div className="side absent" />;
  const { toolCall, modelCall } = side;
  const call = toolCall ?? modelCall;
  const failed = call ? toolCall?.failed || Boolean(modelCall?.error) : run.status === 'FAILED';
  return (
    <a className="side line" href={runLink(run.id, side.id)}>
      <StepIcon kind={toolCall ? 'tool' : modelCall ? 'model' : 'end'} failed={failed} />
      <span className="clip step-name">
        {toolCall?.name ?? (modelCall ? (modelName(modelCall.model) ?? 'Model') : words(run.status))}
      </span>
      <span className={`clip grow ${toolCall ? 'mono faint' : failed ? 'bad-text' : 'soft'}`}>
        {toolCall?.argsPreview ?? (modelCall ? (modelCall.error ?? (modelCall.outputPreview || asked)) : run.error)}
      </span>
      {call && run.fork && <BasisTags bases={basesOf(side, (call.after ?? call).origin, call.origin === 'EDITED')} />}
    </a>
  );
}

/** Rows out of sight have only estimated heights, which change once they are laid out. So it aims again for some frames. */
function reveal(row: HTMLElement | null): () => void {
  let frame = 0;
  const aim = (timesLeft: number): void => {
    row?.scrollIntoView({ block: 'start' });
    if (timesLeft > 0) frame = requestAnimationFrame(() => aim(timesLeft - 1));
  };
  aim(3);
  return () => cancelAnimationFrame(frame);
}

interface RowProps extends Runs {
  step: ComparedStepFragment;
  at: number;
  askedByA: string;
  askedByB: string;
  isFirst: boolean;
  isCurrent: boolean;
  isRevealed: boolean;
  onChoose(at: number): void;
}

const Row = memo(function Row({
  step,
  runA,
  runB,
  at,
  askedByA,
  askedByB,
  isFirst,
  isCurrent,
  isRevealed,
  onChoose,
}: RowProps): ReactNode {
  const hasDetail = step.argsChanges.length + step.resultChanges.length > 0 || step.text?.changed;
  return (
    <li className={`aligned ${step.kind.toLowerCase()}`} aria-current={isCurrent} ref={isRevealed ? reveal : undefined}>
      {step.kind !== 'SAME' && (
        <p className="difference line">
          {isFirst && <b>First divergence</b>}
          <span className={hasDetail ? 'clip' : undefined} title={step.description}>
            {step.description}
          </span>
        </p>
      )}
      <div className="sides" onClickCapture={() => onChoose(at)}>
        <Side run={runA} side={step.a} asked={askedByA} />
        <Side run={runB} side={step.b} asked={askedByB} />
      </div>
      <CallChanges step={step} isCurrent={isCurrent} onChoose={() => onChoose(at)} />
      {step.text?.changed && <TextChange label="text" hunks={step.text.hunks} />}
    </li>
  );
});

/** Long stretches of alike rows are folded. `current` is the position of the chosen difference. */
export function AlignedSteps({
  steps,
  current,
  reveals,
  onChoose,
  ...runs
}: Runs & {
  steps: readonly ComparedStepFragment[];
  current: number | undefined;
  /** Whether to scroll to it. */
  reveals: boolean;
  onChoose(at: number): void;
}): ReactNode {
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const first = steps.findIndex((step) => step.kind !== 'SAME');
  const rows: ReactNode[] = [];
  const show = (from: number, to: number): void => {
    for (const [offset, step] of steps.slice(from, to).entries()) {
      const at = from + offset;
      rows.push(
        <Row
          key={at}
          step={step}
          at={at}
          askedByA={askedAt(steps, at, 'a')}
          askedByB={askedAt(steps, at, 'b')}
          onChoose={onChoose}
          {...runs}
          isFirst={at === first}
          isCurrent={at === current}
          isRevealed={reveals && at === current}
        />,
      );
    }
  };
  for (let start = 0; start < steps.length; ) {
    let end = start;
    while (steps[end]?.kind === 'SAME') end++;
    const from = start;
    const hidden = end - start - 2 * MARGIN;
    if (hidden > MARGIN && !unfolded.has(start)) {
      show(start, start + MARGIN);
      rows.push(
        <li key={`fold ${start}`} className="alike">
          <TextButton onClick={() => setUnfolded(new Set(unfolded).add(from))}>
            <UnfoldVertical /> {count(hidden, 'identical step')}
          </TextButton>
        </li>,
      );
      start = end - MARGIN;
    }
    show(start, end + 1);
    start = end + 1;
  }
  return <ol aria-label="Aligned steps">{rows}</ol>;
}
