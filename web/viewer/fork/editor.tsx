import type { ReactNode } from 'react';
import { MessageTextDocument, SystemPromptDocument, ToolCallDetailDocument } from '../../generated/graphql.ts';
import { nodeOf, request } from '../api.ts';
import { useLoaded } from '../queries.ts';
import { Check } from '../ui/controls.tsx';
import { Pending } from '../ui/feedback.tsx';
import type { Answer, EditTarget } from './draft.ts';

/** The whole recorded text: an edit must never start from a shortened one. */
export async function recordedText(id: string, target: EditTarget, signal?: AbortSignal): Promise<string> {
  if (target.kind === 'system')
    return nodeOf(await request(SystemPromptDocument, { id }, signal), 'Checkpoint').systemPrompt ?? '';
  if (target.kind === 'message') {
    const { messages } = nodeOf(
      await request(MessageTextDocument, { id, before: target.before }, signal),
      'Checkpoint',
    );
    return messages.nodes[0]?.text ?? '';
  }
  const withArgs = target.kind === 'args';
  const variables = { id: target.toolCallId, withArgs, maxLength: withArgs ? 0 : null };
  const call = nodeOf(await request(ToolCallDetailDocument, variables, signal), 'ToolCall');
  return withArgs ? JSON.stringify(call.args ?? {}, null, 2) : (call.resultText ?? '');
}

interface AnswerProps {
  label: string;
  value: Answer;
  canFail?: boolean;
  onChange(value: Answer): void;
}

export function AnswerField({ label, value: { text, isError }, canFail, onChange }: AnswerProps): ReactNode {
  return (
    <>
      <textarea
        className="mono"
        aria-label={label}
        spellCheck={false}
        value={text}
        onChange={(event) => onChange({ text: event.target.value, isError })}
      />
      {canFail && (
        <Check
          label="The result is an error"
          checked={isError}
          onChange={(checked) => onChange({ text, isError: checked })}
        />
      )}
    </>
  );
}

interface Props {
  label: string;
  checkpointId: string;
  target: EditTarget;
  wasError?: boolean;
  value: Answer | undefined;
  /** Gets undefined when the text is the recorded one again. */
  onChange(value: Answer | undefined): void;
}

export function Editor({ label, checkpointId, target, wasError = false, value, onChange }: Props): ReactNode {
  const { data, error } = useLoaded(['recorded text', checkpointId, target], (signal) =>
    recordedText(checkpointId, target, signal),
  );
  if (data === undefined) return <Pending error={error} />;
  return (
    <AnswerField
      label={label}
      value={value ?? { text: data, isError: wasError }}
      canFail={target.kind === 'result'}
      onChange={(next) => onChange(next.text === data && next.isError === wasError ? undefined : next)}
    />
  );
}
