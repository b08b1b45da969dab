import { shortId } from '../../src/client/short-id.ts';
import { shellWord } from '../../src/client/wording.ts';
import { words } from '../output/format.ts';
import { printTable } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { bold, dim, green, red, yellow } from '../output/text.ts';
import { printFreshTrials, rateColumns } from './plot.ts';
import type { Report } from './service.ts';

type Blame = NonNullable<Report['blame']>;
type Guess = Blame['guesses'][number];

const LINES_SHOWN = 12;
const VERDICTS = { CONFIRMED: green('confirmed'), LIKELY: yellow('likely'), INCONCLUSIVE: yellow('inconclusive') };

/** What a search that is under way is doing. */
export function stageOf({ guesses, location, checkpoint }: Blame): string | undefined {
  const guess = guesses.findLast(({ state }) => state === 'SCREENING' || state === 'CONFIRMING');
  if (guess) return `${guess.state === 'SCREENING' ? 'trying' : 'confirming'} it ${guess.name}`;
  if (location) return `narrowing down ${location}`;
  return checkpoint ? 'confirming a step' : undefined;
}

function printPlaces(out: Terminal, { places, cause }: Blame): void {
  const colour = cause === 'MISSING_INSTRUCTION' || cause === 'LOST_RULE' ? green : red;
  for (const { text, location, line } of places) {
    const lines = text.split('\n');
    out.block(bold(location));
    for (const [at, content] of lines.slice(0, LINES_SHOWN).entries()) {
      out.block(colour(content), dim(`${at === 0 && line ? String(line).padStart(4) : '    '} │ `));
    }
    if (lines.length > LINES_SHOWN) out.line(dim(`     │ and ${lines.length - LINES_SHOWN} more lines`));
    out.line();
  }
}

function printGuesses(out: Terminal, guesses: Guess[]): void {
  printTable(
    out,
    [
      { title: 'GUESS', cell: ({ name }) => name },
      { title: 'FROM', cell: ({ source }) => dim(words(source)), dropOrder: 1 },
      { title: 'PASSED', align: 'right', cell: ({ changed: { passed, failed } }) => `${passed}/${passed + failed}` },
      {
        title: '',
        cell: ({ state }) =>
          state === 'PROVED' ? green('proved') : dim(state === 'SCREENING' ? 'screened' : words(state)),
      },
    ],
    guesses,
  );
  if (guesses.length > 0) out.line();
}

export function printBlame(out: Terminal, { stepRates, run, agentId }: Report, blame: Blame): void {
  printGuesses(out, blame.guesses);
  // The only reruns of a guess that held are its controls, which are shown below.
  if (!blame.source || blame.source === 'SEARCH') {
    printTable(
      out,
      [
        { title: 'RERUN AT', align: 'right', cell: ({ checkpoint }) => checkpoint?.index.toString() },
        ...rateColumns<Report['stepRates'][number]>(),
        { title: '', cell: ({ checkpoint }) => checkpoint?.id === blame.checkpoint?.id && red('◀ guilty') },
      ],
      stepRates,
    );
    out.line();
  }
  printPlaces(out, blame);
  printFreshTrials(out, [blame.withoutCause, blame.withCause]);
  out.block([bold(VERDICTS[blame.verdict]), ': ', blame.summary]);
  out.block(blame.advice, dim('Next: '));
  // Any other import has no workspace here whose files a fix could change.
  if (run && (!run.import || (agentId !== null && run.import.forAgentId === agentId))) {
    const agent = agentId === null ? '' : ` --agent ${shellWord(agentId)}`;
    out.line(dim('Search for a fix, and prove it: '), `ocdt fix ${shortId(run.id)}${agent}`);
  }
  const { passingRun, failingRun, subagentRun } = blame;
  if (subagentRun) out.line(dim("The sub-agent's run: "), `ocdt show ${shortId(subagentRun.id)}`);
  if (passingRun && failingRun) {
    out.line(dim('A failing and a passing fork: '), `ocdt diff ${shortId(failingRun.id)} ${shortId(passingRun.id)}`);
  }
}
