/** Sends to an OTLP/HTTP receiver, and tries again as the OTLP specification says. */
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage, validateHeaderName, validateHeaderValue } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { unescape as unescapeUrl } from 'node:querystring';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { systemCodeOf, UserError } from '../../model/errors.ts';
import { previewOf } from '../../model/message.ts';
import { backOffMs, parseRetryAfter } from '../../util/back-off.ts';
import { VERSION } from '../product.ts';
import { halvesOf, statusMessageOf, type TraceRequest } from './protobuf.ts';

const TRACES_PATH = '/v1/traces';
const PROTOBUF = 'application/x-protobuf';
/** No other status may be tried again: the same request would get the same answer. */
const RETRYABLE = new Set([429, 502, 503, 504]);
const TOO_LARGE = 413;
const TIMEOUT_MS = 30_000;
const BACK_OFF = { firstMs: 500, maxMs: 60_000 };
const MAX_RETRY_AFTER_MS = 60 * 60_000;
const MAX_ANSWER_BYTES = 64 * 1024;
const MAX_REASON_LENGTH = 300;
/** A shorter value, such as an experiment's number, is no secret, and hiding it would garble the reason. */
const MIN_SECRET_LENGTH = 6;

export interface ReceiverOptions {
  /** The receiver's base address, or that of its traces. */
  endpoint: string;
  /** The endpoint is used as it is, whatever it ends in. */
  isExact?: boolean;
  headers?: Record<string, string>;
  timeoutMs?: number;
  gzip?: boolean;
  tls?: Pick<RequestOptions, 'ca' | 'cert' | 'key'>;
}

/** What became of a request that is not to be sent again. */
export interface Receipt {
  /** How many spans the receiver took. */
  taken: number;
  /** Why spans were lost, if any were: a whole sentence. It shows no header's value and no password. */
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

interface Answer extends Receipt {
  next?: 'retry' | 'split';
  retryAfterMs?: number;
}

function partialRejection(body: Uint8Array): { rejectedSpans?: number; errorMessage?: string } {
  try {
    return ProtobufTraceSerializer.deserializeResponse(body).partialSuccess ?? {};
  } catch {
    // The status has said that the spans were taken.
    return {};
  }
}

async function startOfBody(response: IncomingMessage): Promise<Buffer> {
  let body = Buffer.alloc(0);
  try {
    for await (const chunk of response) {
      body = Buffer.concat([body, chunk]);
      if (body.length >= MAX_ANSWER_BYTES) break;
    }
  } catch {
    // The status has arrived, and stands.
  }
  return body;
}

export class Receiver {
  /** The address without its credentials and its query, which may be shown. */
  readonly name: string;
  readonly #url: URL;
  readonly #options: ReceiverOptions;
  readonly #headers: Record<string, string>;
  /** A receiver may quote the key that it refuses. */
  readonly #secrets: string[];

  /** Throws if the address or a header is not valid. */
  constructor(options: ReceiverOptions) {
    const url = URL.parse(options.endpoint);
    if (!url || !['http:', 'https:'].includes(url.protocol)) {
      throw new UserError('INVALID_INPUT', "An OTLP receiver's address is one such as http://127.0.0.1:4318.");
    }
    const given: Record<string, string> = {};
    const password = unescapeUrl(url.password);
    if (url.username || password) {
      given.authorization = `Basic ${Buffer.from(`${unescapeUrl(url.username)}:${password}`).toString('base64')}`;
      url.username = '';
      url.password = '';
    }
    for (const [at, [name, value]] of Object.entries(options.headers ?? {}).entries()) {
      try {
        validateHeaderName(name);
        validateHeaderValue(name, value.trim());
      } catch {
        throw new UserError('INVALID_INPUT', `OTLP header number ${at + 1} has a character that HTTP does not allow.`);
      }
      given[name.toLowerCase()] = value.trim();
    }
    const path = url.pathname.replace(/\/+$/, '');
    if (!options.isExact) url.pathname = path.endsWith(TRACES_PATH) ? path : path + TRACES_PATH;
    const encoding = options.gzip ? { 'content-encoding': 'gzip' } : undefined;
    this.#headers = { 'user-agent': `ocdt/${VERSION}`, ...given, ...encoding, 'content-type': PROTOBUF };
    // The last word of a header is the key without its scheme.
    const keys = Object.values(given).map((value) => value.split(' ').at(-1) ?? '');
    this.#secrets = [password, ...keys, ...url.searchParams.values()].filter(
      ({ length }) => length >= MIN_SECRET_LENGTH,
    );
    this.#options = options;
    this.#url = url;
    this.name = url.origin + url.pathname;
  }

