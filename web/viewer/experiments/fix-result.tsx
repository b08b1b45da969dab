import { Check, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { unicodeEscape } from '../../../src/client/wording.ts';
import { ApplyFixDocument, UndoFixDocument } from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import { dateTime, keyed, words } from '../format.ts';
import { noteChange } from '../queries.ts';
import { SignInForm } from '../sign-in.tsx';
import { Callout, Section } from '../ui/feedback.tsx';
import { Form } from '../ui/form.tsx';
import type { Report } from './format.ts';
import { RateTable } from './rates.tsx';
import { CheckedRun } from './results.tsx';
import { SaveCaseButton } from './save-case-button.tsx';
import { FixButton } from './why-button.tsx';

type Fix = NonNullable<Report['fix']>;

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'place' };
const UNSEEN = /(?!\t)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** No line is cut or folded away, and nothing in one can reorder it. */
function Patch({ patch }: { patch: string }): ReactNode {
  return (
    <pre className="patch">
      {keyed(patch.trimEnd().split(/\r?\n/)).map(([at, line]) => (
        <span key={at} className={LINE_KINDS[line.charAt(0)]}>
          {line.replace(UNSEEN, unicodeEscape)}
          {'\n'}
        </span>
      ))}
    </pre>
  );
}

async function setApplied(id: string, isApplied: boolean): Promise<void> {
  throwUserErrors((await request(isApplied ? ApplyFixDocument : UndoFixDocument, { id })).done);
  noteChange();
}

function Apply({ id, fix: { appliedAt, paths } }: { id: string; fix: Fix }): ReactNode {
  const files = paths.join(', ');
  return (
    <Form
      key={appliedAt}
      className="experiment-form"
      action={
        <>
          {appliedAt ? <Undo2 /> : <Check />} {appliedAt ? 'Undo' : 'Apply'}
        </>
      }
      note={
        appliedAt
          ? `Written to ${files} on ${dateTime(appliedAt)}.`
          : `It writes ${files}, if that is still as it was tested.`
      }
      onSubmit={() => setApplied(id, !appliedAt)}
    >
      {null}
    </Form>
  );
}

export function FixResult({ report, fix }: { report: Report; fix: Fix }): ReactNode {
  const { id, run, status } = report;
  const { summary, advice, patch, paths, instruction, warnings, refused, checks } = fix;
  const isRunning = status === 'RUNNING';
  const isProved = status === 'COMPLETED' && fix.verdict === 'PROVED';
  const sides = [fix.withEdit, fix.withoutEdit].flatMap((side) => side ?? []);
  const noted = checks.filter(({ outcome }) => outcome !== 'UNCHANGED' && outcome !== 'PENDING');
  return (
    <>
      <Callout tone={isRunning ? 'plain' : isProved ? 'good' : 'warn'}>
        <b>{isRunning ? 'Searching' : fix.appliedAt ? 'Applied' : words(fix.verdict)}.</b> {summary}
        {!isRunning && advice && <p className="soft">Next: {advice}</p>}
      </Callout>
      {instruction && (
        <Section title="Make this change yourself">
          <p>{instruction}</p>
        </Section>
      )}
      {paths.length > 0 && (
        <Section title="The patch">
          {patch ? (
            <Patch patch={patch} />
          ) : (
            <p className="soft">It quotes {paths.join(', ')}, so it needs the token.</p>
          )}
          {!patch && <SignInForm />}
        </Section>
      )}
      {warnings.map((warning) => (
        <Callout key={warning} tone="warn">
          {warning}
        </Callout>
      ))}
      {isProved && patch && <Apply id={id} fix={fix} />}
      {sides.length > 0 && (
        <Section title="Fresh trials of today's agent">
          <RateTable rows={sides} />
        </Section>
      )}
      {noted.map((item) => (
        <CheckedRun key={item.runId} item={item} />
      ))}
      {refused.map((reason) => (
        <Callout key={reason}>{reason}</Callout>
      ))}
      {run && !isRunning && (
        <div className="line">
          <SaveCaseButton origin={{ runId: run.id, experimentId: id }} label="Save as a case, so that it stays fixed" />
          {!fix.appliedAt && <FixButton run={run} expect={report.expect} tools={report.tools} label="Search again" />}
          {fix.brokenRunIds.length > 0 && (
            <FixButton
              run={run}
              expect={report.expect}
              tools={report.tools}
              except={fix.brokenRunIds}
              label="Search again without those runs"
            />
          )}
        </div>
      )}
    </>
  );
}
