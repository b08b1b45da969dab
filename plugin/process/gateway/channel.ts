import type { ChildProcess } from 'node:child_process';
import { type BirpcReturn, createBirpc } from 'birpc';
import { EventPacker } from '../event-packing.ts';
import type { ChildFunctions, EventMessage, GatewayFunctions, Progress } from '../protocol.ts';

/** What an event takes in memory, beside its text. */
const EVENT_OVERHEAD = 1024;
/** A write costs the gateway more than an event does, and wakes the other process, so events go together. */
const GATHER_MS = 50;

type Notice = Exclude<keyof ChildFunctions, 'callBack' | 'chat'>;

/** The gateway's end of the conversation with one debugger process. Messages wait here until that has been started. */
export class Channel {
  /** How many events have been given to `sendEvent`. */
  sent = 0;
  /** The latest report. */
  progress: Progress = { handled: 0, openRuns: 0, scanning: [] };
  /** About how many bytes the events take that the process has not handled yet. */
  backlog = 0;
  /** The messages that the system does not have yet, and that would die with the gateway. */
  unwritten = 0;
  readonly #rpc: BirpcReturn<ChildFunctions, GatewayFunctions>;
  readonly #packer = new EventPacker();
  readonly #unhandledSizes: number[] = [];
  readonly #waiting: object[] = [];
  readonly #onChange: () => void;
  #receive: (message: unknown) => void = () => {};
  #process: ChildProcess | undefined;
  readonly #gathered: EventMessage[] = [];
  #timer: NodeJS.Timeout | undefined;

  /** `onChange` is called when the process has reported, and when everything has been written. */
  constructor(functions: Omit<GatewayFunctions, 'progress'>, onChange: (reported: boolean) => void) {
    this.#onChange = () => onChange(false);
    const progress = (report: Progress): void => {
      for (const size of this.#unhandledSizes.splice(0, report.handled - this.progress.handled)) this.backlog -= size;
      this.progress = report;
      onChange(true);
    };
    this.#rpc = createBirpc<ChildFunctions, GatewayFunctions>(
      { ...functions, progress },
      {
        post: (message) => this.#post(message),
        on: (receive) => {
          this.#receive = receive;
        },
        timeout: -1,
        onGeneralError: () => true,
      },
    );
  }

  connect(process: ChildProcess): void {
    this.#process = process;
    process.on('message', this.#receive);
    for (const message of this.#waiting.splice(0)) this.#write(message);
  }

  /** Throws, and sends nothing, if the event cannot be turned into JSON. */
  sendEvent(name: string, event: object, context: object, confirm: boolean): void {
    const plainContext: EventMessage['context'] = JSON.parse(JSON.stringify(context));
    const { packed, length } = this.#packer.pack(event);
    this.sent += 1;
    this.backlog += length + EVENT_OVERHEAD;
    this.#unhandledSizes.push(length + EVENT_OVERHEAD);
    this.#gathered.push({ name, event: packed, context: plainContext, confirm });
    if (confirm) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), GATHER_MS).unref();
  }

  /** Writes the events that were gathered. Any other message does so first, to keep the order. */
  flush(): void {
    if (this.#gathered.length === 0) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.tell('events', this.#gathered.splice(0));
  }

  tell<Name extends Notice>(name: Name, ...args: Parameters<ChildFunctions[Name]>): void {
    this.flush();
    this.#rpc.$callRaw({ method: name, args, event: true }).catch(() => {});
  }

  callBack: ChildFunctions['callBack'] = (callId, index, args) => {
    this.flush();
    return this.#rpc.callBack(callId, index, args);
  };

  chat: ChildFunctions['chat'] = (request) => {
    this.flush();
    return this.#rpc.chat(request);
  };

  /** Rejects the calls that wait for an answer. */
  close(): void {
    clearTimeout(this.#timer);
    this.#process?.off('message', this.#receive);
    this.#rpc.$close(new Error('The debugger process has ended.'));
  }

  #post(message: object): void {
    this.unwritten += 1;
    if (this.#process) this.#write(message);
    else this.#waiting.push(message);
  }

  #write(message: object): void {
    // A write fails only when the process has died, which its exit tells.
    this.#process?.send(message, () => {
      this.unwritten -= 1;
      if (this.unwritten === 0) this.#onChange();
    });
  }
}
