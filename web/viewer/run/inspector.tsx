import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MomentFragment as Moment } from '../../generated/graphql.ts';
import { WorkspaceFiles } from '../files/snapshot.tsx';
import type { EditTarget } from '../fork/draft.ts';
import { compact, duration, words } from '../format.ts';
import { BasisTags } from '../ui/badges.tsx';
import { CloseButton, Segmented } from '../ui/controls.tsx';
import { Callout } from '../ui/feedback.tsx';
import { Context, contextAt } from './context.tsx';
import { Makeup } from './makeup.tsx';
import { ModelOutput } from './message.tsx';
import { StepIcon } from './step-icon.tsx';
import { PauseNote } from './step-tags.tsx';
import { canFork, momentName, type Step } from './steps.ts';
import { ToolDetail } from './tool-detail.tsx';

interface Props {
  step: Step;
  moment: Moment;
  debugBlock: string | null | undefined;
  onChoose(moment: Moment | undefined): void;
  onFork(moment: Moment, edit?: EditTarget): void;
}

function figuresOf({ modelCall, toolCall, length, open }: Step): string[] {
  return [
    (modelCall ?? toolCall) && !open && duration(length),
    modelCall?.contextTokens && `${compact(modelCall.contextTokens)} in`,
    modelCall?.usage.output && `${compact(modelCall.usage.output)} out`,
    modelCall?.finishReason === 'length' && 'cut off at the token limit',
    modelCall?.finishReason === 'aborted' && 'aborted',
    toolCall?.exitCode != null && `exit code ${toolCall.exitCode}`,
    toolCall?.via && `via ${words(toolCall.via).toLowerCase()}`,
  ].filter((figure): figure is string => Boolean(figure));
}

const editsAt = ({ edits, origin }: Moment): string[] =>
  edits.map((edit) => `Edited in ${origin === 'EDITED' ? 'this fork' : 'an earlier fork'}: ${edit}`);

export function Inspector({ step, moment, debugBlock, onChoose, onFork }: Props): ReactNode {
  const [first, second] = step.moments;
  const last = second ?? first;
  const answer = last.boundary === 'AFTER_MODEL_CALL' ? last : undefined;
  return (
    <aside className="panel" aria-label="Step">
      <header className="panel-head">
        <StepIcon {...step} />
        <h2 className="clip">{step.name}</h2>
        <BasisTags bases={step.bases} />
        <span className="clip grow faint">{figuresOf(step).join(' · ')}</span>
        <CloseButton onClick={() => onChoose(undefined)} />
      </header>
      <div className="panel-body">
        {last.error && !step.toolCall && <Callout tone="bad">{last.error}</Callout>}
        {[...new Set(step.moments.flatMap(editsAt))].map((edit) => (
          <Callout key={edit}>{edit}</Callout>
        ))}
        <PauseNote step={step} />
        {step.moments.some(({ lossy }) => lossy.length > 0) && (
          <Callout tone="warn">
            Truncated or redacted before it was stored:{' '}
            {[...new Set(step.moments.flatMap(({ lossy }) => lossy))].join(', ')}
          </Callout>
        )}
        {answer && <ModelOutput id={answer.id} />}
        {step.toolCall ? (
          <ToolDetail step={step} call={step.toolCall} onFork={onFork} />
        ) : (
          <Context
            source={contextAt(first.id)}
            title={step.kind === 'model' ? 'What the model was given' : 'Conversation'}
            debugBlock={step.modelCall?.executed ? debugBlock : undefined}
            onEdit={first.forkable ? (edit) => onFork(first, edit) : undefined}
          />
        )}
        {step.kind === 'model' && <Makeup id={first.id} />}
        <WorkspaceFiles id={moment.id} when={momentName(moment)} />
      </div>
      <footer className="panel-foot">
        {second && (
          <Segmented
            label="Checkpoint"
            value={moment.id}
            choices={[
              [first.id, 'Before'],
              [second.id, 'After'],
            ]}
            onChange={(id) => onChoose(id === first.id ? first : second)}
          />
        )}
        <span className="grow faint">
          {canFork(moment) ? `Checkpoint ${moment.index}` : `No fork can start here: ${moment.notForkableReason}`}
        </span>
        <button type="button" className="button primary" disabled={!canFork(moment)} onClick={() => onFork(moment)}>
          <GitFork /> Fork from here
        </button>
      </footer>
    </aside>
  );
}
