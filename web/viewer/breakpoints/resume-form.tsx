import { type ReactNode, useState } from 'react';
import {
  type PauseFactsFragment as Pause,
  PausedContextDocument,
  ResumeDocument,
  type ResumeInput,
} from '../../generated/graphql.ts';
import { messageOf, request, throwUserErrors } from '../api.ts';
import type { Answer } from '../fork/draft.ts';
import { AnswerField } from '../fork/editor.tsx';
import { parseObject } from '../json-input.ts';
import { Context } from '../run/context.tsx';
import { Check, Segmented } from '../ui/controls.tsx';
import { Callout } from '../ui/feedback.tsx';
import { useLoad } from '../use-load.ts';

const ACTIONS = {
  args: { choice: 'Change arguments', field: 'Arguments', button: 'Go on with these' },
  block: { choice: 'Block', field: 'The reason, which the model gets', button: 'Block the call' },
  result: { choice: 'Give a result', field: 'Result', button: 'Answer the call' },
  message: { choice: 'Add a message', field: 'User message', button: 'Send it' },
};

type Action = keyof typeof ACTIONS;

export const resume = async (input: ResumeInput): Promise<void> =>
  throwUserErrors((await request(ResumeDocument, { input })).resume);

function resolutionOf(action: Action, { text, isError }: Answer): Omit<ResumeInput, 'pauseId'> {
  if (action === 'args') return { args: parseObject(text, 'The arguments') };
  if (action === 'result') return { result: text, isError };
  if (!text.trim()) throw new Error(action === 'block' ? 'Give the model a reason.' : 'Write the message first.');
  return action === 'block' ? { block: text } : { userMessage: text };
}

function PausedContext({ pause }: { pause: Pause }): ReactNode {
  const { data } = useLoad(pause.id, (signal) => request(PausedContextDocument, {}, signal), {
    watch: (runId) => runId === pause.run?.id,
  });
  const checkpoint = data?.pauses.nodes.find(({ id }) => id === pause.id)?.checkpoint;
  return checkpoint && <Context key={checkpoint.id} id={checkpoint.id} title="The conversation so far" />;
}

/** `ending` says what happens, and when, if the user does nothing. */
export function ResumeForm({ pause, ending }: { pause: Pause; ending: string }): ReactNode {
  const actions: [Action, ...Action[]] = !pause.toolName
    ? ['message']
    : pause.inFork
      ? ['args', 'block', 'result']
      : ['args', 'block'];
  const [action, setAction] = useState(actions[0]);
  const [answers, setAnswers] = useState<Partial<Record<Action, Answer>>>({
    args: { text: JSON.stringify(pause.args ?? {}, null, 2), isError: false },
  });
  const [step, setStep] = useState(false);
  const [error, setError] = useState<string>();
  const answer = answers[action] ?? { text: '', isError: false };
  const submit = async (): Promise<void> =>
    resume({ pauseId: pause.id, ...resolutionOf(action, answer), step: step || undefined });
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
        <button
          type="button"
          className="button primary"
          onClick={() => submit().catch((failure: unknown) => setError(messageOf(failure)))}
        >
          {ACTIONS[action].button}
        </button>
      </div>
      <PausedContext pause={pause} />
    </div>
  );
}
