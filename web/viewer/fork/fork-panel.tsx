import { GitFork, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  DefaultPolicyDocument,
  type ForkRunInput,
  type MomentFragment as Moment,
  PlanForkDocument,
  type RunFactsFragment,
  StartForkDocument,
} from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import { RepeatButton } from '../experiments/repeat-button.tsx';
import { useLoaded } from '../queries.ts';
import { useRecorder } from '../recorder.tsx';
import { go, runLink } from '../route.ts';
import { momentName, type Step } from '../run/steps.ts';
import { session } from '../session.ts';
import { SignInForm } from '../sign-in.tsx';
import { useStore } from '../store.ts';
import { CloseButton, GraphiqlLink, TextButton } from '../ui/controls.tsx';
import { Callout } from '../ui/feedback.tsx';
import { ActionButton } from '../ui/form.tsx';
import { usePlan } from '../use-plan.ts';
import { type Draft, type EditTarget, type InPlaceTarget, inputOf, NEW_DRAFT, withLookups } from './draft.ts';
import { Edits } from './edits.tsx';
import { ModelFields, OptionFields, SystemPromptFields, TurnFields, UserMessageField } from './fields.tsx';
import { FileFields } from './files.tsx';
import { changeDraft, discardDraft, noteStarted, useChanges } from './kept-drafts.ts';
import { LookupOffer } from './lookups.tsx';
import { PlanSummary } from './plan.tsx';
import { Policies } from './policies.tsx';
import { Rules } from './rules.tsx';

interface Props {
  run: RunFactsFragment;
  steps: readonly Step[];
  moment: Moment;
  edit?: EditTarget;
  onClose(): void;
}

/** How the form starts: at the policy that the service would choose. */
function useDefaults({ id, boundary }: Moment, changes: Partial<Draft> = {}): { defaults: Draft; areKnown: boolean } {
  const { authorized } = useStore(session);
  const hasNoGateway = useRecorder()?.conversationAccess === null;
  // A rerun on the built-in runtime can isolate what its source's runtime cannot.
  const agentId = (changes.mode === 'LIVE' && changes.agentId) || undefined;
  const { data: policy, stale } = useLoaded(['default policy', id, authorized, agentId], async (signal) => {
    // No fork starts at the end without a message, and which one it is makes no difference here.
    const edits = boundary === 'AGENT_END' ? { userMessage: 'Go on.' } : undefined;
    return (await request(DefaultPolicyDocument, { id, edits, agentId, mode: agentId ? 'LIVE' : 'AUTO' }, signal))
      .forkPlan.defaultPolicy;
  });
  const defaults: Draft = {
    ...NEW_DRAFT,
    mode: hasNoGateway ? 'CAPTURED' : NEW_DRAFT.mode,
    defaultPolicy: policy && policy !== 'MOCK_RESULT' ? policy : NEW_DRAFT.defaultPolicy,
  };
  return { defaults, areKnown: !stale };
}

/** At a tool call, the form offers its arguments or its result even if the user did not ask to edit them. */
function targetAt({ toolCall, boundary }: Moment, edit: EditTarget | undefined): InPlaceTarget | undefined {
  if (edit) return edit.kind === 'system' ? undefined : edit;
  if (!toolCall || toolCall.parent) return undefined;
  return { kind: boundary === 'AFTER_TOOL_CALL' ? 'result' : 'args', toolCallId: toolCall.id };
}

export function ForkPanel({ run, steps, moment, edit, onClose }: Props): ReactNode {
  const { authorized } = useStore(session);
  const changes = useChanges(run.id);
  const { defaults, areKnown } = useDefaults(moment, changes);
  const draft = { ...defaults, ...changes };
  const update = (change: (draft: Draft) => Partial<Draft>): void =>
    changeDraft(run.id, (latest) => change({ ...defaults, ...latest }));
  const form = { draft, set: (change: Partial<Draft>) => update(() => change) };
  const start = async (input: ForkRunInput): Promise<void> => {
    const { forkRun } = await request(StartForkDocument, { input });
    throwUserErrors(forkRun);
    if (!forkRun.run) return;
    noteStarted(run.id, forkRun.run.id, draft);
    go(runLink(forkRun.run.id));
  };

  const { boundary } = moment;
  const lacksMessage = boundary === 'AGENT_END' && !draft.userMessage.trim() && /^0*$/.test(draft.laterTurns.trim());
  const { input, plan, problem, isReady } = usePlan(
    'fork plan',
    () => (lacksMessage || !areKnown ? undefined : inputOf(draft, moment.id)),
    async (planned, signal) => (await request(PlanForkDocument, { input: planned }, signal)).forkPlan,
  );
  const needsSignIn = (plan?.needsToken || draft.step) && !authorized;
  // Before the prompt is built there is no system prompt yet: it is the first model call's.
  const systemAt =
    boundary === 'BEFORE_PROMPT_BUILD'
      ? steps.find((step) => step.modelCall && step.moments[0].index > moment.index)?.moments[0]
      : moment;
  const system = <SystemPromptFields {...form} checkpointId={(systemAt ?? moment).id} />;
  const userMessage = <UserMessageField {...form} required={boundary === 'AGENT_END'} />;

  return (
    <aside className="panel" aria-label="Fork">
      <header className="panel-head">
        <GitFork className="step-icon model" />
        <h2>Fork</h2>
        <span className="clip grow soft">{momentName(moment)}</span>
        {changes && <TextButton onClick={() => discardDraft(run.id)}>Start over</TextButton>}
        {input && <GraphiqlLink document={StartForkDocument} variables={{ input }} />}
        <CloseButton onClick={onClose} />
      </header>
      <div className="panel-body">
        {edit?.kind === 'system' && system}
        <Edits {...form} checkpointId={moment.id} steps={steps} target={targetAt(moment, edit)} />
        {boundary === 'AGENT_END' && userMessage}
        <ModelFields {...form} run={run} />
        <Policies checkpointId={moment.id} forkPoint={moment.index} steps={steps} draft={draft} update={update} />
        <Rules {...form} />
        {edit?.kind !== 'system' && system}
        <FileFields {...form} />
        {boundary !== 'AGENT_END' && userMessage}
        <TurnFields {...form} run={run} />
        <OptionFields {...form} />
      </div>
      <footer className="panel-foot plan">
        {problem && <Callout tone="bad">{problem}</Callout>}
        {plan && <PlanSummary plan={plan} />}
        {plan && (
          <LookupOffer offer={plan} onAllow={(tools) => form.set({ lookups: withLookups(draft.lookups, tools) })} />
        )}
        {lacksMessage && <Callout>The run is over here. Write a user message to go on from it.</Callout>}
        {needsSignIn && <SignInForm />}
        <div className="line wrap">
          <span className="grow faint wide">
            {needsSignIn ? 'This fork needs the token.' : 'The source run stays as it is.'}
          </span>
          <RepeatButton runId={run.id} fork={input} />
          <ActionButton
            className={`button ${plan?.executesTools ? 'danger' : 'primary'}`}
            disabled={!isReady || needsSignIn}
            onClick={() => input && start(input)}
          >
            <Play /> {plan?.executesTools ? 'Start fork and execute' : 'Start fork'}
          </ActionButton>
        </div>
      </footer>
    </aside>
  );
}
