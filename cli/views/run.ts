import { shortId } from '../../src/client/short-id.ts';
import type { RelatedRunFragment, RunDetailsFragment, SomeRunsFragment } from '../generated/graphql.ts';
import { count, duration, localTime, number, words } from '../output/format.ts';
import { printFacts } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, dim, joined, red, type Text, truncate, yellow } from '../output/text.ts';
import { printForkCaveats } from './rests-on.ts';
import { statusLabel, WARNING } from './status.ts';

const RELATED_PROMPT_WIDTH = 50;

/** Text that the service may have cut to a length. */
export function excerpt(text: string | null | undefined, size: number): Text {
  const left = size - (text?.length ?? 0);
  return [text, text && left > 0 && dim(` … ${count(left, 'more character')}`)];
}

function forkFact({ fork, parent, forkedFrom }: RunDetailsFragment): Text {
  if (!fork) return undefined;
  return joined([
    parent ? `${shortId(parent.id)}${forkedFrom ? ` at ${forkedFrom.index}` : ''}` : 'a run that is not here',
    `${words(fork.modelMode)} model`,
    fork.promptVersion,
    fork.divergedAt && `context differs from checkpoint ${fork.divergedAt.index}`,
    fork.endReason && words(fork.endReason),
  ]);
}

export function tokenFact({ usage }: Pick<RunDetailsFragment, 'usage'>): Text {
  const { total, input, output, cacheRead, cacheWrite, cost } = usage;
  if (total === 0) return undefined;
  const parts = [
    `${number(input)} in`,
    `${number(output)} out`,
    cacheRead > 0 && `${number(cacheRead)} read from the cache`,
    cacheWrite > 0 && `${number(cacheWrite)} written to the cache`,
  ];
  return joined([[number(total), dim(' (', joined(parts, ', '), ')')], cost ? `$${cost.toFixed(4)}` : undefined]);
}

const relatedFact = (run: RelatedRunFragment | null | undefined): Text =>
  run && joined([shortId(run.id), dim(truncate(run.promptPreview, RELATED_PROMPT_WIDTH))], '  ');

function runsFact({ nodes, totalCount }: SomeRunsFragment): Text {
  const unlisted = totalCount - nodes.length;
  return joined([...nodes.map(({ id }) => shortId(id)), unlisted > 0 && `${unlisted} more`], ', ');
}

export function printRunHeader(out: Terminal, run: RunDetailsFragment): void {
  const { failedToolCallCount } = run;
  out.block(
    joined(
      [bold(run.id), statusLabel(run.status), run.pinned && yellow('pinned'), run.background && dim('background')],
      '  ',
    ),
  );
  printFacts(out, [
    ['Started', joined([localTime(run.startedAt), duration(run.durationMs), run.trigger, run.channel])],
    ['Gateway', run.gateway],
    ['Agent', joined([run.agentId, run.model])],
    ['Session', run.sessionKey],
    [
      'Calls',
      joined([
        count(run.modelCallCount, 'model call'),
        count(run.toolCallCount, 'tool call'),
        failedToolCallCount > 0 && red(`${number(failedToolCallCount)} failed`),
      ]),
    ],
    ['Tokens', tokenFact(run)],
    ['Fork of', forkFact(run)],
    ['Imported', run.import && joined([run.import.format, run.import.originalRunId])],
    ['Previous', relatedFact(run.previousTurn)],
    ['Next', relatedFact(run.nextTurn)],
    ['Spawned by', relatedFact(run.spawnedBy)],
    ['Spawned', runsFact(run.subagentRuns)],
    ['Forks', runsFact(run.forks)],
    ['Error', red(run.error)],
  ]);
  const notices = [
    run.incomplete && 'Steps are missing from this record.',
    run.coarse && 'The runtime reported whole turns only, so the steps have no exact times.',
    ...run.notices,
  ];
  for (const notice of notices) if (notice) out.block(notice, WARNING);
  printForkCaveats(out, run);
}

export function printSection(out: Terminal, title: Text, body: Text): void {
  out.line();
  out.block(bold(title));
  out.block(body, '  ');
}
