import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec, Context } from '../command.ts';
import { CheckpointsDocument, LatestCursorDocument, type RunFilter } from '../generated/graphql.ts';
import { interruptible } from '../io.ts';
import { type FilterOptions, filterOf, filterOptions } from '../options.ts';
import { localTime } from '../output/format.ts';
import { bold, dim, joined } from '../output/text.ts';
import { findRun } from '../service/ids.ts';
import { followRun, readRun } from '../service/runs.ts';
import { printForkCaveats } from '../views/rests-on.ts';
import { connectionReporter, statusLabel, WAITING } from '../views/status.ts';
import { printCheckpointRow } from '../views/timeline.ts';

async function tailRun({ service, out, err, flags }: Context, runId: string, signal: AbortSignal): Promise<void> {
  const isFork = (await readRun(service, runId)).fork !== null;
  await followRun(service, runId, {
    signal,
    onWaiting: (what) => err.block(what, WAITING),
    onConnectionChange: connectionReporter(err),
    onCheckpoint: (checkpoint) =>
      flags.json ? out.json({ ...checkpoint, run: { id: runId } }, 0) : printCheckpointRow(out, checkpoint, { isFork }),
  });
  if (flags.json || signal.aborted) return;
  const run = await readRun(service, runId);
  out.line(statusLabel(run.status));
  printForkCaveats(out, run);
}

async function tailAll({ service, out, err, flags }: Context, filter: RunFilter, signal: AbortSignal): Promise<void> {
  // Asked here, so that no service is an error, where a subscription would wait for one.
  const { latestCursor: after } = await service.request(LatestCursorDocument);
  if (!flags.json) err.block(dim(`Following ${service.url}. Ctrl-C stops.`));
  const options = { signal, onConnectionChange: connectionReporter(err) };
  let current: string | undefined;
  for await (const { checkpointAdded } of service.subscribe(CheckpointsDocument, { filter, after }, options)) {
    const { checkpoint } = checkpointAdded;
    const { run, boundary, error, toolCall } = checkpoint;
    // While a heartbeat runs, nobody knows that it will go well, so only what goes wrong in it is shown.
    const wentWrong = error || (boundary === 'AFTER_TOOL_CALL' && toolCall?.isError);
    if (filter.hideHeartbeats && run.trigger === 'heartbeat' && !wentWrong) continue;
    if (flags.json) {
      out.json(checkpoint, 0);
      continue;
    }
    if (run.id !== current) {
      out.line();
      out.row(joined([bold(shortId(run.id)), dim(localTime(checkpoint.createdAt).slice(11)), run.promptPreview], '  '));
    }
    current = run.id;
    printCheckpointRow(out, checkpoint, { isFork: run.mode === 'FORK' });
  }
}

export const tail: CommandSpec<FilterOptions> = {
  usage: 'tail [run]',
  summary: 'Follow runs as they happen',
  details: 'A named run is followed from its start to its end. With --json, each checkpoint is one line.',
  examples: ['ocdt tail', 'ocdt tail --agent main', 'ocdt tail last'],
  options: () => filterOptions('status', 'since', 'until', 'pinned'),
  async run(context, [typed], options) {
    const runId = typed === undefined ? undefined : await findRun(context.service, typed);
    await interruptible(context.io, (interrupted) => {
      const signal = AbortSignal.any([interrupted, context.out.closed]);
      return runId === undefined ? tailAll(context, filterOf(options), signal) : tailRun(context, runId, signal);
    });
  },
};
