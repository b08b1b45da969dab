import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { type Resource, resourceFromAttributes } from '@opentelemetry/resources';
import type { TraceRequest } from '../../client/otlp/protobuf.ts';
import { VERSION } from '../../client/product.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Store } from '../../store/contracts/store.ts';
import { hrTimeOf, type Span, spansOf, type TraceOptions } from './spans.ts';

type ReadableSpan = Parameters<typeof ProtobufTraceSerializer.serializeRequest>[0][number];

/** Well under the 4 MiB that the strictest receivers take. */
const REQUEST_CHARACTERS = 1_000_000;
const REQUEST_SPANS = 512;

const SCOPE = { name: '@ocdb/plugin', version: VERSION };

export interface RequestOptions extends TraceOptions {
  /** The resource's attributes, such as `service.name`. */
  resource: Record<string, string>;
}

/** Protobuf's strings are UTF-8, and a receiver refuses a whole request over one half of a surrogate pair. */
function sendable<Values extends object>(attributes: Values = {} as Values): Values {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    given.map(([key, value]) => [key, typeof value === 'string' ? value.toWellFormed() : value]),
  ) as Values;
}

/** The SDK's tracer would make up ids and times. These spans have theirs already, so they go straight to its serializer. */
function readable(span: Span, resource: Resource): ReadableSpan {
  return {
    name: span.name.toWellFormed(),
    kind: span.kind,
    spanContext: () => span.context,
    parentSpanContext: span.parent,
    startTime: hrTimeOf(span.start),
    endTime: hrTimeOf(span.end),
    duration: hrTimeOf(span.end - span.start),
    ended: true,
    status: sendable(span.status),
    attributes: sendable(span.attributes),
    links: span.links ?? [],
    events: span.events ?? [],
    resource,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

const charactersOf = ({ attributes }: Span): number =>
  Object.values(attributes).reduce<number>((sum, value) => sum + (typeof value === 'string' ? value.length : 0), 0);

/** A finished run's trace, as the bodies of one or more requests. Each is made when it is asked for. */
export async function* traceRequestsOf(
  { reader, upkeep }: Pick<Store, 'reader' | 'upkeep'>,
  run: DebugRun,
  options: RequestOptions,
  signal: AbortSignal,
): AsyncGenerator<TraceRequest> {
  const resource = resourceFromAttributes(sendable(options.resource));
  let batch: ReadableSpan[] = [];
  let characters = 0;
  const flush = (): TraceRequest => {
    const body = ProtobufTraceSerializer.serializeRequest(batch);
    if (!body) throw new Error('The spans could not be encoded.');
    const request = { body, spans: batch.length };
    batch = [];
    characters = 0;
    return request;
  };
  const release = upkeep.holdContent(run.runId);
  try {
    for await (const span of spansOf(reader, run, options, signal)) {
      const size = charactersOf(span);
      if (batch.length === REQUEST_SPANS || (batch.length > 0 && characters + size > REQUEST_CHARACTERS)) yield flush();
      batch.push(readable(span, resource));
      characters += size;
    }
  } finally {
    release();
  }
  if (batch.length > 0) yield flush();
}
