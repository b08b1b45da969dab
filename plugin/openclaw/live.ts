import { VERSION } from '../../src/client/product.ts';
import type { Supervisor } from '../process/gateway/supervisor.ts';
import type { HookContext, HostEventName, HostEvents } from './capture/host-events.ts';
import type { CodexRelay } from './codex-relay.ts';
import type { HeldCalls } from './held-calls.ts';
import type { ModelTraits } from './private-sdk.ts';
import type { Gate } from './tools/gate.ts';

/** The provider of executor runs, and the start of their run ids. */
export const EXECUTOR = 'ocdt-executor';

/** An executor run, as the hooks and the provider see it. */
interface Executor {
  readonly gate: Gate;
  readonly traits: ModelTraits | undefined;
  sawInput(input: HostEvents['llm_input']): void;
  sawWritten(message: unknown): void;
  answer(context: { tools?: unknown[] }): unknown;
}

interface Observer {
  receive<Name extends HostEventName>(name: Name, event: HostEvents[Name], context: HookContext): void;
  records(runId: string): boolean;
  codexTurnStarts(runId: string, threadId: string): void;
  toolProgressed(data: Record<string, unknown>, context: HookContext): void;
}

/** What the running service shares with the hooks and the provider, which run on other copies of this module. */
interface Live {
  supervisor?: Supervisor;
  observer?: Observer;
  holds?: HeldCalls;
  relay?: CodexRelay;
  /** Executor runs under way, by session id and by run id, which is also their model's id. */
  executors: Map<string, Executor>;
}

/** An update needs no restart, and the new hooks must not call objects of the old version. */
const KEY: unique symbol = Symbol.for(`@ocdb/plugin/live/${VERSION}`);
const holder = globalThis as { [KEY]?: Live };
holder[KEY] ??= { executors: new Map() };

export const live: Live = holder[KEY];

export function isExecutorRun(runId: string): boolean {
  return runId.startsWith(`${EXECUTOR}-`);
}

/** An executor's session key ends in its session id. */
export function executorOfSession(sessionKey: string | undefined): Executor | undefined {
  return live.executors.get(sessionKey?.slice(sessionKey.lastIndexOf(':') + 1) ?? '');
}
