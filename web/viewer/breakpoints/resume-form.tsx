import { type ReactNode, useState } from 'react';
import {
  type PauseFactsFragment as Pause,
  PausedContextDocument,
  ResumeDocument,
  type ResumeInput,
} from '../../generated/graphql.ts';
import { messageOf, request, throwUserErrors } from '../api.ts';
import type { Answer, EditTarget } from '../fork/draft.ts';
import { AnswerField, recordedText } from '../fork/editor.tsx';
import { parseObject } from '../json-input.ts';
import { useRequest } from '../queries.ts';
import { Context } from '../run/context.tsx';
import { Check, Segmented } from '../ui/controls.tsx';
import { Callout } from '../ui/feedback.tsx';

const ACTIONS = {
  args: { choice: 'Change arguments', field: 'Arguments', button: 'Go on with these' },
  block: { choice: 'Block', field: 'The reason, which the model gets', button: 'Block the call' },
  result: { choice: 'Give a result', field: 'Result', button: 'Answer the call' },
  message: { choice: 'Add a message', field: 'User message', button: 'Send it' },
  edit: { choice: 'Edit', field: 'New text', button: 'Go on with this' },
};

type Action = keyof typeof ACTIONS;

export const resume = async (input: ResumeInput): Promise<void> =>
  throwUserErrors((await request(ResumeDocument, { input })).resume);

function actionsAt({ toolName, inFork }: Pause, hasEdit: boolean): [Action, ...Action[]] {
  if (!toolName) return hasEdit ? ['message', 'edit'] : ['message'];
  return inFork ? ['args', 'block', 'result'] : ['args', 'block'];
}

function resolutionOf(action: Action, { text, isError }: Answer, edited?: EditTarget): Omit<ResumeInput, 'pauseId'> {
  if (action === 'edit') {
    return edited?.kind === 'message' ? { messages: [{ index: edited.index, text }] } : { systemPrompt: text };
  }
  if (action === 'args') return { args: parseObject(text, 'The arguments') };
  if (action === 'result') return { result: text, isError };
  if (!text.trim()) throw new Error(action === 'block' ? 'Give the model a reason.' : 'Write the message first.');
  return action === 'block' ? { block: text } : { userMessage: text };
}

interface PausedContextProps {
  pause: Pause;
  onEdit(checkpointId: string, target: EditTarget): void;
}

function PausedContext({ pause, onEdit }: PausedContextProps): ReactNode {
  const { data } = useRequest(
    PausedContextDocument,
    {},
    {
      version: pause.id,
      watch: (runId) => runId === pause.run?.id,
    },
  );
  const checkpoint = data?.pauses.nodes.find(({ id }) => id === pause.id)?.checkpoint;
  if (!checkpoint) return null;
  const edit = pause.toolName ? undefined : (target: EditTarget): void => onEdit(checkpoint.id, target);
  return <Context key={checkpoint.id} id={checkpoint.id} title="The conversation so far" onEdit={edit} />;
}

/** `ending` says what happens, and when, if the user does nothing. */
export function ResumeForm({ pause, ending }: { pause: Pause; ending: string }): ReactNode {
  const [edited, setEdited] = useState<EditTarget>();
  const actions = actionsAt(pause, edited !== undefined);
  const [action, setAction] = useState(actions[0]);
  const [answers, setAnswers] = useState<Partial<Record<Action, Answer>>>({
    args: { text: JSON.stringify(pause.args ?? {}, null, 2), isError: false },
  });
  const [step, setStep] = useState(false);
  const [error, setError] = useState<string>();
  const answer = answers[action] ?? { text: '', isError: false };
  const submit = async (): Promise<void> =>
    resume({ pauseId: pause.id, ...resolutionOf(action, answer, edited), step: step || undefined });
  const showFailure = (failure: unknown): void => setError(messageOf(failure));
  const startEdit = async (checkpointId: string, target: EditTarget): Promise<void> => {
    const text = await recordedText(checkpointId, target);
    setAnswers((known) => ({ ...known, edit: { text, isError: false } }));
    setEdited(target);
    setAction('edit');
  };
  return (
    <div className="form resume">
      {actions.length > 1 && (
        <Segmented<Action>
          label="What to do"
          value={action}
          choices={actions.map((name) => [name, ACTIONS[name].choice])}
          onChange={setAction}
        />
      )}
      <span className="soft">{ACTIONS[action].field}</span>
      <AnswerField
        label={ACTIONS[action].field}
        value={answer}
        canFail={action === 'result'}
        onChange={(next) => setAnswers({ ...answers, [action]: next })}
      />
      {pause.inFork && <Check label="Pause again before the next call" checked={step} onChange={setStep} />}
      {error && <Callout tone="bad">{error}</Callout>}
      <div className="line">
        <span className="grow faint">{ending}</span>
        <button type="button" className="button primary" onClick={() => submit().catch(showFailure)}>
          {ACTIONS[action].button}
        </button>
      </div>
      <PausedContext pause={pause} onEdit={(id, target) => startEdit(id, target).catch(showFailure)} />
    </div>
  );
}
