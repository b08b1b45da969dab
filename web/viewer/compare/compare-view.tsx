import { ArrowLeftRight, ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useCallback, useMemo } from 'react';
import { figure } from '../../../src/client/amounts.ts';
import {
  CompareDocument,
  type ComparedStepFragment,
  type CompareQuery,
  type RunRowFragment,
} from '../../generated/graphql.ts';
import { existing, readPages, request } from '../api.ts';
import { ComparedFiles } from '../files/changed-files.tsx';
import { compact, count, duration, titleOf } from '../format.ts';
import { useKeys, useTitle } from '../hooks.ts';
import { useLoaded } from '../queries.ts';
import { compareLink, go, replaceHash, runLink } from '../route.ts';
import { ForkCaveats } from '../run/findings.tsx';
import { wholeRunId } from '../run-ids.ts';
import { forkName } from '../runs/families.ts';
import { Status } from '../ui/badges.tsx';
import { GraphiqlLink } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { PageHead } from '../ui/page-head.tsx';
import { AlignedSteps } from './aligned-steps.tsx';
import { TextChange } from './changes.tsx';
import { ForkTree } from './fork-tree.tsx';

type Diff = NonNullable<NonNullable<CompareQuery['run']>['diff']>;

function RunName({ letter, run }: { letter: string; run: RunRowFragment }): ReactNode {
  return (
    <a className="side line" href={runLink(run.id)}>
      <span className="letter" aria-current>
        {letter}
      </span>
      <b className="clip grow">{run.fork ? forkName(run) : titleOf(run)}</b>
      <Status status={run.status} labelled />
    </a>
  );
}

function Totals({ diff }: { diff: Diff }): ReactNode {
  const rows: [string, { a: number; b: number }, (value: number) => string][] = [
    ['Model calls', diff.modelCallCount, String],
    ['Tool calls', diff.toolCallCount, String],
    ['Tokens', diff.tokens, compact],
    ['Time in steps', diff.durationMs, duration],
  ];
  return (
    <table className="totals">
      <thead>
        <tr>
          <td />
          <th>A</th>
          <th>B</th>
          <th>Change</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, { a, b }, format]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{format(a)}</td>
            <td>{format(b)}</td>
            <td className="soft">{a === b ? '–' : `${b > a ? '+' : '−'}${format(Math.abs(b - a))}`}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** `place` counts the differences from 0. It is in the URL, so that Back returns to it. */
function Comparison({
  diff,
  steps,
  place: wanted,
}: {
  diff: Diff;
  steps: ComparedStepFragment[];
  place: number | undefined;
}): ReactNode {
  const { runA, runB } = diff;
  const differences = useMemo(() => steps.flatMap((step, at) => (step.kind === 'SAME' ? [] : at)), [steps]);
  const place = Math.max(0, Math.min(differences.length - 1, wanted ?? 0));
  // A changed prompt is the first difference, and stands at the top.
  const reveals = wanted !== undefined || !(diff.systemPrompt.changed || diff.prompt.changed);
  const link = compareLink(runA.id, runB.id);
  const chooseRow = useCallback(
    (at: number | undefined): void => {
      const chosen = differences.indexOf(at ?? -1);
      if (chosen >= 0) replaceHash(`${link}?at=${chosen + 1}`);
    },
    [differences, link],
  );
  const move = (by: number) => (): void => chooseRow(differences[place + by]);
  const changedFiles = diff.fileChanges.totalCount;
  useKeys({ ArrowDown: move(1), j: move(1), ArrowUp: move(-1), k: move(-1), Escape: () => go(runLink(runB.id)) });
  const text = (label: string, { changed, hunks }: Diff['reply']): ReactNode =>
    changed && (
      <section className="aligned changed" aria-label={label}>
        <TextChange label={label} hunks={hunks} />
      </section>
    );
  const pick = (letter: string, isChosen: boolean, href: string): ReactNode => (
    <a className="letter" aria-current={isChosen} title={`Compare as ${letter}`} href={href}>
      {letter}
    </a>
  );
  return (
    <>
      <PageHead
        title={`Compare: ${titleOf(runA)}`}
        meta={
          <>
            {diff.identical ? (
              <span className="status completed">Identical</span>
            ) : (
              <span>
                {count(differences.length, 'differing step')} of {figure(steps.length)}
              </span>
            )}
            {changedFiles > 0 && <span>{count(changedFiles, 'differing file')}</span>}
            {differences.length > 1 && <span>At difference {place + 1}</span>}
          </>
        }
      >
        <GraphiqlLink document={CompareDocument} variables={{ a: runA.id, b: runB.id }} />
        <a className="button quiet" href={compareLink(runB.id, runA.id)}>
          <ArrowLeftRight /> Swap
        </a>
        <button
          type="button"
          className="button"
          aria-label="Previous difference"
          disabled={place === 0}
          onClick={move(-1)}
        >
          <ChevronUp />
        </button>
        <button
          type="button"
          className="button"
          aria-label="Next difference"
          disabled={place >= differences.length - 1}
          onClick={move(1)}
        >
          <ChevronDown />
        </button>
      </PageHead>
      <ForkCaveats fork={runA.fork} name="A" />
      <ForkCaveats fork={runB.fork} name="B" />
      <div className="split compare">
        <div className="comparison">
          <div className="sides names">
            <RunName letter="A" run={runA} />
            <RunName letter="B" run={runB} />
          </div>
          {text('system prompt', diff.systemPrompt)}
          {text('prompt', diff.prompt)}
          <AlignedSteps
            steps={steps}
            runA={runA}
            runB={runB}
            current={differences[place]}
            reveals={reveals}
            onChoose={chooseRow}
          />
          {text('reply', diff.reply)}
          <ComparedFiles a={runA.id} b={runB.id} summary={diff.summary} />
        </div>
        <aside className="panel" aria-label="Summary">
          <div className="panel-body">
            <Section title="What changed">
              <p className="summary">{diff.summary}</p>
            </Section>
            <Totals diff={diff} />
            <ForkTree id={runB.id} marked={[runA.id, runB.id]}>
              {({ id }) => (
                <>
                  {pick('A', id === runA.id, compareLink(id, id === runB.id ? runA.id : runB.id))}
                  {pick('B', id === runB.id, compareLink(id === runA.id ? runB.id : runA.id, id))}
                </>
              )}
            </ForkTree>
          </div>
        </aside>
      </div>
    </>
  );
}

async function loadDiff(givenA: string, givenB: string, signal: AbortSignal) {
  const [a, b] = await Promise.all([wholeRunId(givenA, signal), wholeRunId(givenB, signal)]);
  return readPages(
    async (after) => existing(existing((await request(CompareDocument, { a, b, after }, signal)).run, a).diff, b),
    (diff) => diff.steps,
  );
}

export function CompareView({ a, b, params }: { a: string; b: string; params: URLSearchParams }): ReactNode {
  const { data, error } = useLoaded(['diff', a, b], (signal) => loadDiff(a, b, signal), {
    watch: (runId) => runId.startsWith(a) || runId.startsWith(b),
    pauseMs: 1000,
  });
  useTitle('Compare');
  const place = params.has('at') ? (Number(params.get('at')) || 1) - 1 : undefined;
  return data ? <Comparison diff={data.last} steps={data.nodes} place={place} /> : <Pending error={error} />;
}
