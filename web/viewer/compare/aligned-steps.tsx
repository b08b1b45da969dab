import { UnfoldVertical } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { ComparedSideFragment, ComparedStepFragment, RunRowFragment } from '../../generated/graphql.ts';
import { count, modelName, words } from '../format.ts';
import { runLink } from '../route.ts';
import { StepIcon } from '../run/step-icon.tsx';
import { OriginTag } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';
import { TextChange, ValueChanges } from './changes.tsx';

interface Runs {
  runA: RunRowFragment;
  runB: RunRowFragment;
}

/** How many alike rows stay in sight beside a difference. */
const MARGIN = 3;

function Side({ run, side }: { run: RunRowFragment; side: ComparedSideFragment | null }): ReactNode {
  if (!side) return <div className="side absent" />;
  const { toolCall, modelCall } = side;
  const call = toolCall ?? modelCall;
  const failed = call ? Boolean(toolCall?.isError || modelCall?.error) : run.status === 'FAILED';
  return (
    <a className="side line" href={runLink(run.id, side.id)}>
      <StepIcon kind={toolCall ? 'tool' : modelCall ? 'model' : 'end'} failed={failed} />
      <span className="clip step-name">
        {toolCall?.name ?? (modelCall ? (modelName(modelCall.model) ?? 'Model') : words(run.status))}
      </span>
      <span className={`clip grow ${toolCall ? 'mono faint' : failed ? 'bad-text' : 'soft'}`}>
        {toolCall?.argsPreview ?? (modelCall ? (modelCall.error ?? modelCall.outputPreview) : run.error)}
      </span>
      {call && run.fork && <OriginTag origin={call.origin} />}
    </a>
  );
}

const reveal = (row: HTMLElement | null): void => row?.scrollIntoView({ block: 'center' });

const Row = memo(function Row({
  step,
  runA,
  runB,
  isFirst,
  isCurrent,
}: Runs & { step: ComparedStepFragment; isFirst: boolean; isCurrent: boolean }): ReactNode {
  const hasDetail = step.argsChanges.length + step.resultChanges.length > 0 || step.text?.changed;
  return (
    <li className={`aligned ${step.kind.toLowerCase()}`} aria-current={isCurrent} ref={isCurrent ? reveal : undefined}>
      {step.kind !== 'SAME' && (
        <p className="difference line">
          {isFirst && <b>First divergence</b>}
          <span className={hasDetail ? 'clip' : undefined} title={step.description}>
            {step.description}
          </span>
        </p>
      )}
      <div className="sides">
        <Side run={runA} side={step.a} />
        <Side run={runB} side={step.b} />
      </div>
      <ValueChanges of="arguments" changes={step.argsChanges} />
      <ValueChanges of="result" changes={step.resultChanges} />
      {step.text?.changed && <TextChange label="text" hunks={step.text.hunks} />}
    </li>
  );
});

/** Long stretches of alike rows are folded. `current` is the position of the difference to show. */
export function AlignedSteps({
  steps,
  current,
  ...runs
}: Runs & { steps: readonly ComparedStepFragment[]; current: number | undefined }): ReactNode {
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const first = steps.findIndex((step) => step.kind !== 'SAME');
  const rows: ReactNode[] = [];
  const show = (from: number, to: number): void => {
    for (const [offset, step] of steps.slice(from, to).entries()) {
      const at = from + offset;
      rows.push(<Row key={at} step={step} {...runs} isFirst={at === first} isCurrent={at === current} />);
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
