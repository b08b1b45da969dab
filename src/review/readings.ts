// Which turns a review reads, and which model reads each. Nothing here calls a model.
import { estimatedCall, type MeteredModel } from '../experiments/running/meter.ts';
import { subjectOf } from '../fork/subject.ts';
import type { ForkSubject, ModelPort } from '../host/contract.ts';
import { type ModelConfig, modelRefOf } from '../model/checkpoint.ts';
import { isUserError } from '../model/errors.ts';
import type { DebugRun } from '../model/run.ts';
import type { Usage } from '../model/usage.ts';
import type { IsExcluded } from '../recording/exclusions.ts';
import { isUsersTurn, nextTurnOf, readTurn, type TurnReader, wordsOfTurn } from '../sessions/turn.ts';
import { excerptOf, questionAbout, type TurnExcerpt } from './question.ts';

/** A turn is read once, so a fresh one waits this long for the user's answer to it. */
const ANSWER_WAIT_MS = 60 * 60_000;

const NAME_AN_AGENT =
  'It is an import of no agent here. Name the one whose models are to read it, with --as or agentId.';

export interface Choice {
  /** The `provider/model` that is to read, in place of the cheap one. */
  model?: string;
  /** The local agent whose models read imported turns. */
  agentId?: string;
}

/** A turn that is ready to be sent. */
export interface Reading {
  run: DebugRun;
  excerpt: TurnExcerpt;
  subject: ForkSubject;
  model: ModelConfig;
  metered: MeteredModel;
  estimate: Usage;
}

/** A call that the provider turned away cost nothing. */
export const wasPaidFor = ({ review }: DebugRun): boolean =>
  review !== undefined && !(review.state === 'failed' && review.usage.total === 0);

/** Why a run is no turn to review, from its record alone. */
export function whyNotReviewable(run: DebugRun, isExcluded: IsExcluded): string | undefined {
  if (run.review?.state === 'read') return 'It has been reviewed already.';
  if (run.fork) return 'It is a fork.';
  if (run.status !== 'completed') return 'It did not complete.';
  if (run.findingKinds?.includes('idle_heartbeat')) return 'It is an idle heartbeat.';
  return isExcluded(run) ? 'Its agent or its session is excluded from recording.' : undefined;
}

/** The cheap model, unless it is unusable or may not see this conversation. Then it is the turn's own. */
async function readerOf(port: ModelPort, subject: ForkSubject, ref: string | undefined): Promise<ModelConfig> {
  const cheap = ref === undefined ? await port.cheapModel?.(subject) : undefined;
  const allowed = cheap === undefined ? undefined : await port.resolve(subject, cheap).catch(() => undefined);
  return allowed ?? port.resolve(subject, ref);
}

/** Gives a sentence in its place if the turn cannot be read. `mayWait` leaves one that the user may yet answer. */
export async function prepareReading(
  { reader, port }: { reader: TurnReader; port: ModelPort },
  run: DebugRun,
  { model: ref, agentId, mayWait }: Choice & { mayWait?: boolean },
): Promise<Reading | string> {
  const next = await nextTurnOf(reader, run);
  if (mayWait && !next && isUsersTurn(run) && Date.now() - (run.endedAt ?? 0) < ANSWER_WAIT_MS) {
    return 'It ended within the last hour, and the user may yet answer it.';
  }
  const turn = await readTurn(reader, run);
  let borrowed = run.mode === 'import' ? (agentId ?? run.import?.forAgentId) : undefined;
  if (run.mode === 'import' && borrowed === undefined) {
    const local = (await port.agents?.()) ?? [];
    borrowed = local.find((agent) => agent.agentId === run.agentId)?.agentId;
    if (borrowed === undefined && local.length > 1) return NAME_AN_AGENT;
  }
  const subject = {
    ...subjectOf({ source: run, model: turn.modelCalls.at(-1)?.first.model, tools: [] }, { agentId: borrowed }),
    toolNames: [],
    alsoSeenBy: next?.model === undefined ? [] : [next.model],
  };
  try {
    const model = { ...(await readerOf(port, subject, ref)), thinkingLevel: 'off' };
    const metered = { key: modelRefOf(model), isRecorded: false, prices: await port.prices?.(subject, model) };
    const excerpt = await excerptOf(turn, next && (await wordsOfTurn(reader, next)));
    const estimate = estimatedCall(metered, { ...questionAbout(excerpt, [], run.startedAt), tools: [] });
    return { run, excerpt, subject, model, metered, estimate };
  } catch (error) {
    if (isUserError(error)) return error.message;
    throw error;
  }
}
