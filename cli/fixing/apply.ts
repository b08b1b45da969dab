import { shortId } from '../../src/client/short-id.ts';
import type { Context } from '../command.ts';
import { saveCase } from '../commands/save.ts';
import { CliError, EXIT, type ExitCode } from '../errors.ts';
import { exitCodeOf, showReport } from '../experiments/follow.ts';
import { shortExperimentId } from '../experiments/report.ts';
import { granted, type Report, readExperiment } from '../experiments/service.ts';
import { ApplyFixDocument, NoteFixPrintedDocument, UndoFixDocument } from '../generated/graphql.ts';
import { confirm, isInteractive } from '../io.ts';
import { dim, green } from '../output/text.ts';
import { printFix } from './report.ts';

export interface ApplyOptions {
  apply?: boolean;
  suite?: string;
}

const DEFAULT_SUITE = 'suite.yaml';

async function write(context: Context, { id, fix }: Report, again: string): Promise<void> {
  const { service, io, out, err, flags } = context;
  if (!fix?.patch) throw new CliError('CONFLICT', 'This fix is no patch, so it has to be made by hand.');
  if (isInteractive(io)) {
    // Nobody may agree to a patch that went into a pipe.
    if (flags.json || !out.isLive) printFix(err, fix);
    if (!(await confirm(io, 'Apply this patch?'))) throw new CliError('CANCELLED', 'Nothing was written.');
  } else if (!fix.printedAt) {
    const problem =
      'Nothing was written: there is no terminal to confirm in, and this patch had not been printed before.';
    throw new CliError('FORBIDDEN', `${problem} Read it, and then run: ${again} --apply`);
  }
  granted((await service.request(ApplyFixDocument, { id })).applyFix);
}

async function offerCase(
  context: Context,
  { id }: Report,
  { apply, suite = DEFAULT_SUITE }: ApplyOptions,
): Promise<void> {
  const { io, out } = context;
  if (apply && isInteractive(io) && (await confirm(io, 'Save the run as a case, so that it stays fixed?')))
    return saveCase(context, id, { suite });
  const path = /^[\w./-]+$/.test(suite) ? suite : DEFAULT_SUITE;
  out.line(dim('Keep it fixed: '), `ocdt save ${shortExperimentId(id)} --suite ${path}`);
}

/** Shows what a search for a fix has come to, and applies it if that was asked for. */
export async function conclude(context: Context, report: Report, options: ApplyOptions): Promise<ExitCode> {
  const { service, out, flags } = context;
  const { id, fix, run } = report;
  const exitCode = exitCodeOf(report);
  const writes = options.apply && exitCode === EXIT.ok;
  if (!writes || !flags.json || !fix?.printedAt) showReport(context, report);
  if (exitCode !== EXIT.ok || !fix) return exitCode;
  if (fix.patch && !out.closed.aborted) granted((await service.request(NoteFixPrintedDocument, { id })).noteFixPrinted);
  const again = `ocdt fix ${shortId(run?.id ?? id)}`;
  if (writes) await write(context, report, again);
  if (flags.json) {
    if (writes && fix.printedAt) out.json(await readExperiment(service, id));
    return exitCode;
  }
  if (writes) out.block(`Wrote ${fix.paths.join(', ')}.`, green('✓ '));
  if (writes || fix.appliedAt) out.line(dim('Take it back: '), `${again} --undo`);
  else if (fix.patch) out.line(dim('Apply it: '), `${again} --apply`);
  await offerCase(context, report, options);
  return exitCode;
}

export async function undo({ service, out, flags }: Context, id: string): Promise<ExitCode> {
  granted((await service.request(UndoFixDocument, { id })).undoFix);
  const paths = (await readExperiment(service, id)).fix?.paths ?? [];
  if (flags.json) out.json({ undone: id, paths });
  else out.block(`Put ${paths.join(', ')} back.`, green('✓ '));
  return EXIT.ok;
}
