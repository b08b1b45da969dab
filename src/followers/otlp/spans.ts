/** A finished run as a trace, by OpenTelemetry's GenAI conventions. */
import { hash } from 'node:crypto';
import {
  type Attributes,
  type HrTime,
  type Link,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
} from '@opentelemetry/api';
import { findingsOf } from '../../findings/find.ts';
import type { CheckpointHeader } from '../../model/checkpoint.ts';
import type { Finding } from '../../model/finding.ts';
import type { DebugRun } from '../../model/run.ts';
import { originOf } from '../../model/steps.ts';
import { readUsage } from '../../model/usage.ts';
import { type ModelCall, readTurn, type ToolCall, type Turn } from '../../sessions/turn.ts';
import type { StoreReader } from '../../store/contracts/reader.ts';
import { createPacer } from '../../util/pacer.ts';
import { TraceContent } from './content.ts';
import { finishReasonOf } from './messages.ts';
import { standardProviderName } from './openclaw-providers.ts';

export interface TraceOptions {
  /** With prompts, replies, arguments, results and error messages, all redacted. */
  content: boolean;
  /** The address of the viewer that the spans link back to. */
  viewerUrl: string;
  /** Of a run that has grown since it was sent. Some receivers would count the tokens of its earlier steps twice. */
  sentCheckpoints?: number;
}

/** Times are epoch milliseconds. */
export interface Span {
  name: string;
  kind: SpanKind;
  context: SpanContext;
  parent?: SpanContext;
  start: number;
  end: number;
  attributes: Attributes;
  status: { code: SpanStatusCode; message?: string };
  links?: Link[];
  events?: { name: string; time: HrTime; attributes: Attributes }[];
}

export const hrTimeOf = (ms: number): HrTime => [Math.floor(ms / 1000), Math.floor((ms % 1000) * 1e6)];

/**
 * The ids follow from the recording alone, so a run that is sent again is the same trace. Its start is part of them,
 * since two gateways can give a run the same id.
 */
function contextOf({ runId, startedAt }: DebugRun, step?: { first: CheckpointHeader }): SpanContext {
  const traceId = hash('sha256', `${startedAt} ${runId}`).slice(0, 32);
  const spanId = hash('sha256', `${traceId} ${step?.first.index ?? 'run'}`).slice(0, 16);
  return { traceId, spanId, traceFlags: TraceFlags.SAMPLED };
}

const nameOf = (operation: string, subject: string | undefined): string =>
  subject ? `${operation} ${subject}` : operation;

/** Each of them is a trace of its own, as it can begin or end long after the run that it came from. */
async function linksOf(reader: StoreReader, run: DebugRun): Promise<Link[]> {
  const relations = Object.entries({ forked_from: run.parentRunId, spawned_by: run.spawnedByRunId });
  const links: Link[] = [];
  for (const [relation, runId] of relations) {
    const [other] = runId === undefined ? [] : await reader.runs([runId]);
    if (other) links.push({ context: contextOf(other), attributes: { 'ocdt.link': relation, 'ocdt.run.id': runId } });
  }
  return links;
}

/** Only a call that was really made has tokens, so that a replay adds none to the receiver's sums. */
function usageOf(after: CheckpointHeader | undefined): Attributes {
  if (after?.origin !== 'LIVE' || !after.usage) return {};
  const { input, output, cacheRead, cacheWrite, cost } = readUsage(after.usage);
  return {
    'gen_ai.usage.input_tokens': input + cacheRead + cacheWrite,
    'gen_ai.usage.output_tokens': output,
    'gen_ai.usage.cache_read.input_tokens': cacheRead,
    'gen_ai.usage.cache_write.input_tokens': cacheWrite,
    'ocdt.usage.cost': cost,
  };
}

class TraceBuilder {
  readonly #turn: Turn;
  readonly #content: TraceContent | undefined;
  readonly #viewerLink: string;
  readonly #common: Attributes;
  readonly #end: number;

  constructor(turn: Turn, content: TraceContent | undefined, viewerUrl: string) {
    const { runId, sessionId, sessionKey, endedAt, startedAt } = turn.run;
    // A key can name the person at the other end, so it counts as content.
    const conversation = sessionId ?? content?.text(sessionKey);
    this.#turn = turn;
    this.#content = content;
    this.#viewerLink = `${viewerUrl.replace(/\/$/, '')}/#/runs/${encodeURIComponent(runId)}`;
    this.#common = { 'gen_ai.conversation.id': conversation, 'session.id': conversation, 'ocdt.run.id': runId };
    this.#end = Math.max(startedAt, endedAt ?? turn.checkpoints.at(-1)?.createdAt ?? 0);
  }

