import { Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PauseAction } from '../../generated/graphql.ts';
import { duration } from '../format.ts';
import { Callout } from '../ui/feedback.tsx';
import type { Step } from './steps.ts';

const PAUSE_OUTCOMES: Record<PauseAction, string> = {
  CONTINUED: 'it went on as it was',
  CHANGED: 'it was changed',
  BLOCKED: 'it was blocked',
  ANSWERED: 'it was given a result',
};

const pauseOf = (step: Step) => step.moments.find(({ pause }) => pause)?.pause;

/** What is unusual about how a step ended. */
export function OutcomeTags({ step }: { step: Step }): ReactNode {
  const pause = pauseOf(step);
  return (
    <>
      {step.toolCall?.exitCode ? <span className="tag failed">exit {step.toolCall.exitCode}</span> : null}
      {step.toolCall?.resultLost && <span className="tag warn">result lost</span>}
      {pause && (
        <span className="tag" title="It was held at a breakpoint">
          <Pause /> {pause.action.toLowerCase()}
        </span>
      )}
    </>
  );
}

export function PauseNote({ step }: { step: Step }): ReactNode {
  const pause = pauseOf(step);
  return (
    pause && (
      <Callout>
        Held at a breakpoint for {duration(pause.waitedMs)}. {pause.unattended ? 'Nobody resumed it, so' : 'Then'}{' '}
        {PAUSE_OUTCOMES[pause.action]}.
      </Callout>
    )
  );
}
