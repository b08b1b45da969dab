import { type ReactNode, useState } from 'react';
import {
  type PauseFactsFragment as Pause,
  PausedContextDocument,
  PausedTextsDocument,
  ResumeDocument,
  type ResumeInput,
} from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import type { Answer, EditTarget } from '../fork/draft.ts';
import { AnswerField } from '../fork/editor.tsx';
import { useNow } from '../hooks.ts';
import { parseObject } from '../json-input.ts';
import { Context, type ContextSource } from '../run/context.tsx';
import { Check, Segmented, TextButton } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import { Form } from '../ui/form.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { endingOf, howItEnded } from './state.ts';

const ACTIONS = {
  args: { choice: 'Change arguments', field: 'Arguments', button: 'Go on with these' },
  block: { choice: 'Block', field: 'The reason, which the model gets', button: 'Block the call' },
  result: { choice: 'Give a result', field: 'Result', button: 'Answer the call' },
  message: { choice: 'Add a message', field: 'User message', button: 'Go on' },
};

type Action = keyof typeof ACTIONS;
type Resolution = Omit<ResumeInput, 'pauseId'>;

/** New texts, by a message's index or as `system`. */
type Edits = Record<string, string>;

const PREVIEW_LENGTH = 160;

export const resume = async (input: ResumeInput): Promise<void> =>
  throwUserErrors((await request(ResumeDocument, { input })).resume);

function actionsAt({ toolName, inFork, argsAreFixed }: Pause): [Action, ...Action[]] {
  if (!toolName) return ['message'];
  if (argsAreFixed) return ['block'];
  return inFork ? ['args', 'block', 'result'] : ['args', 'block'];
}

function resolutionOf(action: Action, { text, isError }: Answer, { system, ...edits }: Edits): Resolution {
  if (action === 'args') return { args: parseObject(text, 'The arguments') };
  if (action === 'result') return { result: text, isError };
  if (action === 'block' && !text.trim()) throw new Error('Give the model a reason.');
  if (action === 'block') return { block: text };
  const messages = Object.entries(edits).map(([index, edited]) => ({ index: Number(index), text: edited }));
  if (!text.trim() && system === undefined && messages.length === 0)
    throw new Error('Write a message, or edit the conversation below.');
  return {
    userMessage: text.trim() ? text : undefined,
    systemPrompt: system,
    messages: messages.length > 0 ? messages : undefined,
  };
}

function stillOpen<Found>({ pause }: { pause: Found | null }): Found {
  if (!pause) throw new Error('This pause has ended.');
  return pause;
}

/** A pause has a context of its own: before a fork's first call, no checkpoint holds it yet. */
const contextOf = ({ id }: Pause): ContextSource => ({
  id,
  async page(range, signal) {
    const { systemPrompt, messages } = stillOpen(await request(PausedContextDocument, { id, ...range }, signal));
    const systemPromptPreview = systemPrompt?.slice(0, PREVIEW_LENGTH) ?? null;
    return { messages, systemPromptSize: systemPrompt?.length ?? 0, systemPromptPreview };
  },
  systemPrompt: async (signal) => stillOpen(await request(PausedTextsDocument, { id }, signal)).systemPrompt ?? '',
});

/** The whole text that an edit starts from, under its key in `Edits`. */
async function textToEdit({ id }: Pause, target: EditTarget): Promise<Edits> {
  const before = target.kind === 'message' ? target.before : undefined;
  const { systemPrompt, messages } = stillOpen(await request(PausedTextsDocument, { id, before }));
  return target.kind === 'message' ? { [target.index]: messages.nodes[0]?.text ?? '' } : { system: systemPrompt ?? '' };
}

function EditFields({ edits, onChange }: { edits: Edits; onChange(edits: Edits): void }): ReactNode {
  return Object.entries(edits).map(([key, text]) => {
    const title = key === 'system' ? 'System prompt' : `Message #${key}`;
    const { [key]: _, ...others } = edits;
    return (
      <Section key={key} title={title} aside={<TextButton onClick={() => onChange(others)}>Undo</TextButton>}>
        <AnswerField
          label={`Edit: ${title}`}
          value={{ text, isError: false }}
          onChange={(answer) => onChange({ ...edits, [key]: answer.text })}
        />
      </Section>
    );
  });
}

interface Props {
  pause: Pause;
  hasEnded: boolean;
  onResumed(): void;
}

export function ResumeForm({ pause, hasEnded, onResumed }: Props): ReactNode {
  const actions = actionsAt(pause);
  const [action, setAction] = useState(actions[0]);
  const [answers, setAnswers] = useState<Partial<Record<Action, Answer>>>({
    args: { text: JSON.stringify(pause.args ?? {}, null, 2), isError: false },
  });
  const [edits, setEdits] = useState<Edits>({});
  const [step, setStep] = useState(pause.isStep);
  const [isSending, setSending] = useState(false);
  const now = useNow(hasEnded ? undefined : 1000);
  const answer = answers[action] ?? { text: '', isError: false };
  const submit = async (): Promise<void> => {
    const input = { pauseId: pause.id, ...resolutionOf(action, answer, edits), step };
    setSending(true);
    await resume(input)
      .then(onResumed)
      .finally(() => setSending(false));
  };
  const startEdit = (target: EditTarget): void =>
    void textToEdit(pause, target).then((text) => setEdits((known) => ({ ...text, ...known })), notifyFailure);
  return (
    <div className="form resume">
      <Form
        action={ACTIONS[action].button}
        note={!hasEnded && endingOf(pause, now)}
        problem={hasEnded && !isSending ? howItEnded(pause, now) : undefined}
        onSubmit={submit}
      >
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
        <EditFields edits={edits} onChange={setEdits} />
        {pause.inFork && <Check label="Pause again before the next call" checked={step} onChange={setStep} />}
      </Form>
      {!hasEnded && (
        <Context
          source={contextOf(pause)}
          title="The conversation so far"
          onEdit={pause.toolName ? undefined : startEdit}
        />
      )}
    </div>
  );
}