  async runSpan(links: Link[], findings: Finding[]): Promise<Span> {
    const { run, checkpoints } = this.#turn;
    const errorType = run.status === 'completed' ? undefined : run.status;
    return {
      name: nameOf('invoke_agent', run.agentId),
      kind: SpanKind.INTERNAL,
      context: contextOf(run),
      start: run.startedAt,
      end: this.#end,
      status: this.#statusOf(errorType, run.error),
      attributes: {
        ...this.#common,
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.agent.name': run.agentId,
        'gen_ai.agent.id': run.agentId,
        'error.type': errorType,
        'ocdt.url': this.#viewerLink,
        'ocdt.run.mode': run.mode,
        'ocdt.run.trigger': run.trigger,
        'ocdt.run.channel': run.channel,
        'ocdt.run.background': run.background,
        'ocdt.run.incomplete': run.incomplete,
        'ocdt.gateway': run.gateway,
        'ocdt.fork.stale_calls': run.fork?.staleCalls,
        'ocdt.fork.missed_calls': run.fork?.missedCalls,
        ...(await this.#content?.ofRun()),
      },
      links,
      // A finding's message stays behind: it quotes the start of a text, which can end in the middle of a secret.
      events: findings.map(({ kind, steps: [index = -1] }) => ({
        name: 'ocdt.finding',
        time: hrTimeOf(checkpoints[index]?.createdAt ?? this.#end),
        attributes: { 'ocdt.finding.kind': kind, ...(checkpoints[index] && this.#placeOf(checkpoints[index])) },
      })),
    };
  }

  async modelSpan(call: ModelCall): Promise<Span> {
    const { before, after } = call;
    const { provider, model } = before?.model ?? {};
    const brokeOff = after?.finishReason === 'aborted' ? 'aborted' : undefined;
    const failed = after?.error !== undefined || after?.finishReason === 'error' ? 'model_error' : undefined;
    return this.#stepSpan(call, nameOf('chat', model), brokeOff ?? failed, {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': standardProviderName(provider ?? 'unknown'),
      'gen_ai.request.model': model ?? 'unknown',
      'gen_ai.response.finish_reasons': after?.finishReason ? [finishReasonOf(after.finishReason)] : undefined,
      ...usageOf(after),
      ...(await this.#content?.ofModelCall(call)),
    });
  }

  async toolSpan(call: ToolCall): Promise<Span> {
    const { name, first, after } = call;
    const exitCode = after?.exitCode;
    const errorType = after?.isError ? 'tool_error' : exitCode ? 'exit_code' : undefined;
    return this.#stepSpan(call, nameOf('execute_tool', name), errorType, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': first.toolCallId ?? call.id,
      'process.exit.code': exitCode,
      'ocdt.step.basis': after?.basis,
      'ocdt.step.isolated': after?.isolated,
      'ocdt.step.stale': after?.stale === undefined ? undefined : true,
      'ocdt.step.missed': after?.miss && true,
      ...(await this.#content?.ofToolCall(call)),
    });
  }

  #stepSpan(step: ModelCall | ToolCall, name: string, failure: string | undefined, own: Attributes): Span {
    const { run } = this.#turn;
    const { first, after } = step;
    const errorType = after ? failure : 'unanswered';
    return {
      name,
      kind: step.kind === 'model' ? SpanKind.CLIENT : SpanKind.INTERNAL,
      context: contextOf(run, step),
      parent: contextOf(run, step.kind === 'tool' ? step.parent : undefined),
      start: first.createdAt,
      end: Math.max(first.createdAt, after?.createdAt ?? this.#end),
      status: this.#statusOf(errorType, after?.error),
      attributes: {
        ...this.#common,
        ...own,
        ...this.#placeOf(first),
        'error.type': errorType,
        'ocdt.step.origin': originOf(step).toLowerCase(),
      },
    };
  }

  #placeOf({ checkpointId, index }: CheckpointHeader): Attributes {
    return {
      'ocdt.checkpoint.index': index,
      'ocdt.url': `${this.#viewerLink}?checkpoint=${encodeURIComponent(checkpointId)}`,
    };
  }

  /** An error's message can quote the conversation, so it counts as content. */
  #statusOf(errorType: string | undefined, message: string | undefined): Span['status'] {
    return errorType
      ? { code: SpanStatusCode.ERROR, message: this.#content?.text(message) }
      : { code: SpanStatusCode.UNSET };
  }
}

/** The run's own span comes last, since some receivers take it for the end of the trace. */
export async function* spansOf(
  reader: StoreReader,
  run: DebugRun,
  options: TraceOptions,
  signal: AbortSignal,
): AsyncGenerator<Span> {
  const turn = await readTurn(reader, run);
  // A run that was deleted a moment ago has no headers, and must not be sent as one with no steps.
  if (turn.checkpoints.length === 0 && !(await reader.runs([run.runId]))[0]) return;
  const content = options.content ? await TraceContent.of(turn, signal) : undefined;
  const builder = new TraceBuilder(turn, content, options.viewerUrl);
  const pace = createPacer();
  for (const step of [...turn.modelCalls, ...turn.toolCalls].sort((a, b) => a.first.index - b.first.index)) {
    signal.throwIfAborted();
    if ((step.after ?? step.first).index < (options.sentCheckpoints ?? 0)) continue;
    yield step.kind === 'model' ? await builder.modelSpan(step) : await builder.toolSpan(step);
    await pace();
  }
  yield await builder.runSpan(await linksOf(reader, run), await findingsOf(turn));
}
