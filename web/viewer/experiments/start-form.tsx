import './experiments.css';
import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ExpectationInput, PlannedExperimentFragment } from '../../generated/graphql.ts';
import { throwUserErrors } from '../api.ts';
import { withLookups } from '../fork/draft.ts';
import { LookupOffer } from '../fork/lookups.tsx';
import { count } from '../format.ts';
import { experimentLink, go } from '../route.ts';
import { Callout, Section } from '../ui/feedback.tsx';
import { Form } from '../ui/form.tsx';
import { usePlan } from '../use-plan.ts';
import { type ExpectationDraft, ExpectationFields, expectationsOf, NEW_EXPECTATION } from './expectation-fields.tsx';
import { spendOf } from './format.ts';
import { NO_TERMS, TermFields, type Terms, type TermsDraft, termsOf } from './term-fields.tsx';

interface Props<Input> {
  /** The words on the button. */
  action: string;
  /** Undefined while the form is not filled in. */
  inputOf(common: Terms & { expect: ExpectationInput[] }): Input | undefined;
  plan(input: Input, signal: AbortSignal): Promise<PlannedExperimentFragment>;
  start(input: Input): Promise<{ experiment: { id: string } | null; userErrors: { message: string }[] }>;
  /** What the form starts with. */
  drafts?: ExpectationDraft[];
  terms?: TermsDraft;
  children?: ReactNode;
}

function Estimate({ estimate }: { estimate: NonNullable<PlannedExperimentFragment['estimate']> }): ReactNode {
  const { trials, modelCalls, tokens, cost, upTo, isolated, lookups, notes, passedOver } = estimate;
  return (
    <Callout>
      <b>
        About {count(trials, 'trial')}: {count(modelCalls, 'model call')}, {spendOf({ total: tokens, cost })}.
      </b>{' '}
      Or up to {count(upTo.trials, 'trial')}, {spendOf({ total: upTo.tokens, cost: upTo.cost })}.{' '}
      {isolated ? 'Tools run in private copies of the files, where they can.' : 'Tool results are reused.'} Nothing has
      a real effect.{lookups.length > 0 && ` Look-ups are really made with ${lookups.join(', ')}.`}{' '}
      <span className="soft">{[...notes, ...new Set(passedOver.map(({ reason }) => reason))].join(' ')}</span>
    </Callout>
  );
}

/** Asks what ought to happen and what may be spent. It starts only what it has shown the estimate of. */
export function StartForm<Input>({ action, inputOf, plan, start, children, ...initial }: Props<Input>): ReactNode {
  const [drafts, setDrafts] = useState(initial.drafts ?? [NEW_EXPECTATION]);
  const [terms, setTerms] = useState(initial.terms ?? NO_TERMS);
  const planned = usePlan(
    'experiment plan',
    () => inputOf({ expect: expectationsOf(drafts), ...termsOf(terms) }),
    plan,
  );
  const estimate = planned.plan?.estimate;

  const submit = async (input: Input): Promise<void> => {
    const started = await start(input);
    throwUserErrors(started);
    if (started.experiment) go(experimentLink(started.experiment.id));
  };

  return (
    <Form
      className="experiment-form"
      action={
        <>
          <Play /> {action}
        </>
      }
      note="It calls the model, and spends tokens."
      problem={planned.problem}
      ready={planned.isReady}
      needsToken
      onSubmit={() => planned.input && submit(planned.input)}
    >
      {children}
      <Section title="What ought to happen">
        <ExpectationFields drafts={drafts} onChange={setDrafts} />
      </Section>
      <TermFields draft={terms} standing={estimate?.budget} onChange={setTerms} />
      {estimate && <Estimate estimate={estimate} />}
      {estimate && (
        <LookupOffer
          offer={estimate}
          onAllow={(tools) => setTerms({ ...terms, lookups: withLookups(terms.lookups, tools) })}
        />
      )}
    </Form>
  );
}
