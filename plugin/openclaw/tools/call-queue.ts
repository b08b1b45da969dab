import { randomUUID } from 'node:crypto';
import { isRecord } from '../../../src/model/json.ts';
import { blocksOf, type Message, type RequestedCall } from '../../../src/model/message.ts';

interface Entry {
  call: RequestedCall;
  /** The id under which the host was last asked. Undefined until it has been. */
  hostId?: string;
  result?: Message;
  /** What a suspended script had printed so far. */
  printed: unknown[];
}

/** The calls of one executor run. Each is asked for once only, even if the host starts its attempt again. */
export class CallQueue {
  /** By the id that the host sees, which is plain and unique where a model's may be neither. */
  readonly asked = new Map<string, RequestedCall>();
  readonly #entries: Entry[];

  constructor(calls: RequestedCall[]) {
    this.#entries = calls.map((call) => ({ call, printed: [] }));
  }

  /** What to ask the host for now, under its ids. */
  next(): RequestedCall[] {
    return this.#entries.flatMap((entry) => {
      const call = entry.hostId === undefined ? entry.call : takeContinuation(entry);
      if (!call) return [];
      entry.hostId = `call${randomUUID().replaceAll('-', '')}`;
      this.asked.set(entry.hostId, call);
      return { ...structuredClone(call), id: entry.hostId };
    });
  }

  answered(result: Message): void {
    const entry = this.#entries.find(({ hostId }) => hostId === result.toolCallId);
    if (entry) entry.result = { ...result, content: [...entry.printed, ...blocksOf(result)] };
  }

  /** In the order of the calls. A call that the host left unanswered has none. */
  results(): (Message | undefined)[] {
    return this.#entries.map(({ result }) => result);
  }
}

/** A slow Code Mode script is suspended, and would end with this run. So it is waited for here, not by the fork's model. */
function takeContinuation(entry: Entry): RequestedCall | undefined {
  const details = entry.result?.details;
  if (entry.call.name !== 'exec' || !isRecord(details) || details.status !== 'waiting') return undefined;
  if (Array.isArray(details.output) && details.output.length > 0) entry.printed = blocksOf(entry.result);
  entry.result = undefined;
  return { id: entry.call.id, name: 'wait', arguments: { runId: details.runId } };
}
