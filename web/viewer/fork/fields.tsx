import type { ReactNode } from 'react';
import type { ModelMode, RunFactsFragment, SystemPromptSource } from '../../generated/graphql.ts';
import { Check, type Choices, Segmented, TextField } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import { AgentField } from './agent-field.tsx';
import type { Draft } from './draft.ts';
import { Editor } from './editor.tsx';

const MODES: Choices<ModelMode> = [
  ['CAPTURED', 'Captured'],
  ['AUTO', 'Auto'],
  ['LIVE', 'Live'],
];

const MODE_HINTS: Record<ModelMode, string> = {
  CAPTURED: 'Repeats the recorded outputs, whatever has changed.',
  AUTO: 'Repeats the recording until something differs, then calls the model.',
  LIVE: 'Calls the model at every step from here.',
};

const SOURCES: Choices<SystemPromptSource> = [
  ['RECORDED', 'Recorded'],
  ['CURRENT', "Today's"],
  ['GIVEN', 'Edited'],
];

export interface FormProps {
  draft: Draft;
  set(change: Partial<Draft>): void;
}

interface FieldProps extends FormProps {
  name: 'modelRef' | 'label' | 'maxSteps' | 'laterTurns' | 'timeoutSeconds';
  label: string;
  hint: string;
}

function Field({ draft, set, name, label, hint }: FieldProps): ReactNode {
  return <TextField label={label} hint={hint} value={draft[name]} onChange={(value) => set({ [name]: value })} />;
}

export function ModelFields({ run, ...form }: FormProps & { run: RunFactsFragment }): ReactNode {
  const { draft, set } = form;
  return (
    <Section
      title="Model"
      aside={<Segmented label="Model mode" value={draft.mode} choices={MODES} onChange={(mode) => set({ mode })} />}
    >
      <p className="soft">{MODE_HINTS[draft.mode]}</p>
      {draft.mode !== 'CAPTURED' && (
        <Field {...form} name="modelRef" label="Another model" hint={run.model ?? 'provider/model'} />
      )}
      <AgentField
        runId={run.id}
        value={draft.agentId}
        isLive={draft.mode === 'LIVE'}
        onChange={(agentId, isRerun) => set({ agentId, ...(isRerun && { mode: 'LIVE' }) })}
      />
    </Section>
  );
}

export function SystemPromptFields({ draft, set, checkpointId }: FormProps & { checkpointId: string }): ReactNode {
  const { systemSource, systemText } = draft;
  return (
    <Section
      title="System prompt"
      aside={
        <Segmented
          label="Source of the system prompt"
          value={systemSource}
          choices={SOURCES}
          onChange={(source) => set({ systemSource: source })}
        />
      }
    >
      {systemSource === 'CURRENT' && (
        <p className="soft">Today's instruction files, skills, memory and tool descriptions, in tool results too.</p>
      )}
      {systemSource === 'GIVEN' && (
        <Editor
          label="Edited system prompt"
          checkpointId={checkpointId}
          target={{ kind: 'system' }}
          value={systemText === undefined ? undefined : { text: systemText, isError: false }}
          onChange={(edited) => set({ systemText: edited?.text })}
        />
      )}
    </Section>
  );
}

export function UserMessageField({ draft, set, required }: FormProps & { required: boolean }): ReactNode {
  return (
    <Section title="Add a user message">
      <textarea
        aria-label="User message"
        placeholder={
          required ? 'The run is over here, so a fork needs a new message' : 'Optional: sent before the next model call'
        }
        value={draft.userMessage}
        onChange={(event) => set({ userMessage: event.target.value })}
      />
    </Section>
  );
}

/** Shown only where the run has a later turn, or a parent. */
export function TurnFields({ run, ...form }: FormProps & { run: RunFactsFragment }): ReactNode {
  const { draft, set } = form;
  if (!run.nextTurn && !run.spawnedBy && !run.fork && !draft.laterTurns) return null;
  return (
    <Section title="After this turn">
      {(run.spawnedBy || draft.intoParent) && (
        <Check
          label="Carry the new answer into the parent's run"
          checked={draft.intoParent}
          onChange={(intoParent) => set({ intoParent })}
        />
      )}
      <Field {...form} name="laterTurns" label="Later turns" hint="How many following messages to answer" />
    </Section>
  );
}

export function OptionFields(form: FormProps): ReactNode {
  return (
    <Section title="Options">
      <Field {...form} name="label" label="Label" hint="Names the fork in lists" />
      <Field {...form} name="maxSteps" label="Most model calls" hint="Default" />
      <Field {...form} name="timeoutSeconds" label="Time limit" hint="In seconds" />
      <Check
        label="Pause before each call, to step through it"
        checked={form.draft.step}
        onChange={(step) => form.set({ step })}
      />
      <Check
        label="Tell a live model that this is a debug fork"
        checked={form.draft.debugContext}
        onChange={(debugContext) => form.set({ debugContext })}
      />
    </Section>
  );
}
