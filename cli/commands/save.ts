import { Option } from 'commander';
import { addCase, suiteTextAt, suiteWith } from '../checking/add-case.ts';
import { isSuiteFile } from '../checking/suite.ts';
import type { CommandSpec, Context } from '../command.ts';
import { CliError, invalid } from '../errors.ts';
import { type ExpectOptions, expectationsOf, expectOptions } from '../experiments/expect-options.ts';
import { findExperiment, granted } from '../experiments/service.ts';
import {
  MakeCaseDocument,
  type MakeCaseInput,
  type MakeCaseMutation,
  NoteCaseSavedDocument,
} from '../generated/graphql.ts';
import { confirm, isInteractive } from '../io.ts';
import { repeatable } from '../options.ts';
import { bytes, count } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { dim, green } from '../output/text.ts';
import { existing, findRun } from '../service/ids.ts';
import { WARNING } from '../views/status.ts';

interface SaveOptions extends ExpectOptions {
  suite?: string;
  experiment?: string;
  name?: string;
  keep?: string[];
  leaveOut?: string[];
  yes?: boolean;
}

type SuiteCase = NonNullable<MakeCaseMutation['makeCase']['case']>;

const ITEMS_SHOWN = 20;

async function originOf({ service }: Context, typed: string | undefined, options: SaveOptions): Promise<MakeCaseInput> {
  const namesExperiment = options.experiment === undefined && typed?.startsWith('exp-');
  const [run, experiment] = namesExperiment ? [undefined, typed] : [typed, options.experiment];
  if (run === undefined && experiment === undefined) throw invalid('Name the run to save, or an experiment on it.');
  return {
    runId: run === undefined ? undefined : await findRun(service, run),
    experimentId: experiment === undefined ? undefined : await findExperiment(service, experiment),
  };
}

function printList(err: Terminal, heading: string, items: string[]): void {
  err.block(`${heading}:`);
  for (const item of items.slice(0, ITEMS_SHOWN)) err.block(dim(item), '  ');
  if (items.length > ITEMS_SHOWN) err.block(dim(`and ${items.length - ITEMS_SHOWN} more`), '  ');
}

function printContents(err: Terminal, { name, content, parts, leftOut, hiddenValues, notes }: SuiteCase): void {
  const hidden = count(hiddenValues, 'secret value');
  err.block(
    `"${name}" holds the run and its system prompt: ${bytes(Buffer.byteLength(content))}, with ${hidden} hidden.`,
  );
  for (const { summary, items } of parts) printList(err, `It holds ${summary}`, items);
  if (leftOut.length > 0) printList(err, `It leaves out ${count(leftOut.length, 'file')}`, leftOut);
  for (const note of notes) err.block(note, WARNING);
}

const withFlags = (message: string): string =>
  message
    .replace(/^leaveOut: /, '--leave-out: ')
    .replace(/^(keep|name): /, '--$1: ')
    .replace(/^expect: /, '');

export async function saveCase(context: Context, typed: string | undefined, options: SaveOptions): Promise<undefined> {
  const { service, io, out, err, flags } = context;
  const { suite, name, keep, leaveOut } = options;
  if (suite === undefined) throw invalid('Name the suite to add the case to, as in --suite suite.yaml.');
  if (!isSuiteFile(suite)) throw invalid(`--suite: the name of a suite ends in .yaml or .yml, and ${suite} does not.`);
  const text = suiteTextAt(suite);
  const input = {
    expect: expectationsOf(options),
    name,
    keep,
    leaveOut,
    ...(await originOf(context, typed, options)),
  };
  const { makeCase } = await service.request(MakeCaseDocument, { input });
  const userErrors = makeCase.userErrors.map(({ code, message }) => ({ code, message: withFlags(message) }));
  const made = existing(granted({ ...makeCase, userErrors }).case, 'The run');
  // Nobody is asked about a case that could not be added.
  suiteWith(text, made, suite);
  if (!flags.json || isInteractive(io)) printContents(err, made);
  if (
    !options.yes &&
    isInteractive(io) &&
    !(await confirm(io, 'Anyone who can read the suite can read all this. Save it?'))
  )
    throw new CliError('CANCELLED', 'Nothing was saved.');
  const path = addCase(suite, made);
  granted((await service.request(NoteCaseSavedDocument, { input: { ...input, name: made.name } })).noteCaseSaved);
  const { parts, leftOut, hiddenValues, notes } = made;
  if (flags.json) return void out.json({ suite, path, name: made.name, parts, leftOut, hiddenValues, notes });
  out.block(`Saved ${path}, and added it to ${suite}.`, green('✓ '));
}

export const save: CommandSpec<SaveOptions> = {
  usage: 'save [run-or-experiment]',
  summary: 'Add a run to a suite, as a case that works on another gateway',
  details:
    'Writes the run, redacted, with its files and the answers that look-ups gave, to cases/ beside the suite. ' +
    'It lists what may be private, and at a terminal asks first. The run is pinned, and later fixes must not break it.',
  examples: [
    'ocdt save last --suite suite.yaml --expect-reply 1,284,000',
    'ocdt save --experiment last --suite suite.yaml',
    'ocdt save 3f2a --suite suite.yaml --name "Quarterly revenue" --leave-out invoices',
  ],
  options: () => [
    new Option('--suite <file>', 'the suite to add it to, which is made if need be'),
    new Option('--experiment <id>', 'take the run and the expectations from this experiment'),
    new Option('--name <text>', "the case's name (default: the start of the user's message)"),
    repeatable('--keep <path>', 'keep this memory or personal file, though the run did not use it; takes patterns'),
    repeatable('--leave-out <path>', 'leave out this file or folder; takes patterns'),
    new Option('-y, --yes', 'do not ask'),
    ...expectOptions(),
  ],
  run: (context, [typed], options) => saveCase(context, typed, options),
};
