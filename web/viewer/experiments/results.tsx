import { FileSearch, GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { count, duration, keyed, words } from '../format.ts';
import { compareLink, runLink } from '../route.ts';
import { Callout, Section } from '../ui/feedback.tsx';
import { type Report, spendOf } from './format.ts';
import { RateTable, StepPlot } from './rates.tsx';

const PATHS_SHOWN = 8;

export function BlameResult({ report, blame }: { report: Report; blame: NonNullable<Report['blame']> }): ReactNode {
  const { verdict, summary, advice, text, location, passingRun, failingRun } = blame;
  const isRunning = report.status === 'RUNNING';
  const sides = [blame.withoutCause, blame.withCause].flatMap((side) => side ?? []);
  const place = blame.checkpoint ?? blame.toolCall?.after;
  return (
    <>
      <Callout tone={isRunning ? 'plain' : verdict === 'CONFIRMED' ? 'good' : 'warn'}>
        <b>{isRunning ? 'Searching' : words(verdict)}.</b> {summary}
        {!isRunning && <p className="soft">Next: {advice}</p>}
      </Callout>
      {text && (
        <Section title={`Guilty: ${location}`}>
          <pre className="guilty-text">{text}</pre>
        </Section>
      )}
      <StepPlot report={report} />
      {sides.length > 0 && (
        <Section title="Fresh trials on both sides">
          <RateTable rows={sides} />
        </Section>
      )}
      <div className="line">
        {place && report.run && (
          <a className="button" href={runLink(report.run.id, place.id)}>
            <FileSearch /> Go to the step
          </a>
        )}
        {passingRun && failingRun && (
          <a className="button" href={compareLink(failingRun.id, passingRun.id)}>
            <GitCompareArrows /> Compare a failing fork with a passing one
          </a>
        )}
      </div>
    </>
  );
}

export function ComparisonResult({ report: { variants, differences } }: { report: Report }): ReactNode {
  return (
    <>
      <Section title="Pass rates, with 95% intervals">
        <RateTable
          rows={variants}
          extra={(row) => `${row.void ? `${row.void} invalid, ` : ''}${spendOf(row.spentUsage)}`}
        />
      </Section>
      {keyed(differences).map(([key, { distinguishable, summary }]) => (
        <Callout key={key} tone={distinguishable ? 'good' : 'plain'}>
          {summary}
        </Callout>
      ))}
      {keyed(variants).map(([key, { label, changes, paths }]) => (
        <Section key={key} title={`${count(paths.length, 'path')} of "${label}"`}>
          {changes.length > 0 && <p className="soft">Its change: {changes.join('; ')}.</p>}
          <ul className="paths">
            {keyed(paths.slice(0, PATHS_SHOWN)).map(([at, { tools, count: times, passed, example }]) => (
              <li key={at} className="line">
                <b>{times}×</b>
                <span className="grow mono">{tools.join(' → ') || 'no tool'}</span>
                <span className="faint">{passed} passed</span>
                {example && <a href={runLink(example.id)}>See one</a>}
              </li>
            ))}
          </ul>
        </Section>
      ))}
    </>
  );
}

type CheckReport = NonNullable<Report['check']>;

const TONES = {
  UNCHANGED: 'good',
  CHANGED: 'bad',
  CANNOT_TELL: 'warn',
  ERROR: 'warn',
  SKIPPED: 'plain',
  PENDING: 'plain',
} as const;

function CheckedRun({ item }: { item: CheckReport['runs'][number] }): ReactNode {
  const { runId, name, run, outcome, reason, changes, reply, notes, example } = item;
  return (
    <Callout tone={TONES[outcome]}>
      <b>{words(outcome)}:</b> <a href={runLink(runId)}>{name ?? run?.promptPreview ?? runId}</a>
      {reason && <p>{reason}</p>}
      {keyed(changes).map(([key, { description }]) => (
        <p key={key} className="mono">
          {description}
        </p>
      ))}
      {reply && (
        <p className="soft">
          The reply was “{reply.before}”, and is now “{reply.after}”.
        </p>
      )}
      {notes.length > 0 && <p className="soft">{notes.join(' ')}</p>}
      {example && (
        <p>
          <a href={compareLink(runId, example.id)}>Compare a trial with the recording</a>
        </p>
      )}
    </Callout>
  );
}

export function CheckResult({ check: { runs, sides } }: { check: CheckReport }): ReactNode {
  const rows = sides.map((side) => ({
    ...side,
    label: side.side === 'CONTROL' ? `${side.model} (control)` : side.model,
  }));
  const meansOf = ({ meanTokens, meanCost, meanDurationMs }: CheckReport['sides'][number]): string =>
    meanTokens === null
      ? ''
      : `${spendOf({ total: Math.round(meanTokens), cost: meanCost })}, ${duration(Math.round(meanDurationMs ?? 0))} a run`;
  return (
    <>
      {keyed(runs).map(([key, item]) => (
        <CheckedRun key={key} item={item} />
      ))}
      {rows.length > 1 && (
        <Section title="Side by side">
          <RateTable rows={rows} extra={(row) => meansOf(row)} />
        </Section>
      )}
    </>
  );
}
