import './experiments.css';
import { Download, FilePlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { MakeCaseDocument, type MakeCaseInput, type MakeCaseMutation } from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import { count, keyed } from '../format.ts';
import { TextButton, TextField } from '../ui/controls.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { download } from '../ui/download.ts';
import { Callout, Section } from '../ui/feedback.tsx';
import { Form } from '../ui/form.tsx';
import { ExpectationFields, expectationsOf, NEW_EXPECTATION } from './expectation-fields.tsx';

const TITLE = 'Save as a case';
const ITEMS_SHOWN = 200;

type Origin = Pick<MakeCaseInput, 'runId' | 'experimentId'>;
type SuiteCase = NonNullable<MakeCaseMutation['makeCase']['case']>;

function Listing({ summary, items, open }: { summary: string; items: string[]; open?: boolean }): ReactNode {
  return (
    <details open={open}>
      <summary>{summary}</summary>
      <ul className="soft">
        {keyed(items.slice(0, ITEMS_SHOWN)).map(([at, item]) => (
          <li key={at}>{item}</li>
        ))}
        {items.length > ITEMS_SHOWN && <li>and {items.length - ITEMS_SHOWN} more</li>}
      </ul>
    </details>
  );
}

function Review({ made, onBack }: { made: SuiteCase; onBack(): void }): ReactNode {
  const { file, entry, content, parts, leftOut, hiddenValues, notes } = made;
  return (
    <div className="experiment-form">
      <Callout>
        Anyone who can read the suite can read the run, its system prompt and all that is listed here. It has{' '}
        {count(hiddenValues, 'secret value')} hidden. <span className="soft">{notes.join(' ')}</span>
      </Callout>
      {parts.map(({ kind, summary, items }) => (
        <Listing key={kind} summary={`It holds ${summary}`} items={items} open={kind !== 'FILES'} />
      ))}
      {leftOut.length > 0 && <Listing summary={`It leaves out ${count(leftOut.length, 'file')}`} items={leftOut} />}
      <Section title="Put the file in cases/ beside your suite, and add this to the suite's cases">
        <textarea aria-label="Entry" readOnly rows={entry.split('\n').length} value={entry} />
      </Section>
      <div className="line">
        <TextButton onClick={onBack}>Back</TextButton>
        <span className="grow" />
        <button
          type="button"
          className="button primary"
          onClick={() => download(new Blob([content]), file.split('/').at(-1) ?? file)}
        >
          <Download /> Download
        </button>
      </div>
    </div>
  );
}

function CaseForm({ origin }: { origin: Origin }): ReactNode {
  const [name, setName] = useState('');
  const [leaveOut, setLeaveOut] = useState('');
  const [drafts, setDrafts] = useState([NEW_EXPECTATION]);
  const [made, setMade] = useState<SuiteCase | null>(null);

  const make = async (): Promise<void> => {
    const paths = leaveOut.split(',').flatMap((path) => path.trim() || []);
    const input = { ...origin, name: name.trim() || undefined, expect: expectationsOf(drafts), leaveOut: paths };
    const { makeCase } = await request(MakeCaseDocument, { input });
    throwUserErrors(makeCase);
    setMade(makeCase.case);
  };

  if (made) return <Review made={made} onBack={() => setMade(null)} />;
  return (
    <Form
      className="experiment-form"
      action="See what it holds"
      note="Nothing is saved yet."
      needsToken
      onSubmit={make}
    >
      <p className="soft">
        A case is the run, redacted, with its files and the answers that look-ups gave. Commit it with a suite, and{' '}
        <code>ocdt check</code> runs it on any gateway.
      </p>
      <TextField label="Name" hint="The start of the user's message" value={name} onChange={setName} />
      <TextField label="Leave out" hint="invoices, *.csv" value={leaveOut} onChange={setLeaveOut} />
      <Section
        title={
          origin.experimentId ? "What ought to happen, besides the experiment's expectations" : 'What ought to happen'
        }
      >
        <ExpectationFields drafts={drafts} onChange={setDrafts} />
      </Section>
    </Form>
  );
}

export function SaveCaseButton({ origin }: { origin: Origin }): ReactNode {
  return (
    <DialogButton title={TITLE} aria-label={TITLE} className="button quiet" button={<FilePlus />}>
      <CaseForm origin={origin} />
    </DialogButton>
  );
}
