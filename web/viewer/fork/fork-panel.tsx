import { GitFork, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  type ForkRunInput,
  type MomentFragment as Moment,
  PlanForkDocument,
  type RunFactsFragment,
  StartForkDocument,
} from '../../generated/graphql.ts';
import { messageOf, request, throwUserErrors } from '../api.ts';
import { useSettled } from '../hooks.ts';
import { useRecorder } from '../recorder.tsx';
import { go, runLink } from '../route.ts';
import { momentName, type Step } from '../run/steps.ts';
import { session } from '../session.ts';
import { SignInForm } from '../sign-in.tsx';
import { useStore } from '../store.ts';
import { CloseButton, GraphiqlLink } from '../ui/controls.tsx';
import { Callout, Section } from '../ui/feedback.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { useLoad } from '../use-load.ts';
import { type Draft, type EditTarget, inputOf, NEW_DRAFT } from './draft.ts';
import { Editor } from './editor.tsx';
import { ModelFields, OptionFields, SystemPromptFields, UserMessageField } from './fields.tsx';
import { type Plan, PlanSummary } from './plan.tsx';
import { Policies } from './policies.tsx';

interface Props {
  run: RunFactsFragment;
  steps: readonly Step[];
  moment: Moment;
  edit?: EditTarget;
  onClose(): void;
}

/** `isCurrent` holds only while the plan is that of this very input, so that nothing starts on an older plan's word. */
function usePlan(input: ForkRunInput | undefined): { plan?: Plan; error?: string; isCurrent: boolean } {
  const text = input ? JSON.stringify(input) : '';
  const settled = useSettled(text);
  const { data, error, stale } = useLoad(settled, async (signal) =>
    settled ? (await request(PlanForkDocument, { input: JSON.parse(settled) }, signal)).forkPlan : undefined,
  );
  return { plan: data, error, isCurrent: !stale && settled === text };
}

function tryInput(...args: Parameters<typeof inputOf>): { input?: ForkRunInput; problem?: string } {
  try {
    return { input: inputOf(...args) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

async function start(input: ForkRunInput): Promise<void> {
  const { forkRun } = await request(StartForkDocument, { input });
  throwUserErrors(forkRun);
  if (forkRun.run) go(runLink(forkRun.run.id));
}

export function ForkPanel({ run, steps, moment, edit, onClose }: Props): ReactNode {
  const { authorized } = useStore(session);
  const hasNoGateway = useRecorder()?.conversationAccess === null;
  const [changed, setChanged] = useState<Partial<Draft>>(edit?.kind === 'system' ? { systemSource: 'GIVEN' } : {});
  const [starting, setStarting] = useState(false);
  const defaults: Draft = hasNoGateway ? { ...NEW_DRAFT, mode: 'CAPTURED' } : NEW_DRAFT;
  const draft = { ...defaults, ...changed };
  const update = (change: (draft: Draft) => Partial<Draft>): void =>
    setChanged((last) => ({ ...last, ...change({ ...defaults, ...last }) }));
  const form = { draft, set: (change: Partial<Draft>) => update(() => change) };

  const { toolCall, boundary } = moment;
  const target =
    edit ??
    (toolCall && !toolCall.parent
      ? ({ kind: boundary === 'AFTER_TOOL_CALL' ? 'result' : 'args', toolCallId: toolCall.id } as const)
      : undefined);
  const editTitle =
    target?.kind === 'message'
      ? `Message #${target.index}`
      : `${target?.kind === 'args' ? 'Arguments' : 'Result'} of ${toolCall?.name}`;
  const { input, problem } = tryInput(draft, moment.id, target);
  const lacksMessage = boundary === 'AGENT_END' && !draft.userMessage.trim();
  const { plan, error, isCurrent } = usePlan(lacksMessage ? undefined : input);
  const isSound = plan?.userErrors.length === 0;
  const needsSignIn = isSound && plan.needsToken && !authorized;
  const failure = problem ?? error;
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
        {input && <GraphiqlLink document={StartForkDocument} variables={{ input }} />}
        <CloseButton onClick={onClose} />
      </header>
      <div className="panel-body">
        {target?.kind === 'system' && system}
        {target && target.kind !== 'system' && (
          <Section title={editTitle} aside={draft.edited && <span className="tag edited">edited</span>}>
            <Editor
              label={`Edit: ${editTitle}`}
              checkpointId={moment.id}
              target={target}
              wasError={target.kind === 'result' && toolCall?.isError}
              value={draft.edited}
              onChange={(edited) => form.set({ edited })}
            />
          </Section>
        )}
        {boundary === 'AGENT_END' && userMessage}
        <ModelFields {...form} run={run} />
        <Policies checkpointId={moment.id} cut={moment.index} steps={steps} draft={draft} update={update} />
        {target?.kind !== 'system' && system}
        {boundary !== 'AGENT_END' && userMessage}
        <OptionFields {...form} />
      </div>
      <footer className="panel-foot plan">
        {failure ? <Callout tone="bad">{failure}</Callout> : plan && <PlanSummary plan={plan} />}
        {needsSignIn && <SignInForm />}
        <div className="line">
          <span className="grow faint">
            {needsSignIn ? 'This fork needs the token.' : 'The source run stays as it is.'}
          </span>
          <button
            type="button"
            className={`button ${isSound && plan.executesTools ? 'danger' : 'primary'}`}
            disabled={!input || !isCurrent || !isSound || needsSignIn || starting}
            onClick={() => {
              if (!input) return;
              setStarting(true);
              start(input)
                .catch(notifyFailure)
                .finally(() => setStarting(false));
            }}
          >
            <Play /> {isSound && plan.executesTools ? 'Start fork and execute' : 'Start fork'}
          </button>
        </div>
      </footer>
    </aside>
  );
}
