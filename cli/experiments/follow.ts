import { Option } from 'commander';
import { exitCodeOfCheck, verdictsOf } from '../checking/verdict.ts';
import type { Context } from '../command.ts';
import { EXIT, type ExitCode } from '../errors.ts';
import { type LookupOptions, lookupsOf, offerLookups } from '../forking/lookups.ts';
import type { PlannedExperimentFragment } from '../generated/graphql.ts';
import { interruptible } from '../io.ts';
import { bold } from '../output/text.ts';
import { existing } from '../service/ids.ts';
import { connectionReporter } from '../views/status.ts';
import { printEstimate, printReport, progressOf } from './report.ts';
import { awaitExperiment, granted, type Report } from './service.ts';

export interface StartOptions extends LookupOptions {
  dryRun?: boolean;
  detach?: boolean;
}

/** Where nothing can be redrawn, as in a log, progress gets a line after this many trials. */
const TRIALS_PER_LINE = 20;

export const startOptions = (): Option[] => [
  new Option('--dry-run', 'only check it, and estimate what it would take').conflicts('detach'),
  new Option('--detach', "start it, print the experiment's id and leave"),
];

/** A search that names no cause, or proves no fix, gives 1. A budget that ends the work is no error, but having nothing to show is. */
export function exitCodeOf(report: Report): ExitCode {
  const { status, blame, check, fix, variants } = report;
  if (status !== 'COMPLETED' && status !== 'STOPPED') return EXIT.error;
  if (check) return exitCodeOfCheck(verdictsOf(report));
  if (report.kind === 'FIX') return status === 'COMPLETED' && fix?.verdict === 'PROVED' ? EXIT.ok : EXIT.differs;
  if (blame) return blame.verdict === 'INCONCLUSIVE' ? EXIT.differs : EXIT.ok;
  return variants.every(({ passRate }) => passRate) ? EXIT.ok : EXIT.error;
}

export function showReport({ out, flags }: Context, report: Report): void {
  if (flags.json) out.json(report);
  else printReport(out, report);
}

/** Shows the result. */
export function finish(context: Context, report: Report): ExitCode {
  showReport(context, report);
  return exitCodeOf(report);
}

/** Shows the progress until the experiment has ended. Aborting the signal cancels the experiment. */
export async function follow(context: Context, id: string, signal: AbortSignal): Promise<Report> {
  const { service, err } = context;
  let linesPrinted = 0;
  const onUpdate = (update: Report): void => {
    err.progress(progressOf(update));
    if (err.isLive || update.trialCount < (linesPrinted + 1) * TRIALS_PER_LINE) return;
    linesPrinted = Math.floor(update.trialCount / TRIALS_PER_LINE);
    err.line(progressOf(update));
  };
  const report = await awaitExperiment(service, id, { signal, onUpdate, onConnectionChange: connectionReporter(err) });
  err.progress(progressOf(report));
  err.progress();
  return report;
}

/** Shows the estimate, and unless that is all that was asked for, starts the experiment and follows it. */
export async function launch(
  context: Context,
  options: StartOptions,
  plan: PlannedExperimentFragment,
  start: (lookups: string[] | undefined) => Promise<string>,
  conclude: (context: Context, report: Report) => ExitCode | Promise<ExitCode> = finish,
): Promise<ExitCode> {
  const { out, err, flags, io } = context;
  const { dryRun, detach } = options;
  const estimate = existing(granted(plan).estimate, 'The run');
  if (dryRun && flags.json) {
    out.json(estimate);
  } else if (dryRun) {
    out.line(bold('Dry run'));
    printEstimate(out, estimate);
  } else {
    printEstimate(err, estimate);
    const lookups = await offerLookups(context, estimate, lookupsOf(options));
    err.line();
    if (!detach)
      return conclude(
        context,
        await interruptible(io, async (signal) => follow(context, await start(lookups), signal)),
      );
    const id = await start(lookups);
    if (flags.json) out.json({ id });
    else out.line(id);
  }
  return EXIT.ok;
}
