import { setTimeout as sleep } from 'node:timers/promises';
import { systemCodeOf } from '../../src/model/errors.ts';
import { explain } from '../advice.ts';
import { CliError } from '../errors.ts';
import { awaitFork, breakdownOf, firstModelCall, readSource, startFork } from '../forking/run-fork.ts';
import { CallChangesDocument, type CallChangesQuery, type ForkRunInput } from '../generated/graphql.ts';
import { words } from '../output/format.ts';
import { existing } from '../service/ids.ts';
import type { Service } from '../service/service.ts';

export interface Change {
  /** The index of the checkpoint, in the fork for an added call and otherwise in the source. */
  at: number | null;
  description: string;
}

export interface Verdict {
  runId: string;
  forkId: string | null;
  prompt: string | null;
  outcome: 'unchanged' | 'changed' | 'skipped' | 'error';
  changes: Change[];
  /** Why it was skipped, or what went wrong. */
  reason: string | null;
  durationMs: number;
}

export type Trial = Omit<ForkRunInput, 'checkpointId'>;

type CallDiff = NonNullable<NonNullable<CallChangesQuery['run']>['diff']>['toolCallDiffs'][number];

const BUSY_PAUSE_MS = 500;

function describe({ toolName, kind, a, b, argsChanges }: CallDiff): string {
  if (kind === 'ADDED') return `now calls ${toolName} ${b?.argsPreview}`;
  if (kind === 'REMOVED') return `no longer calls ${toolName} ${a?.argsPreview}`;
  const values = argsChanges.map(({ path, kind: how, a: from, b: to }) => {
    const [before, after] = [
      how === 'ADDED' ? 'none' : JSON.stringify(from),
      how === 'REMOVED' ? 'none' : JSON.stringify(to),
    ];
    return `${path.replace(/^\$\.?/, '') || 'arguments'}: ${before} → ${after}`;
  });
  return `${toolName} ${values.join(', ')}`;
}

/** Wording is free to change. So is a result, which follows from the call. */
async function changesBetween(service: Service, a: string, b: string): Promise<Change[]> {
  const { status, toolCallDiffs } = existing((await service.request(CallChangesDocument, { a, b })).run?.diff, a);
  const changes = toolCallDiffs
    .filter(({ kind, argsChanged }) => kind !== 'CHANGED' || argsChanged)
    .map((call): Change => ({ at: (call.a ?? call.b)?.before?.index ?? null, description: describe(call) }));
  if (status.changed) changes.push({ at: null, description: `status: ${words(status.a)} → ${words(status.b)}` });
  return changes;
}

/** Other forks hold their places for a bounded time, so one comes free. */
async function startWhenFree(service: Service, input: ForkRunInput, signal: AbortSignal): Promise<string> {
  while (!signal.aborted) {
    try {
      return await startFork(service, input);
    } catch (error) {
      if (systemCodeOf(error) !== 'BUSY') throw error;
    }
    await sleep(BUSY_PAUSE_MS);
  }
  throw new CliError('INTERRUPTED', 'The check was interrupted.');
}

/** Never rejects: a run that cannot be checked has that as its verdict. */
export async function checkRun(service: Service, runId: string, trial: Trial, signal: AbortSignal): Promise<Verdict> {
  const startedAt = Date.now();
  const known: Pick<Verdict, 'forkId' | 'prompt'> = { forkId: null, prompt: null };
  const verdict = (outcome: Verdict['outcome'], reason: string | null, changes: Change[] = []): Verdict => ({
    ...{ runId, ...known, outcome, changes, reason },
    durationMs: Date.now() - startedAt,
  });
  try {
    const source = await readSource(service, runId);
    known.prompt = source.promptPreview;
    if (source.status === 'RUNNING') return verdict('skipped', 'It is still running.');
    if (!source.modelCalls.nodes[0]?.before) return verdict('skipped', 'It has no model call.');
    const agentId = [source.mode, source.root?.mode].includes('IMPORT') ? trial.agentId : undefined;
    known.forkId = await startWhenFree(service, { ...trial, agentId, checkpointId: firstModelCall(source).id }, signal);
    const breakdown = breakdownOf(await awaitFork(service, known.forkId, { signal }));
    if (breakdown) return verdict('error', breakdown);
    const changes = await changesBetween(service, runId, known.forkId);
    return verdict(changes.length > 0 ? 'changed' : 'unchanged', null, changes);
  } catch (error) {
    const { code, message, advice } = explain(error);
    return verdict('error', code === 'UNAUTHORIZED' ? `${message} ${advice}` : message);
  }
}
