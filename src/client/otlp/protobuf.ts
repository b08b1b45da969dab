/** The two things that OpenTelemetry's own encoder cannot do: split an encoded request, and read a refusal. */

const LENGTH_DELIMITED = 2;
const VARINT = 0;

/** The values of a message's field that holds text or messages. Throws if the bytes are no such message. */
function fieldOf(message: Uint8Array, wanted: number): Uint8Array[] {
  let at = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; at < message.length; scale *= 0x80) {
      const byte = message[at++] ?? 0;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw new SyntaxError('The protobuf message is cut short.');
  };
  const values: Uint8Array[] = [];
  while (at < message.length) {
    const [tag, number] = [varint(), varint()];
    if (tag % 8 === VARINT) continue;
    if (tag % 8 !== LENGTH_DELIMITED) throw new SyntaxError('The protobuf message has a field of an unexpected type.');
    if (tag >> 3 === wanted) values.push(message.subarray(at, at + number));
    at += number;
  }
  return values;
}

/** The message whose field 1 has the first list's values, and whose field 2 has the second's. */
function messageOf(...fields: Uint8Array[][]): Uint8Array {
  const parts = fields.flatMap((values, index) =>
    values.flatMap((value) => {
      const head = [((index + 1) << 3) | LENGTH_DELIMITED];
      let length = value.length;
      for (; length >= 0x80; length >>>= 7) head.push((length & 0x7f) | 0x80);
      return [Uint8Array.of(...head, length), value];
    }),
  );
  return Buffer.concat(parts);
}

/** An encoded ExportTraceServiceRequest, with one resource and one scope. */
export interface TraceRequest {
  body: Uint8Array;
  spans: number;
}

export function halvesOf({ body }: TraceRequest): TraceRequest[] {
  const [resourceSpans = new Uint8Array()] = fieldOf(body, 1);
  const [scopeSpans = new Uint8Array()] = fieldOf(resourceSpans, 2);
  const [resource, scope, spans] = [fieldOf(resourceSpans, 1), fieldOf(scopeSpans, 1), fieldOf(scopeSpans, 2)];
  const middle = Math.ceil(spans.length / 2);
  return [spans.slice(0, middle), spans.slice(middle)].map((half) => ({
    body: messageOf([messageOf(resource, [messageOf(scope, half)])]),
    spans: half.length,
  }));
}

/** The text of a google.rpc.Status, which is what OTLP has a receiver refuse with. Empty if it is none. */
export function statusMessageOf(body: Uint8Array): string {
  try {
    return Buffer.concat(fieldOf(body, 2)).toString();
  } catch {
    return '';
  }
}
