import { spendInWords } from '../../src/client/amounts.ts';
import { shortId } from '../../src/client/short-id.ts';
import { agentName, HARM_NAMES, shortProblemId, TREND_NAMES } from '../../src/client/wording.ts';
import type { ProblemRowFragment } from '../generated/graphql.ts';
import { sparks } from '../output/bars.ts';
import { ago, count } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, cyan, dim, green, joined, red, singleLine, type Text, yellow } from '../output/text.ts';

const LISTED_CHANGES = 2;
const LABEL_WIDTH = 12;

const label = (name: string): Text => dim('  ', name.padEnd(LABEL_WIDTH));

/** Recorded text must not start a line of its own, where it could pass for a command of ours. */
const inOneLine = (text: string): Text => singleLine(text).map((span) => span.text);

function stateOf({ state, fixedAt, returnedAt }: ProblemRowFragment): Text {
  if (state === 'DISMISSED') return dim('dismissed');
  if (!fixedAt) return undefined;
  if (state === 'FIXED') return green(`fixed ${ago(fixedAt)}`);
  return red(`came back${returnedAt ? ` ${ago(returnedAt)}` : ''}, after the fix of ${ago(fixedAt)}`);
}

function changesOf({ changesBefore }: ProblemRowFragment, isWhole: boolean): Text[] {
  if (!changesBefore?.length) {
    const none = changesBefore
      ? 'Nothing that is recorded, in the turns before.'
      : 'Not known: no earlier turn is stored.';
    return isWhole ? [dim(none)] : [];
  }
  const shown = isWhole ? changesBefore : changesBefore.slice(0, LISTED_CHANGES);
  const more = changesBefore.length - shown.length;
  return shown.map(({ summary, run }, at) => [
    summary,
    dim(` (${ago(run.startedAt)})`, more > 0 && at === shown.length - 1 && `, and ${more} more`),
  ]);
}

function agentsOf({ agents }: ProblemRowFragment): Text {
  const more = agents.totalCount - agents.nodes.length;
  return joined([...agents.nodes.map(agentName).filter(Boolean).map(inOneLine), more > 0 && `${more} more`], ', ');
}

/** In a list it has the essentials, and by itself all that is known. */
export function printProblem(out: Terminal, problem: ProblemRowFragment, isWhole: boolean): void {
  const { id, title, harm, markedBy, runCount, firstSeenAt, lastSeenAt, spend, trend, runs, action } = problem;
  const printLines = (name: string, lines: Text[]): void => {
    for (const [at, line] of lines.filter(Boolean).entries()) out.block(line, label(at === 0 ? name : ''));
  };
  out.block(bold(inOneLine(title)), [cyan(shortProblemId(id)), '  ']);
  const figures = [
    (harm === 'MISLEADS' || harm === 'FAILS' ? red : yellow)(HARM_NAMES[harm].toLowerCase()),
    count(runCount, 'run'),
    spend.tokens > 0 && `${spendInWords(spend)} ${harm === 'WASTES' ? 'wasted' : 'spent'}`,
    markedBy && ['marked by the model ', inOneLine(markedBy)],
    stateOf(problem),
  ];
  printLines('', [joined(figures)]);
  const times = [`began ${ago(firstSeenAt)}`, runCount > 1 && `last ${ago(lastSeenAt)}`];
  printLines('Trend', [joined([[sparks(trend.runsByDay), ' ', TREND_NAMES[trend.direction]], ...times])]);
  const namesAgents = isWhole || problem.agents.totalCount > 1 || action.run.gateway;
  if (namesAgents && problem.agents.nodes.some(agentName)) printLines('Agents', [agentsOf(problem)]);
  printLines('Changed', changesOf(problem, isWhole));
  if (isWhole) {
    printLines('Example', [problem.message]);
    for (const [at, run] of runs.nodes.entries()) {
      out.row(label(at === 0 ? 'Runs' : ''), shortId(run.id), dim(`  ${ago(run.startedAt)}  `), run.promptPreview);
    }
  } else
    out.row(
      label('Runs'),
      joined(
        runs.nodes.map((run) => shortId(run.id)),
        ', ',
      ),
    );
  if (isWhole || action.kind === 'SHOW') printLines('Advice', [problem.advice]);
  if (action.run.gateway) printLines('Next', [['On the gateway ', inOneLine(action.run.gateway), ':']]);
  out.line(label(action.run.gateway ? '' : 'Next'), action.command);
}
