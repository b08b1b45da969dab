import type { ReactNode } from 'react';
import type { Step } from '../run/steps.ts';
import { TextButton } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import { type Answer, type InPlaceTarget, targetKey } from './draft.ts';
import { AnswerField, Editor } from './editor.tsx';
import type { FormProps } from './fields.tsx';

interface Props extends FormProps {
  checkpointId: string;
  steps: readonly Step[];
  /** What the user came to edit. Its recorded text is loaded. */
  target: InPlaceTarget | undefined;
}

/** The editor of one recorded text, and the other edits that the draft holds. */
export function Edits({ checkpointId, steps, target, draft, set }: Props): ReactNode {
  const openKey = target && targetKey(target);
  const others = draft.edits.map((edit) => edit.target).filter((other) => targetKey(other) !== openKey);
  return (target ? [target, ...others] : others).map((place) => {
    const key = targetKey(place);
    const at = draft.edits.findIndex((edit) => targetKey(edit.target) === key);
    const value = draft.edits[at];
    const call =
      place.kind === 'message' ? null : steps.find(({ toolCall }) => toolCall?.id === place.toolCallId)?.toolCall;
    const title =
      place.kind === 'message'
        ? `Message #${place.index}`
        : `${place.kind === 'args' ? 'Arguments' : 'Result'} of ${call?.name ?? 'a call'}`;
    const change = (answer: Answer | undefined): void => {
      const next = answer ? [{ target: place, text: answer.text, isError: answer.isError }] : [];
      set({ edits: at < 0 ? [...draft.edits, ...next] : draft.edits.toSpliced(at, 1, ...next) });
    };
    const undo = value && (
      <span className="line">
        <TextButton onClick={() => change(undefined)}>Undo</TextButton>
        <span className="tag given">edited</span>
      </span>
    );
    return (
      <Section key={key} title={title} aside={undo}>
        {value && key !== openKey ? (
          <AnswerField label={`Edit: ${title}`} value={value} canFail={place.kind === 'result'} onChange={change} />
        ) : (
          <Editor
            label={`Edit: ${title}`}
            checkpointId={checkpointId}
            target={place}
            wasError={place.kind === 'result' && call?.isError}
            value={value}
            onChange={change}
          />
        )}
      </Section>
    );
  });
}
