import './experiments.css';
import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ExpectationInput, PlannedExperimentFragment } from '../../generated/graphql.ts';
import { messageOf, throwUserErrors } from '../api.ts';
import { withLookups } from '../fork/draft.ts';
import { LookupOffer } from '../fork/lookups.tsx';
import { count } from '../format.ts';
import { useSettled } from '../hooks.ts';
import { useLoaded } from '../queries.ts';
import { go } from '../route.ts';
import { session } from '../session.ts';
import { SignInForm } from '../sign-in.tsx';
import { useStore } from '../store.ts';
import { Callout, Section } from '../ui/feedback.tsx';
import { ExpectationFields, expectationsOf, NEW_EXPECTATION } from './expectation-fields.tsx';
import { experimentLink, spendOf } from './format.ts';
import { NO_TERMS, TermFields, type Terms, termsOf } from './term-fields.tsx';

interface Props<Input> {
  /** The words on the button. */
  action: string;
  /** Undefined while the form is not filled in. */
  inputOf(common: Terms & { expect: ExpectationInput[] }): Input | undefined;
  plan(input: Input, signal: AbortSignal): Promise<PlannedExperimentFragment>;
  start(input: Input): Promise<{ experiment: { id: string } | null; userErrors: { message: string }[] }>;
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
export function StartForm<Input>({ action, inputOf, plan, start, children }: Props<Input>): ReactNode {
  const { authorized } = useStore(session);
  const [drafts, setDrafts] = useState([NEW_EXPECTATION]);
  const [terms, setTerms] = useState(NO_TERMS);
  const [attempt, setAttempt] = useState<{ text: string; failure?: string }>();
  let input: Input | undefined;
  let problem: string | undefined;
  try {
    input = inputOf({ expect: expectationsOf(drafts), ...termsOf(terms) });
  } catch (refusal) {
    problem = messageOf(refusal);
  }
  const text = input ? JSON.stringify(input) : '';
  const settled = useSettled(text);
  const { data, error, stale } = useLoaded(['experiment plan', settled, authorized], async (signal) =>
    settled ? plan(JSON.parse(settled), signal) : null,
  );
  const isStarting = attempt !== undefined && attempt.failure === undefined;
  const failure =
    problem ?? (attempt?.text === text ? attempt.failure : undefined) ?? error ?? data?.userErrors[0]?.message;
  const isReady = input && authorized && data?.estimate && !error && !stale && settled === text && !isStarting;

  const submit = async (ready: Input): Promise<void> => {
    setAttempt({ text });
    try {
      const started = await start(ready);
      throwUserErrors(started);
      if (started.experiment) go(experimentLink(started.experiment.id));
    } catch (refusal) {
      setAttempt({ text, failure: messageOf(refusal) });
    }
  };

  return (
    <div className="experiment-form">
      {children}
      <Section title="What ought to happen">
        <ExpectationFields drafts={drafts} onChange={setDrafts} />
      </Section>
      <TermFields draft={terms} standing={data?.estimate?.budget} onChange={setTerms} />
      {failure ? <Callout tone="bad">{failure}</Callout> : data?.estimate && <Estimate estimate={data.estimate} />}
      {data?.estimate && (
        <LookupOffer
          offer={data.estimate}
          onAllow={(tools) => setTerms({ ...terms, lookups: withLookups(terms.lookups, tools) })}
        />
      )}
      {!authorized && <SignInForm />}
      <div className="line">
        <span className="grow faint">
          {authorized ? 'It calls the model, and spends tokens.' : 'This needs the token.'}
        </span>
        <button type="button" className="button primary" disabled={!isReady} onClick={() => input && submit(input)}>
          <Play /> {action}
        </button>
      </div>
    </div>
  );
}
