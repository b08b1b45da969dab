import { isUserError, messageOf } from '../../model/errors.ts';
import type { DebugRun } from '../../model/run.ts';
import type { PlannedFork } from '../prepare/plan-request.ts';
import { type ForkOutcome, ForkStop } from '../stop.ts';
import { Clearance } from './clearance.ts';
import type { ForkJob, ForkParts, RunOptions } from './job.ts';
import { Lifetime } from './lifetime.ts';
import { ForkLoop } from './loop.ts';
import { StorageGuard } from './storage-guard.ts';

/** Stores the fork's run, as running, and starts its clock. */
export async function openJob(
  parts: ForkParts,
  { fork, plan }: PlannedFork,
  options: RunOptions,
): Promise<{ run: DebugRun; job: ForkJob }> {
  const { store, host, forkEngine, forkQuotaMb } = parts;
  const { experimentId, carriedFrom } = options;
  const run = await forkEngine.prepareFork(fork.config, {
    experimentId,
    ...(fork.mixesAuthority && { host: undefined }),
  });
  const recording = forkEngine.recordingOf(run.runId);
  if (carriedFrom) recording.note({ carriedFrom: carriedFrom.runId });
  const job: ForkJob = {
    runId: run.runId,
    fork,
    parts,
    options,
    recording,
    storage: new StorageGuard(store, recording, forkQuotaMb),
    clearance: new Clearance(host, fork, plan),
    lifetime: new Lifetime(fork.config.timeoutMs),
  };
  return { run, job };
}

/** Runs the loop and frees what it held. Never rejects. A throw from `onCompleted` fails the fork. */
export async function runJob(job: ForkJob, onCompleted: () => Promise<void>): Promise<ForkOutcome> {
  const { runId, parts, lifetime } = job;
  const loop = new ForkLoop(job);
  try {
    const outcome = await loop.run();
    if (outcome.status === 'completed') await onCompleted();
    return outcome;
  } catch (error) {
    const cause: unknown = lifetime.signal.aborted ? lifetime.signal.reason : error;
    if (cause instanceof ForkStop) return cause.outcome;
    if (!isUserError(cause)) parts.logger.warn(`The fork ${runId} failed: ${messageOf(cause)}`);
    return { status: 'failed', reason: 'error', error: messageOf(cause) };
  } finally {
    lifetime.stop();
    await loop
      .close()
      .catch((error: unknown) => parts.logger.warn(`The fork ${runId} was not cleaned up: ${messageOf(error)}`));
  }
}
