import { accepted, CliError } from '../errors.ts';
import {
  CancelDocument,
  ForkDocument,
  type ForkEndReason,
  type ForkRunInput,
  ForkSourceDocument,
  type ForkSourceQuery,
  PlanDocument,
  type PlanQuery,
  type RunDetailsFragment,
} from '../generated/graphql.ts';
import { checkpointAt, existing } from '../service/ids.ts';
import { type Following, followRun, readRun } from '../service/runs.ts';
import { CANCEL_TIMEOUT_MS, type Service } from '../service/service.ts';

export type Source = NonNullable<ForkSourceQuery['run']>;

/** Each request plans the fork again, so it asks for many calls. */
const PLANNED_CALLS_A_REQUEST = 1000;
/** The other endings are answers to what the fork was asked. */
const BREAKDOWNS: ForkEndReason[] = ['CANCELLED', 'ERROR', 'MODEL_ERROR', 'RESOURCE_LIMIT', 'SHUTDOWN', 'TIME_LIMIT'];

async function readSource(service: Service, id: string): Promise<Source> {
  return existing((await service.request(ForkSourceDocument, { id })).run, id);
}

function firstModelCall({ id, modelCalls }: Source): { id: string; index: number } {
  const start = modelCalls.nodes[0]?.before;
  if (!start) throw new CliError('NOT_FORKABLE', `${id} has no model call to start from.`);
  return start;
}

/** The checkpoint with this index, or with none the run's first model call. */
export async function forkPointAt(
  service: Service,
  runId: string,
  index: number | undefined,
): Promise<{ id: string; index: number }> {
  return index === undefined ? firstModelCall(await readSource(service, runId)) : checkpointAt(service, runId, index);
}

/** Its `toolCalls` grow with the run, so they are read only if `listsCalls` is set. */
export async function readPlan(service: Service, input: ForkRunInput, listsCalls: boolean): Promise<PlanQuery> {
  const limit = listsCalls ? PLANNED_CALLS_A_REQUEST : 0;
  const answer = await service.request(PlanDocument, { input, limit });
  const { toolCalls } = answer.forkPlan;
  for (let offset = limit; listsCalls && toolCalls.length === offset; offset += limit) {
    toolCalls.push(...(await service.request(PlanDocument, { input, offset, limit })).forkPlan.toolCalls);
  }
  return answer;
}

export async function startFork(service: Service, input: ForkRunInput): Promise<string> {
  const { run } = accepted((await service.request(ForkDocument, { input })).forkRun);
  return existing(run, input.checkpointId.toString()).id;
}

/** Gives the fork once it has ended. Aborting the signal cancels it. */
export async function awaitFork(service: Service, runId: string, following: Following): Promise<RunDetailsFragment> {
  await followRun(service, runId, following);
  if (following.signal.aborted) {
    const signal = AbortSignal.timeout(CANCEL_TIMEOUT_MS);
    const { cancelFork } = await service.request(CancelDocument, { runId }, { signal });
    // A conflict is a fork that has just ended by itself.
    if (cancelFork.userErrors[0]?.code !== 'CONFLICT') accepted(cancelFork);
  }
  return readRun(service, runId);
}

/** Why a fork could not do what it was asked, if so. */
export function breakdownOf({ fork, status, error }: RunDetailsFragment): string | undefined {
  const reason = fork?.endReason;
  if (reason && !BREAKDOWNS.includes(reason)) return undefined;
  return error ?? `The fork ended as ${status.toLowerCase()}.`;
}
