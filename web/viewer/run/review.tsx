import { BookOpenCheck, MessageSquareWarning, ThumbsDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { MAX_REVIEWED_AT_ONCE, QUOTE_PLACES, REVIEW_BUDGET } from '../../../src/client/review.ts';
import {
  type MarkFactsFragment,
  MarksDocument,
  PlanReviewDocument,
  type ReviewPlanInput,
  ReviewRunsDocument,
} from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import { spendOf } from '../experiments/format.ts';
import { count, keyed } from '../format.ts';
import { parseAmount } from '../numbers.ts';
import { noteChange, useRequest } from '../queries.ts';
import { AMOUNTS } from '../refusals.ts';
import { TextField } from '../ui/controls.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Callout } from '../ui/feedback.tsx';
import { Form } from '../ui/form.tsx';
import { usePlan } from '../use-plan.ts';

const TITLE = 'Review with a model';

export function Marks({ marks }: { marks: readonly MarkFactsFragment[] }): ReactNode {
  if (marks.length === 0) return null;
  return (
    <section className="findings" aria-label="Marks">
      {keyed(marks).map(([key, { model, title, quote, quoteFrom, should }]) => (
        <div key={key} className="finding">
          {model ? <MessageSquareWarning /> : <ThumbsDown />}
          <p className="grow">
            <b>{title}.</b> {should}{' '}
            <span className="soft">
              {QUOTE_PLACES[quoteFrom]}: “{quote}”
            </span>{' '}
            <span className="tag">{model ? `a model's opinion: ${model}` : "the user's own"}</span>
          </p>
        </div>
      ))}
    </section>
  );
}

export function RunMarks({ id }: { id: string }): ReactNode {
  const { data } = useRequest(MarksDocument, { id }, { watch: (runId) => runId === id, pauseMs: 2000 });
  return <Marks marks={data?.run?.marks ?? []} />;
}

type Turns = Pick<ReviewPlanInput, 'runIds' | 'filter'>;

function ReviewForm({ turns }: { turns: Turns }): ReactNode {
  const [typedModel, setModel] = useState('');
  const [maxCost, setMaxCost] = useState('');
  const [outcome, setOutcome] = useState<string>();
  const model = typedModel.trim() || undefined;
  const { plan, problem, isReady } = usePlan(
    `review plan ${outcome}`,
    () => ({ ...turns, model, limit: MAX_REVIEWED_AT_ONCE }),
    async (input, signal) => (await request(PlanReviewDocument, { input }, signal)).plan,
  );

  const submit = async (): Promise<void> => {
    const { runIds = [], readers = [] } = plan ?? {};
    const input = { runIds, readers: readers.map((reader) => reader.model), model };
    const { reviewRuns } = await request(ReviewRunsDocument, {
      input: { ...input, maxCost: parseAmount(maxCost, AMOUNTS.maxCost) },
    });
    throwUserErrors(reviewRuns);
    const { readCount, marked, droppedCount, skipped, stoppedBecause } = reviewRuns;
    for (const runId of runIds) noteChange(runId);
    const sentences = [
      `Read ${count(readCount, 'turn')} and marked ${marked.length}.`,
      droppedCount > 0 && `Dropped ${count(droppedCount, 'mark')} that did not quote the record.`,
      ...new Set(skipped.map(({ reason }) => reason)),
      stoppedBecause,
    ];
    setOutcome(sentences.filter(Boolean).join(' '));
  };

  return (
    <Form
      action="Send for review"
      note="It calls a model, and spends tokens."
      problem={problem}
      ready={isReady && Boolean(plan?.runIds.length)}
      needsToken
      onSubmit={submit}
    >
      <p className="soft">
        A model reads each turn with the user's next message, and marks those that were corrected or went wrong. A turn
        that has a verdict is not read again.
      </p>
      <TextField
        label="Model"
        hint="The gateway's cheap one, or provider/model"
        value={typedModel}
        onChange={setModel}
      />
      <TextField
        label={AMOUNTS.maxCost.label}
        hint={String(REVIEW_BUDGET.maxCost)}
        value={maxCost}
        onChange={setMaxCost}
      />
      {outcome && <Callout>{outcome}</Callout>}
      {plan && (!outcome || plan.readers.length > 0) && (
        <Callout>
          {plan.readers.map((reader) => (
            <span key={reader.model}>
              <b>{reader.provider ?? reader.model}</b> would read {count(reader.turnCount, 'turn')}, with {reader.model}
              .{' '}
            </span>
          ))}
          {plan.readers.length > 0 ? `That takes about ${spendOf(plan.estimate)}.` : 'There is no turn to review.'}{' '}
          <span className="soft">{[...new Set(plan.skipped.map(({ reason }) => reason))].join(' ')}</span>
        </Callout>
      )}
    </Form>
  );
}

/** With a filter, it takes the newest turns that have not been reviewed. */
export function ReviewButton(turns: Turns): ReactNode {
  return (
    <DialogButton title={TITLE} aria-label={TITLE} className="button quiet" button={<BookOpenCheck />}>
      <ReviewForm turns={turns} />
    </DialogButton>
  );
}
