import { SearchCheck, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  PlanBlameDocument,
  PlanFixDocument,
  RunQuestionDocument,
  StartBlameDocument,
  type StartBlameInput,
  StartFixDocument,
} from '../../generated/graphql.ts';
import { existing, request } from '../api.ts';
import { AgentField } from '../fork/agent-field.tsx';
import { useLoaded } from '../queries.ts';
import { runLink } from '../route.ts';
import { DialogButton } from '../ui/dialog.tsx';
import { Callout, Pending } from '../ui/feedback.tsx';
import { draftsOf, NEW_SENTENCE } from './expectation-fields.tsx';
import { earlierQuestion, kindName } from './format.ts';
import { StartForm } from './start-form.tsx';
import { termsDraftOf } from './term-fields.tsx';

interface Props {
  run: { id: string; status?: string; modelCallCount?: number };
  /** Expectations as a suite has them. Left out, those of the run's last experiment, what the user said next, or its gravest finding's. */
  expect?: readonly unknown[];
  /** An experiment's `tools`, to go on with. */
  tools?: unknown;
  /** Runs that a fix is not to be checked against. */
  except?: string[];
  /** The local agent to start with. */
  agentId?: string;
  label?: string;
  className?: string;
}

const KINDS = {
  BLAME: {
    Icon: SearchCheck,
    action: 'Find the cause',
    about: 'The run is tried again under likely changes, and then from chosen steps, until one cause is borne out.',
    plan: PlanBlameDocument,
    start: StartBlameDocument,
  },
  FIX: {
    Icon: Wrench,
    action: 'Search for a fix',
    about:
      "It looks for the smallest edit that makes the run pass, and checks it against the agent's saved cases and good runs. No file is written until you apply the patch.",
    plan: PlanFixDocument,
    start: StartFixDocument,
  },
};

type Kind = keyof typeof KINDS;

function SearchForm({
  kind,
  run: { id },
  expect,
  tools,
  except,
  agentId: proposed = '',
}: Props & { kind: Kind }): ReactNode {
  const [agentId, setAgentId] = useState(proposed);
  const { data: run, error } = useLoaded(['run question', id], async (signal) =>
    existing((await request(RunQuestionDocument, { id }, signal)).run, id),
  );
  if (!run) return <Pending error={error} />;
  const { action, about, plan, start } = KINDS[kind];
  const { experiments, suggestedExpectation, answeredIn } = run;
  const earlier = earlierQuestion(experiments.nodes);
  const ofFindings = suggestedExpectation ? [] : run.findings.flatMap(({ expectation }) => expectation ?? []);
  const given = [expect, earlier?.expect, ofFindings.slice(0, 1)].find((some) => some?.length);
  const sentence = { ...NEW_SENTENCE, text: suggestedExpectation ?? '' };
  return (
    <StartForm<StartBlameInput>
      action={action}
      drafts={given ? draftsOf(given) : [sentence]}
      terms={termsDraftOf(tools ?? earlier?.tools)}
      inputOf={(common) =>
        common.expect.length > 0
          ? { ...common, runId: id, ...(except && { except }), agentId: agentId.trim() || undefined }
          : undefined
      }
      plan={async (input, signal) => (await request(plan, { input }, signal)).plan}
      start={async (input) => (await request(start, { input })).started}
    >
      <p className="soft">{about}</p>
      {answeredIn && (
        <Callout>
          This turn handed its task on. If the answer was wrong, ask about{' '}
          <a href={runLink(answeredIn.id)}>the run that holds it</a>.
        </Callout>
      )}
      {!given && sentence.text && <Callout>The sentence below comes from what the user said next.</Callout>}
      <AgentField runId={id} value={agentId} onChange={setAgentId} />
    </StartForm>
  );
}

function SearchButton(props: Props & { kind: Kind }): ReactNode {
  const { kind, run, label = kindName(kind), className } = props;
  const { Icon } = KINDS[kind];
  if (run.status === 'RUNNING' || run.modelCallCount === 0) return null;
  return (
    <DialogButton
      title={kindName(kind)}
      className={className}
      button={
        <>
          <Icon /> {label}
        </>
      }
    >
      <SearchForm {...props} />
    </DialogButton>
  );
}

export const WhyButton = (props: Props): ReactNode => <SearchButton {...props} kind="BLAME" />;

export const FixButton = (props: Props): ReactNode => <SearchButton {...props} kind="FIX" />;
