import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import protobuf from 'protobufjs';
import { onTestFinished } from 'vitest';

/** The messages of OTLP's trace service, as far as the tests read them. It shares no code with the encoder. */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Request { repeated ResourceSpans resource_spans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; int32 kind = 6;
    fixed64 start = 7; fixed64 end = 8; repeated KeyValue attributes = 9;
    repeated Event events = 11; repeated Link links = 13; Status status = 15;
  }
  message Event { fixed64 time = 1; string name = 2; repeated KeyValue attributes = 3; }
  message Link { bytes trace_id = 1; bytes span_id = 2; repeated KeyValue attributes = 4; }
  message Status { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue { oneof value { string text = 1; bool flag = 2; int64 whole = 3; double real = 4; List list = 5; } }
  message List { repeated AnyValue values = 1; }
  message Refusal { int32 code = 1; string message = 2; }
  message Response { PartialSuccess partial_success = 1; }
  message PartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
`);

const plain = (any) =>
  any.value === 'list' ? any.list.values.map(plain) : any.value === 'whole' ? Number(any.whole) : any[any.value];
const attributesOf = ({ attributes }) => Object.fromEntries(attributes.map(({ key, value }) => [key, plain(value)]));
const hex = (bytes) => Buffer.from(bytes).toString('hex');
const milliseconds = (nanos) => Number(BigInt(nanos.toString()) / 1_000_000n);

function spansIn(body: Buffer) {
  return root
    .lookupType('Request')
    .decode(body)
    .resourceSpans.flatMap(({ resource, scopeSpans }) =>
      scopeSpans
        .flatMap(({ spans }) => spans)
        .map((span) => ({
          name: span.name,
          kind: span.kind,
          traceId: hex(span.traceId),
          spanId: hex(span.spanId),
          parentId: hex(span.parentSpanId),
          start: milliseconds(span.start),
          end: milliseconds(span.end),
          status: { code: span.status.code, message: span.status.message },
          attributes: attributesOf(span),
          resource: attributesOf(resource),
          events: span.events.map((event) => ({ name: event.name, attributes: attributesOf(event) })),
          links: span.links.map((link) => ({
            traceId: hex(link.traceId),
            spanId: hex(link.spanId),
            attributes: attributesOf(link),
          })),
        })),
    );
}

export const rejecting = (rejectedSpans: number, errorMessage: string) => ({
  body: root.lookupType('Response').encode({ partialSuccess: { rejectedSpans, errorMessage } }).finish(),
});

export const refusing = (message: string) => ({
  status: 400,
  body: root.lookupType('Refusal').encode({ code: 3, message }).finish(),
});

/** An OTLP/HTTP receiver. It gives the `answers` first, one a request, and then `otherwise`. `spans` are those that it took. */
export async function startReceiver(...answers) {
  const receiver = { url: '', requests: [], spans: [], otherwise: {}, maxBytes: Infinity };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const {
      status = 200,
      headers = {},
      body: answer,
      hangUp,
    } = body.length > receiver.maxBytes ? { status: 413 } : (answers.shift() ?? receiver.otherwise);
    receiver.requests.push({ path: request.url, headers: request.headers, body, at: performance.now() });
    if (hangUp) return void response.destroy();
    if (status === 200) receiver.spans.push(...spansIn(request.headers['content-encoding'] ? gunzipSync(body) : body));
    response.writeHead(status, { 'content-type': 'application/x-protobuf', ...headers }).end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  receiver.url = `http://127.0.0.1:${server.address().port}`;
  return receiver;
}
