import { Command, CommanderError } from 'commander';
import { VERSION } from '../src/client/product.ts';
import { explain } from './advice.ts';
import type { CommandSpec, Context } from './command.ts';
import { breakAt, breakpoints, resume, unbreak } from './commands/break.ts';
import { check } from './commands/check.ts';
import { showContext } from './commands/context.ts';
import { deleteRuns } from './commands/delete.ts';
import { diff } from './commands/diff.ts';
import { doctor } from './commands/doctor.ts';
import { expectOfRun } from './commands/expect.ts';
import { experiment } from './commands/experiment.ts';
import { experiments } from './commands/experiments.ts';
import { exportRun } from './commands/export.ts';
import { files } from './commands/files.ts';
import { fix } from './commands/fix.ts';
import { cancel, fork } from './commands/fork.ts';
import { importFiles } from './commands/import.ts';
import { lookups } from './commands/lookups.ts';
import { mcp } from './commands/mcp.ts';
import { open } from './commands/open.ts';
import { pin, unpin } from './commands/pin.ts';
import { problems } from './commands/problems.ts';
import { prune } from './commands/prune.ts';
import { review } from './commands/review.ts';
import { runs } from './commands/runs.ts';
import { save } from './commands/save.ts';
import { scrub } from './commands/scrub.ts';
import { search } from './commands/search.ts';
import { serve } from './commands/serve.ts';
import { sessions } from './commands/sessions.ts';
import { show } from './commands/show.ts';
import { stats } from './commands/stats.ts';
import { tail } from './commands/tail.ts';
import { why } from './commands/why.ts';
import { EXIT, type ExitCode, fileError } from './errors.ts';
import type { Io } from './io.ts';
import { Terminal } from './output/terminal.ts';
import { red } from './output/text.ts';
import { locate, type Place } from './service/locate.ts';
import { Service } from './service/service.ts';

const COMMANDS: Record<string, CommandSpec<never>[]> = {
  'Look:': [problems, runs, show, sessions, showContext, files, tail, search, stats, open],
  'Try a change:': [fork, diff, cancel, lookups],
  'Measure:': [review, why, fix, experiment, experiments, check, save, expectOfRun],
  'Stop a run:': [breakAt, breakpoints, resume, unbreak],
  'Bring in and share:': [importFiles, exportRun, serve],
  'For a coding agent:': [mcp],
  'Upkeep:': [pin, unpin, deleteRuns, prune, scrub, doctor],
};

const EXAMPLES = ['ocdt problems', 'ocdt show last', 'ocdt fork last --captured'];
const CONVENTIONS = `
A run is named by its id, by the start of it, or as "last": the newest recorded here.
Exit codes: 0, 1 for a difference, 2 for an error.`;

const examplesOf = (examples: string[]): string => `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`;

type Action = (spec: CommandSpec<never>, command: Command) => Promise<void>;

/** The parser of every command's arguments, which hands those that it accepts to `action`. */
export function createProgram(out: Terminal, err: Terminal, action: Action): Command {
  const helpWidth = (): number => (Number.isFinite(out.width) ? Math.min(out.width, 110) : 100);
  const program = new Command('ocdt')
    .description('Inspect, fork and compare recorded OpenClaw agent runs.')
    .option('--url <address>', 'the Debug Service (or OCDT_URL)')
    .option('--store-dir <folder>', 'the store, whose service is found by itself (or OCDT_STORE_DIR)')
    .option('--json', 'print JSON')
    .version(VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand(false)
    .addHelpText('after', `${examplesOf(EXAMPLES)}\n${CONVENTIONS}`)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => void out.write(text),
      writeErr: (text) => void err.write(text),
      getOutHelpWidth: helpWidth,
      getErrHelpWidth: helpWidth,
    })
    .exitOverride();

  for (const [heading, specs] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const spec of specs) {
      const command: Command = program
        .command(spec.usage)
        .summary(spec.summary)
        .description([`${spec.summary}.`, spec.details].filter(Boolean).join('\n\n'))
        .addHelpText('after', examplesOf(spec.examples))
        .action(() => action(spec, command));
      for (const option of spec.options?.() ?? []) command.addOption(option);
    }
  }
  return program;
}

function report(error: unknown, err: Terminal, asJson: boolean | undefined): ExitCode {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.error;
  const failure = explain(error);
  if (asJson) err.json({ error: failure });
  else err.block([failure.message, failure.advice && `\n${failure.advice}`], red('error: '));
  return EXIT.error;
}

/** Runs one command and gives its exit code. It never ends the process, which may be OpenClaw's. */
export async function runCli(argv: string[], defaults: Place = {}, io: Io = process): Promise<number> {
  const [out, err] = [new Terminal(io.stdout, io.env), new Terminal(io.stderr, io.env)];
  let exitCode: ExitCode = EXIT.ok;
  const flags = (): Context['flags'] => program.opts();
  const program = createProgram(out, err, async (spec, command) => {
    const location = locate(flags(), io.env, defaults);
    const context = { io, out, err, flags: flags(), location, service: new Service(location, io.env) };
    exitCode = (await spec.run(context, command.args, command.opts() as never)) ?? EXIT.ok;
  });

  try {
    await program.parseAsync(argv.length > 0 ? argv : ['--help'], { from: 'user' });
  } catch (error) {
    exitCode = report(error, err, flags().json);
  }
  const lost = await out.finish();
  if (lost) exitCode = report(fileError('write', 'the output', lost), err, flags().json);
  await err.finish();
  return exitCode;
}
