import './experiments.css';
import { Download, FilePlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  MakeCaseDocument,
  type MakeCaseInput,
  type MakeCaseMutation,
  NoteCaseSavedDocument,
} from '../../generated/graphql.ts';
import { download, request, throwUserErrors } from '../api.ts';
import { count, keyed } from '../format.ts';
import { TextButton, TextField } from '../ui/controls.tsx';
import { DialogButton } from '../ui/dialog.tsx';
import { Callout, Section } from '../ui/feedback.tsx';
import { ActionButton, Form } from '../ui/form.tsx';
import { ExpectationFields, expectationsOf, NEW_EXPECTATION } from './expectation-fields.tsx';

const TITLE = 'Save as a case';
const ITEMS_SHOWN = 200;

type Origin = Pick<MakeCaseInput, 'runId' | 'experimentId'>;
type SuiteCase = NonNullable<MakeCaseMutation['makeCase']['case']>;

type Made = SuiteCase & { input: MakeCaseInput };

async function save({ name, file, content, input }: Made): Promise<void> {
  download(new Blob([content]), file.split('/').at(-1) ?? file);
  throwUserErrors((await request(NoteCaseSavedDocument, { input: { ...input, name } })).noteCaseSaved);
}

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

function Review({ made, onBack }: { made: Made; onBack(): void }): ReactNode {
  const { entry, parts, leftOut, hiddenValues, notes } = made;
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
        <ActionButton className="button primary" onClick={() => save(made)}>
          <Download /> Download
        </ActionButton>
      </div>
    </div>
  );
}

function CaseForm({ origin }: { origin: Origin }): ReactNode {
  const [name, setName] = useState('');
  const [leaveOut, setLeaveOut] = useState('');
  const [drafts, setDrafts] = useState([NEW_EXPECTATION]);
  const [made, setMade] = useState<Made | null>(null);

  const make = async (): Promise<void> => {
    const paths = leaveOut.split(',').flatMap((path) => path.trim() || []);
    const input = { ...origin, name: name.trim() || undefined, expect: expectationsOf(drafts), leaveOut: paths };
    const { makeCase } = await request(MakeCaseDocument, { input });
    throwUserErrors(makeCase);
    setMade(makeCase.case && { ...makeCase.case, input });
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

export function SaveCaseButton({ origin, label }: { origin: Origin; label?: string }): ReactNode {
  const looks = label ? {} : { 'aria-label': TITLE, className: 'button quiet' };
  return (
    <DialogButton
      title={TITLE}
      {...looks}
      button={
        <>
          <FilePlus /> {label}
        </>
      }
    >
      <CaseForm origin={origin} />
    </DialogButton>
  );
}
