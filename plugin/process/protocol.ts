// What the gateway and the debugger process say to each other. docs/contributing/processes.md describes it.
import type { ChatRequest } from '../../src/app/chat/request.ts';
import type { ProcessStatus } from '../../src/app/status.ts';
import type { Logger } from '../../src/util/logger.ts';
import type { PackedEvent } from './event-packing.ts';
import type { Outcome, RemoteCall } from './remote-calls.ts';

/** What the process needs to know of its gateway. It comes again with each reload. */
export interface Setup {
  /** As in the gateway's config. The process checks them. */
  options: unknown;
  stateDir: string;
  configFile: string;
  hostVersion: string;
  conversationAccess: boolean;
}

/** What the gateway knows to have been lost since it started. */
export type Losses = Omit<ProcessStatus, 'pid'>;

/** The name of an event that the gateway could not pass on. It has the `message` of the fault in its place. */
export const FAULT = 'fault';

export interface EventMessage {
  name: string;
  event: PackedEvent;
  context: { runId?: string };
  /** Asks for a `progress` as soon as this event has been handled, and the scan of its run's workspace is over. */
  confirm?: boolean;
}

export interface Progress {
  /** How many events this process has handled. */
  handled: number;
  openRuns: number;
  /** The host's ids of the runs whose workspace is being scanned. */
  scanning: string[];
}

/** The first five have no answer, and take effect in the order in which they were sent. */
export interface ChildFunctions {
  start(setup: Setup): void;
  events(messages: EventMessage[]): void;
  /** `runIds` are the runs that have had events dropped since the last such message. */
  lost(losses: Losses, runIds: string[]): void;
  /** Ends the forks and frees the port. Open runs are still recorded, since `start` may follow. */
  stop(): void;
  /** Writes everything and exits, as it does when the gateway dies. */
  end(): void;
  /** The reply to `/ocdt` in a chat. */
  chat(request: ChatRequest): Promise<string>;
  /** Calls a function that was among the arguments of a `callPort`. */
  callBack(callId: number, index: number, args: unknown[]): Promise<Outcome>;
}

/** Only `callPort` has an answer. */
export interface GatewayFunctions {
  progress(progress: Progress): void;
  log(level: keyof Logger, message: string): void;
  /** What keeps the service from working, or nothing once it works. */
  health(problem: string | undefined): void;
  callPort(port: string, method: string, call: RemoteCall): Promise<Outcome>;
  /** Aborts a signal that was among the arguments of a `callPort`. */
  abort(callId: number, index: number): void;
}

/** The process reports its progress at least this often, which tells the gateway that it does not hang. */
export const HEARTBEAT_MS = 5000;

/** How long the process has to write what it holds, once it is told to end or its gateway is gone. */
export const EXIT_LIMIT_MS = 15_000;
