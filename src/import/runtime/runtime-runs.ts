import type { ModelConfig } from '../../model/checkpoint.ts';
import { defined, type JsonObject, recordOf } from '../../model/json.ts';
import type { Row, RunClaims } from '../format.ts';
import { modelIn } from '../messages.ts';
import type { Spool } from '../read/spool.ts';
import type { Outcome } from '../turn-ending.ts';
import { listOf, nameOf, remarkOf, timeOf } from '../values.ts';

/** Reads an event's `data` from the spool. */
export type EventData = () => JsonObject;

export interface ToolEvent {
  id: string;
  isResult: boolean;
  at: number;
  data: EventData;
}

/** One try at a run, from its `session.started` on. */
export interface Attempt {
  startedAt: number;
  model: Partial<ModelConfig>;
  tools: ToolEvent[];
  compiled?: EventData;
  submitted?: EventData;
  completed?: EventData;
  artifacts?: EventData;
  /** Set once the model is done or the attempt has ended. */
  outcome?: Outcome & { at: number };
  /** Its last model call ended in an error. */
  callFailed?: boolean;
  /** Its `session.ended` was seen, so the transcript has all that it will ever have of it. */
  isClosed?: boolean;
  fellBack?: boolean;
  /** OpenClaw stopped recording events. */
  cutOff?: boolean;
}

export interface RuntimeRun {
  hostRunId: string | undefined;
  startedAt: number;
  facts: Pick<RunClaims, 'agentId' | 'sessionKey' | 'trigger' | 'channel'>;
  attempts: Attempt[];
}

const KEPT_EVENTS = new Map<unknown, 'compiled' | 'submitted' | 'completed' | 'artifacts'>([
  ['context.compiled', 'compiled'],
  ['prompt.submitted', 'submitted'],
  ['model.completed', 'completed'],
  ['trace.artifacts', 'artifacts'],
]);
const OPENING_EVENTS = new Set<unknown>([...KEPT_EVENTS.keys(), 'session.started', 'tool.call', 'tool.result']);

/** Sorts one session's runtime events into runs and attempts. */
export class RuntimeRuns {
  readonly runs: RuntimeRun[] = [];
  /** A run's id is not always its own: some callers send the session's id for every turn. */
  readonly byHostId = new Map<string | undefined, RuntimeRun[]>();
  readonly #spool: Spool;
  /** The attempt that each run id's events go to. */
  readonly #current = new Map<string | undefined, Attempt>();
  readonly #starts = new Set<string>();

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  add({ value: event, row }: Row): void {
    const attempt = this.#attemptOf(event);
    if (!attempt) return;
    const { type } = event;
    const at = timeOf(event.ts) ?? attempt.startedAt;
    const data = recordOf(event.data);
    const kept = KEPT_EVENTS.get(type);
    if (kept) attempt[kept] = dataAt(this.#spool, row);
    if (type === 'tool.call' || type === 'tool.result') {
      const id = nameOf(data.toolCallId) ?? '';
      attempt.tools.push({ id, at, isResult: type === 'tool.result', data: dataAt(this.#spool, row) });
    }
    if (type === 'model.completed' || type === 'session.ended') noteEnding(attempt, data, at);
    if (type === 'session.ended') attempt.isClosed = true;
    if (type === 'trace.truncated') attempt.cutOff = true;
    if (type === 'model.fallback_step' && attempt.outcome?.status === 'failed') {
      attempt.fellBack = true;
      attempt.outcome.error ??= remarkOf(data.fallbackStepFromFailureDetail);
    }
  }

  #attemptOf(event: JsonObject): Attempt | undefined {
    const hostRunId = nameOf(event.runId);
    const current = this.#current.get(hostRunId);
    if (event.type !== 'session.started' && (current || !OPENING_EVENTS.has(event.type))) return current;
    const startedAt = timeOf(event.ts) ?? 0;
    const attempt: Attempt = { startedAt, model: modelIn(event.provider, event.modelId, event.modelApi), tools: [] };
    this.#current.set(hostRunId, attempt);
    // Where two copies of a file were joined, the repeated events go to an attempt that belongs to no run.
    const start = `${startedAt} ${attempt.model.model} ${hostRunId}`;
    if (this.#starts.has(start)) return attempt;
    this.#starts.add(start);

    const namesakes = this.byHostId.get(hostRunId) ?? [];
    const idIsShared = hostRunId === undefined || hostRunId === event.sessionId;
    const isRetry = idIsShared ? current?.fellBack : current?.outcome?.status !== 'completed';
    const retried = isRetry ? namesakes.at(-1) : undefined;
    const run = retried ?? { hostRunId, startedAt, facts: factsIn(event), attempts: [] };
    run.attempts.push(attempt);
    if (!retried) {
      this.runs.push(run);
      namesakes.push(run);
      this.byHostId.set(hostRunId, namesakes);
    }
    return attempt;
  }
}

/** A function of its own, so that the closure holds no parsed event. */
function dataAt(spool: Spool, row: number): EventData {
  return () => recordOf(spool.read(row).data);
}

function factsIn(event: JsonObject): RuntimeRun['facts'] {
  const { agentId, trigger, messageChannel, messageProvider } = recordOf(event.data);
  return defined({
    agentId: nameOf(agentId),
    sessionKey: nameOf(event.sessionKey),
    trigger: nameOf(trigger),
    channel: nameOf(messageChannel ?? messageProvider),
  });
}

const errorIn = (value: unknown): string | undefined => remarkOf(value) ?? remarkOf(recordOf(value).message);

/** Older versions say `success` after a provider's error, so no later event takes a failure back. */
function noteEnding(attempt: Attempt, data: JsonObject, at: number): void {
  const last = recordOf(listOf(data.messagesSnapshot).at(-1));
  const stopReason = data.stopReason ?? last.stopReason;
  const error = errorIn(data.promptError) ?? errorIn(data.terminalError) ?? errorIn(last.errorMessage);
  const earlier = attempt.outcome;
  attempt.callFailed ||= stopReason === 'error';
  const aborted = data.aborted === true || data.status === 'interrupted' || stopReason === 'aborted';
  const failed = data.status === 'error' || data.timedOut === true || attempt.callFailed || error !== undefined;
  const status = aborted
    ? 'aborted'
    : failed && earlier?.status !== 'aborted'
      ? 'failed'
      : (earlier?.status ?? 'completed');
  attempt.outcome = { status, error: earlier?.error ?? error, at };
}
