import { FileSearch, GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { count, duration, keyed, words } from '../format.ts';
import { compareLink, runLink } from '../route.ts';
import { Callout, Section } from '../ui/feedback.tsx';
import { type Report, spendOf } from './format.ts';
import { RateTable, StepPlot } from './rates.tsx';
import { FixButton } from './why-button.tsx';

const PATHS_SHOWN = 8;

type Blame = NonNullable<Report['blame']>;

function Cause({ blame: { cause, places } }: { blame: Blame }): ReactNode {
  const isLacking = cause === 'MISSING_INSTRUCTION' || cause === 'LOST_RULE';
  return keyed(places).map(([key, { location, text }]) => (
    <Section key={key} title={`${isLacking ? 'Lacking' : 'Guilty'}: ${location}`}>
      <pre className="guilty-text">{text}</pre>
    </Section>
  ));
}

function Guesses({ blame: { guesses } }: { blame: Blame }): ReactNode {
  const tried = guesses.filter(({ state }) => state !== 'UNTRIED');
  if (tried.length === 0) return null;
  return (
    <Section title="What it guessed">
      <RateTable
        rows={tried.map(({ name, state, changed }) => ({ ...changed, label: name, state }))}
        extra={({ state }) => words(state).toLowerCase()}
      />
    </Section>
  );
}

/** In a search for a fix, the cause is only what led to the patch. */
export function BlameResult({ report, blame }: { report: Report; blame: Blame }): ReactNode {
  const { verdict, summary, advice, passingRun, failingRun, subagentRun } = blame;
  const { run, expect, tools, fix } = report;
  const isRunning = report.status === 'RUNNING';
  const sides = [blame.withoutCause, blame.withCause].flatMap((side) => side ?? []);
  const place = blame.checkpoint ?? blame.toolCall?.after;
  if (fix) {
    return (
      verdict !== 'INCONCLUSIVE' && (
        <Section title="The cause">
          <p>{summary}</p>
        </Section>
      )
    );
  }
  return (
    <>
      <Callout tone={isRunning ? 'plain' : verdict === 'CONFIRMED' ? 'good' : 'warn'}>
        <b>{isRunning ? 'Searching' : words(verdict)}.</b> {summary}
        {!isRunning && <p className="soft">Next: {advice}</p>}
      </Callout>
      <Cause blame={blame} />
      <div className="line">
        {run && !isRunning && <FixButton run={run} expect={expect} tools={tools} className="button primary" />}
        {place && run && (
          <a className="button" href={runLink(subagentRun?.id ?? run.id, place.id)}>
            <FileSearch /> Go to the step
          </a>
        )}
        {subagentRun && (
          <a className="button" href={runLink(subagentRun.id)}>
            <FileSearch /> Go to the sub-agent's run
          </a>
        )}
        {passingRun && failingRun && (
          <a className="button" href={compareLink(failingRun.id, passingRun.id)}>
            <GitCompareArrows /> Compare a failing fork with a passing one
          </a>
        )}
      </div>
      {sides.length > 0 && (
        <Section title="Fresh trials on both sides">
          <RateTable rows={sides} />
        </Section>
      )}
      {report.stepRates.length > 1 && <StepPlot report={report} />}
      <Guesses blame={blame} />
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
          <p className="soft">Its change: {changes.join('; ') || 'none'}.</p>
          <ul className="paths">
            {keyed(paths.slice(0, PATHS_SHOWN)).map(
              ([at, { tools, count: times, passed, failed, passingExample, failingExample }]) => (
                <li key={at} className="line">
                  <b>{times}×</b>
                  <span className="grow mono">{tools.join(' → ') || 'no tool'}</span>
                  {passingExample && <a href={runLink(passingExample.id)}>{passed} passed</a>}
                  {failingExample && <a href={runLink(failingExample.id)}>{failed} failed</a>}
                </li>
              ),
            )}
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

export function CheckedRun({ item }: { item: CheckReport['runs'][number] }): ReactNode {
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