  /** Rejects only when the signal is aborted. A request that is too large for the receiver goes in halves. */
  async send(request: TraceRequest, patience: Patience): Promise<Receipt> {
    const { signal, maxTries = Number.POSITIVE_INFINITY, onRetry, isWanted } = patience;
    for (let tries = 1; ; tries += 1) {
      if ((await isWanted?.()) === false) return { taken: 0 };
      const { taken, problem, next, retryAfterMs = 0 } = await this.#post(request, signal);
      if (next === 'split') return this.#sendHalves(request, patience);
      if (next !== 'retry' || tries >= maxTries) return { taken, problem };
      onRetry?.(problem ?? '');
      await setTimeout(backOffMs(tries, BACK_OFF, Math.min(retryAfterMs, MAX_RETRY_AFTER_MS)), undefined, { signal });
    }
  }

  async #sendHalves(request: TraceRequest, patience: Patience): Promise<Receipt> {
    const whole: Receipt = { taken: 0 };
    for (const half of halvesOf(request)) {
      const { taken, problem } = await this.send(half, patience);
      whole.taken += taken;
      whole.problem ??= problem;
    }
    return whole;
  }

  /** It follows no redirect, which could hand the headers and the content to another host. */
  async #post({ body, spans }: TraceRequest, signal: AbortSignal): Promise<Answer> {
    const { timeoutMs = TIMEOUT_MS, gzip, tls } = this.#options;
    const deadline = AbortSignal.timeout(timeoutMs);
    let response: IncomingMessage;
    try {
      const send = this.#url.protocol === 'https:' ? httpsRequest : httpRequest;
      const options = { ...tls, method: 'POST', headers: this.#headers, signal: AbortSignal.any([signal, deadline]) };
      // A receiver may answer, and hang up, before it has read the request.
      const sent = send(this.#url, options).on('error', () => {});
      [response] = await once(sent.end(gzip ? gzipSync(body) : body), 'response');
    } catch (error) {
      signal.throwIfAborted();
      const cause = deadline.aborted ? 'no answer in time' : systemCodeOf(error);
      return { taken: 0, next: 'retry', problem: `${this.name} cannot be reached${cause ? ` (${cause})` : ''}.` };
    }
    return this.#read(response, await startOfBody(response), spans);
  }

  #read({ statusCode: status = 0, headers }: IncomingMessage, body: Buffer, spans: number): Answer {
    const type = headers['content-type'] ?? '';
    const [isProtobuf, isPage] = [type.startsWith(PROTOBUF), type.startsWith('text/html')];
    if (status >= 200 && status < 300) {
      // A web application answers any path with its page.
      if (isPage) return { taken: 0, problem: `${this.name} is a web page, not an OTLP receiver.` };
      const { rejectedSpans = 0, errorMessage = '' } = isProtobuf ? partialRejection(body) : {};
      const rejected = Number(rejectedSpans);
      if (rejected <= 0) return { taken: spans };
      const problem = `${this.name} rejected ${rejected} of ${spans} spans${this.#because(errorMessage)}`;
      return { taken: Math.max(0, spans - rejected), problem };
    }
    if (status === TOO_LARGE && spans > 1) return { taken: 0, next: 'split' };
    const reason = isProtobuf ? statusMessageOf(body) : isPage ? '' : body.toString();
    const problem = `${this.name} answered with status ${status}${this.#because(reason)}`;
    if (RETRYABLE.has(status)) {
      return { taken: 0, problem, next: 'retry', retryAfterMs: parseRetryAfter(headers['retry-after']) };
    }
    return { taken: 0, problem: status === 401 || status === 403 ? `${problem} Check the headers.` : problem };
  }

  /** Ends a sentence with the receiver's own words, on one line. */
  #because(reason: string): string {
    const hidden = this.#secrets.reduce((text, secret) => text.replaceAll(secret, '***'), reason);
    const line = hidden.replace(/[\s\p{Cc}]+/gu, ' ').trim();
    return line === '' ? '.' : `: ${previewOf(line, MAX_REASON_LENGTH).replace(/\.$/, '')}.`;
  }
}
