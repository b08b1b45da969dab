import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelPort, ModelRequest } from '../../host/contract.ts';
import { modelRefOf } from '../../model/checkpoint.ts';
import { messageOf, UserError } from '../../model/errors.ts';
import type { Message } from '../../model/message.ts';
import { backOffMs } from '../../util/back-off.ts';
import { untilAborted } from '../stop.ts';

// OpenClaw's own policy for a turn.
const WAITS = { firstMs: 1000, maxMs: 30_000 };
const MAX_RATE_LIMIT_RETRIES = 9;
const MAX_OUTAGE_RETRIES = 8;
const MAX_OUTAGE_MS = 90_000;

const STATUS = /^\D{0,60}?\b([45]\d\d)\b/;
const RATE_LIMIT = /rate.?limit|too many requests|resource.?exhausted|throttl/i;
/** Waiting does not help when the allowance of a day or a month, or the account's money, is used up. */
const USED_UP = /daily|weekly|monthly|per.(day|week|month)|usage limit|insufficient.quota|current quota|balance/i;
const PER_MINUTE = /per.minute|\b[rt]pm\b/i;
const OUTAGE =
  /overloaded|unavailable|(server|internal|api).?error|network|connection|socket|fetch failed|ECONN|timed? ?out|terminated|ended (without|before)/i;
const RETRY_AFTER = /(?:retry.after:?|try again in|retry in) *(\d+(?:\.\d+)?) *(ms|milli|s|m|h)?/gi;
const UNIT_MS: Record<string, number> = { ms: 1, milli: 1, s: 1000, m: 60_000, h: 3_600_000 };

export interface RetryOptions {
  /** A wait that would outlast this is not begun. */
  timeLeftMs(): number;
  /** These two see each attempt, since each may be billed. A throw from either ends the call. */
  beforeAttempt?(): void | Promise<void>;
  afterAttempt?(output: Message): void | Promise<void>;
  /** Is told what the call waits for, and `undefined` once it goes on. */
  onWaiting?(what: string | undefined): void;
}

/** A provider's request to stay away, which holds for every fork and judge that calls the same model. */
interface Pause {
  until: number;
  error: string;
}

const pausesByPort = new WeakMap<ModelPort, Map<string, Pause>>();

/** The longest wait that a provider's error asks for. The host adds a `Retry-After` header to the error's text. */
export function retryAfterMsOf(error: string): number | undefined {
  const waits = [...error.matchAll(RETRY_AFTER)].map(
    ([, n, unit = 's']) => Number(n) * (UNIT_MS[unit.toLowerCase()] ?? 0),
  );
  return waits.length > 0 ? Math.max(...waits) : undefined;
}

function transientKindOf({ stopReason, errorMessage }: Message): 'rate_limit' | 'outage' | undefined {
  if (stopReason !== 'error') return undefined;
  const error = String(errorMessage);
  const status = Number(STATUS.exec(error)?.[1] ?? 0);
  if (status === 429 || (status === 0 && RATE_LIMIT.test(error))) {
    return USED_UP.test(error) && !PER_MINUTE.test(error) ? undefined : 'rate_limit';
  }
  return status >= 500 || status === 408 || (status === 0 && OUTAGE.test(error)) ? 'outage' : undefined;
}

function failure(errorMessage: string): Message {
  return { role: 'assistant', content: [], stopReason: 'error', errorMessage, timestamp: Date.now() };
}

/** Calls the model until it answers, or fails in a way that waiting cannot fix. Only an abort or an option's throw rejects. */
export async function completeWithRetries(
  port: ModelPort,
  request: ModelRequest,
  { timeLeftMs, beforeAttempt, afterAttempt, onWaiting }: RetryOptions,
): Promise<Message> {
  const { signal } = request;
  const ref = modelRefOf(request.model);
  const pauses = pausesByPort.get(port) ?? new Map<string, Pause>();
  pausesByPort.set(port, pauses);
  let own: Pause | undefined;
  let outageBegan: number | undefined;

  for (let attempt = 1; ; attempt += 1) {
    for (let pause = laterOf(own, pauses.get(ref)); pause; pause = laterOf(own, pauses.get(ref))) {
      const waitMs = Math.ceil(pause.until - performance.now());
      if (waitMs >= timeLeftMs()) return failure(pause.error);
      onWaiting?.(`${ref} is asked again in ${Math.ceil(waitMs / 1000)} s, after this error: ${pause.error}`);
      await untilAborted(sleep(waitMs, undefined, { signal }), signal);
      onWaiting?.(undefined);
    }
    await untilAborted(Promise.resolve(beforeAttempt?.()), signal);
    signal.throwIfAborted();
    let isOurRefusal = false;
    const output = await untilAborted(port.complete(request), signal).catch((error: unknown) => {
      signal.throwIfAborted();
      isOurRefusal = error instanceof UserError;
      return failure(messageOf(error));
    });
    await afterAttempt?.(output);

    const kind = isOurRefusal ? undefined : transientKindOf(output);
    if (!kind) return output;
    const error = String(output.errorMessage);
    const asked = retryAfterMsOf(error);
    const now = performance.now();
    own = { until: now + backOffMs(attempt, WAITS, asked), error };
    if (kind === 'rate_limit' || asked !== undefined) pauses.set(ref, laterOf(own, pauses.get(ref)) ?? own);
    if (kind === 'outage') outageBegan ??= now;
    const isSpent =
      kind === 'rate_limit'
        ? attempt > MAX_RATE_LIMIT_RETRIES
        : attempt > MAX_OUTAGE_RETRIES || own.until - (outageBegan ?? now) > MAX_OUTAGE_MS;
    if (isSpent) return output;
  }
}

/** The one that ends last, if it has not ended. */
function laterOf(a: Pause | undefined, b: Pause | undefined): Pause | undefined {
  const later = (a?.until ?? 0) > (b?.until ?? 0) ? a : b;
  return later && later.until > performance.now() ? later : undefined;
}
