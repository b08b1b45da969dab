/** Sends to an OTLP/HTTP receiver, and tries again as the OTLP specification says. */
import { unescape as unescapeUrl } from 'node:querystring';
import { setTimeout } from 'node:timers/promises';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { systemCodeOf, UserError } from '../../model/errors.ts';
import { VERSION } from '../../settings.ts';
import { backOffMs, parseRetryAfter } from '../../util/back-off.ts';

const TRACES_PATH = '/v1/traces';
const PROTOBUF = 'application/x-protobuf';
/** No other status may be tried again: the same request would get the same answer. */
const RETRYABLE = new Set([429, 502, 503, 504]);
const TIMEOUT_MS = 30_000;
const BACK_OFF = { firstMs: 500, maxMs: 60_000 };
const MAX_RETRY_AFTER_MS = 60 * 60_000;

/** An encoded ExportTraceServiceRequest. */
export interface TraceRequest {
  body: Uint8Array;
  spans: number;
}

/** What became of a request that is not to be sent again. */
export interface Receipt {
  /** Why spans were lost, if any were: a whole sentence. It names no header and no password. */
  problem?: string;
}

export interface Patience {
  signal: AbortSignal;
  /** Left out, it goes on until the signal is aborted. */
  maxTries?: number;
  onRetry?(problem: string): void;
  /** Asked before each try. A request that is no longer wanted is dropped, which is no loss. */
  isWanted?(): Promise<boolean>;
}

type Answer = Receipt | { retry: string; afterMs?: number };

function partialRejection(body: Uint8Array): { rejectedSpans?: number; errorMessage?: string } {
  try {
    return ProtobufTraceSerializer.deserializeResponse(body).partialSuccess ?? {};
  } catch {
    // The status has said that the spans were taken.
    return {};
  }
}

export class Receiver {
  /** The address without its credentials and its query, which may be shown. */
  readonly name: string;
  readonly #url: URL;
  readonly #headers = new Headers({ 'user-agent': `ocdt/${VERSION}` });

  /** `endpoint` is the receiver's base address, or that of its traces. Throws if it or a header is not valid. */
  constructor(endpoint: string, headers: Record<string, string> = {}) {
    const url = URL.parse(endpoint);
    if (!url || !['http:', 'https:'].includes(url.protocol)) {
      throw new UserError('INVALID_INPUT', "An OTLP receiver's address is one such as http://127.0.0.1:4318.");
    }
    if (url.username || url.password) {
      const credentials = Buffer.from(unescapeUrl(`${url.username}:${url.password}`)).toString('base64');
      this.#headers.set('authorization', `Basic ${credentials}`);
      url.username = '';
      url.password = '';
    }
    const path = url.pathname.replace(/\/+$/, '');
    url.pathname = path.endsWith(TRACES_PATH) ? path : path + TRACES_PATH;
    for (const [at, [name, value]] of Object.entries(headers).entries()) {
      try {
        this.#headers.set(name, value);
      } catch {
        // The library's own message would repeat the value.
        throw new UserError('INVALID_INPUT', `OTLP header number ${at + 1} has a character that HTTP does not allow.`);
      }
    }
    this.#headers.set('content-type', PROTOBUF);
    this.#url = url;
    this.name = url.origin + url.pathname;
  }

  /** Rejects only when the signal is aborted. */
  async send(
    request: TraceRequest,
    { signal, maxTries = Number.POSITIVE_INFINITY, onRetry, isWanted }: Patience,
  ): Promise<Receipt> {
    for (let tries = 1; ; tries += 1) {
      if ((await isWanted?.()) === false) return {};
      const answer = await this.#post(request, signal);
      if (!('retry' in answer)) return answer;
      if (tries >= maxTries) return { problem: answer.retry };
      onRetry?.(answer.retry);
      await setTimeout(backOffMs(tries, BACK_OFF, Math.min(answer.afterMs ?? 0, MAX_RETRY_AFTER_MS)), undefined, {
        signal,
      });
    }
  }

  async #post({ body, spans }: TraceRequest, signal: AbortSignal): Promise<Answer> {
    let response: Response;
    try {
      response = await fetch(this.#url, {
        method: 'POST',
        headers: this.#headers,
        body: Buffer.from(body),
        // Following one could hand the headers and the content to another host.
        redirect: 'manual',
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      });
    } catch (error) {
      signal.throwIfAborted();
      const cause =
        error instanceof Error && error.name === 'TimeoutError'
          ? 'no answer in time'
          : systemCodeOf((error as Error).cause);
      return { retry: `${this.name} cannot be reached${cause ? ` (${cause})` : ''}.` };
    }
    const { ok, status, headers } = response;
    const type = headers.get('content-type') ?? '';
    if (ok && type.startsWith(PROTOBUF)) {
      const answer = await response.bytes().catch(() => new Uint8Array());
      const { rejectedSpans = 0, errorMessage } = partialRejection(answer);
      const problem = `${this.name} rejected ${rejectedSpans} of ${spans} spans: ${errorMessage?.slice(0, 200) || 'it gave no reason'}.`;
      return Number(rejectedSpans) > 0 ? { problem } : {};
    }
    await response.body?.cancel().catch(() => {});
    // A web application answers any path with its page.
    if (ok && type.startsWith('text/html')) return { problem: `${this.name} is a web page, not an OTLP receiver.` };
    if (ok) return {};
    const problem = `${this.name} answered with status ${status}.`;
    if (RETRYABLE.has(status)) return { retry: problem, afterMs: parseRetryAfter(headers.get('retry-after')) };
    return { problem: status === 401 || status === 403 ? `${problem} Check the headers.` : problem };
  }
}
