import { describeOpenClawCall } from '../host/openclaw-calls.ts';
import type { CallTarget } from '../model/call-target.ts';
import type { ToolCallRecord } from '../model/checkpoint.ts';
import type { ForkConfig, MissAction, ToolPolicy } from '../model/fork-config.ts';
import { resultText } from '../model/message.ts';
import { type Describe, describerOf, type KnownCall, type LedgerRecord } from './decide/known-call.ts';
import { Ledger, type Match, type Nearest } from './decide/ledger.ts';
import { type Policies, ruleFor } from './policies.ts';

/** Undefined means that the tool really runs. */
export type Interception = { intercepted: true; result: unknown } | { intercepted: true; error: string } | undefined;

/** What becomes of a call, and why. */
export interface Decision {
  action: 'reuse' | 'mock' | 'deny' | 'execute' | 'isolate';
  policy: ToolPolicy;
  call: KnownCall;
  /** What the recording has for this call. Only `reuse` gives it to the model. */
  match?: Match;
  miss?: Nearest & { action: MissAction };
}

/** What a running fork knows beyond its config and its ledger. */
export interface ForkSetting {
  /** The calls from before the cut. */
  inherited?: readonly LedgerRecord[];
  workspaceDir?: string;
  describe: Describe;
  /** The hash of the fork's files, while they are known for sure. */
  files?(): string | undefined;
  /** Whether the call can run in a private copy. Any other call under `isolate` is reused. */
  canIsolate?(call: Pick<CallTarget, 'toolName' | 'args'>): boolean;
}

export interface ToolIntercept {
  registerFork(forkRunId: string, forkConfig: ForkConfig, historicToolLedger: readonly ToolCallRecord[]): void;
  /** @internal */
  registerFork(forkRunId: string, forkConfig: ForkConfig, ledger: readonly LedgerRecord[], setting: ForkSetting): void;
  deregisterFork(forkRunId: string): void;
  /** Call it once for each call: a recorded result is used up by the call that gets it. Runs that are no fork get undefined. */
  check(runId: string, toolCallId: string, toolName: string, args: unknown): Promise<Interception>;
  /** @internal What the fork's last `check` decided. */
  lastDecision(runId: string): Decision;
  /** @internal The fork's ledger, to be told what no `check` can know. */
  ledgerOf(runId: string): Ledger | undefined;
}

interface InterceptedFork {
  policies: Policies;
  setting: ForkSetting;
  ledger: Ledger;
  last?: Decision;
}

const failure = (error: string): Interception => ({ intercepted: true, error });

function decide(fork: InterceptedFork, toolCallId: string, toolName: string, args: unknown): [Decision, Interception] {
  const { policies, setting, ledger } = fork;
  const call = setting.describe(toolName, args);
  const { policy, mock, onMiss } = ruleFor(policies, toolName, args, setting.workspaceDir);
  if (policy === 'forbid_replay') {
    const error = `The tool "${toolName}" is forbidden in this replay (forbid_replay), and did not run.`;
    return [{ action: 'deny', policy, call }, failure(error)];
  }
  // Taken under every other policy too, so that a later equal call gets its own occurrence.
  const match = ledger.take(call, toolCallId, setting.files?.());
  const decided = (action: Decision['action']): Decision => ({ action, policy, call, match });
  if (mock?.isError) return [decided('mock'), failure(resultText(mock.result))];
  const runs = policy === 're_execute' || (policy === 'isolate' && setting.canIsolate?.({ toolName, args }));
  if (mock || runs || match) ledger.made(call, runs && match?.stale ? undefined : match?.record);
  if (mock) return [decided('mock'), { intercepted: true, result: mock.result }];
  if (runs) return [decided(policy === 'isolate' ? 'isolate' : 'execute'), undefined];
  if (match) return [decided('reuse'), { intercepted: true, result: match.result }];

  // What was meant for the private copy never falls back to the real workspace.
  const staysOut = policy === 'isolate' && (call.kind === 'file' || call.kind === 'shell');
  const miss = { ...ledger.nearestTo(call), action: staysOut && onMiss === 'execute' ? 'error' : onMiss } as const;
  if (miss.action === 'execute') {
    ledger.made(call);
    return [{ ...decided('execute'), miss }, undefined];
  }
  const error = `No recorded result matches this call to "${toolName}", so it did not run: ${miss.difference}.`;
  return [{ ...decided('deny'), miss }, failure(error)];
}

/** Decides, for each tool call of a fork, whether it is reused, mocked, forbidden or really run. */
export function createToolIntercept(): ToolIntercept {
  const forks = new Map<string, InterceptedFork>();
  return {
    registerFork(
      forkRunId: string,
      config: ForkConfig,
      records: readonly LedgerRecord[] = [],
      setting: ForkSetting = { describe: describerOf(describeOpenClawCall) },
    ) {
      forks.set(forkRunId, {
        // The service gives every fork a `*`, so only a program's own `check` meets this fallback.
        policies: { ...config, fallback: 're_execute' },
        setting,
        ledger: new Ledger(records, setting.inherited ?? [], setting.describe),
      });
    },
    deregisterFork(forkRunId) {
      forks.delete(forkRunId);
    },
    async check(runId, toolCallId, toolName, args) {
      const fork = forks.get(runId);
      if (!fork) return undefined;
      const [decision, interception] = decide(fork, toolCallId, toolName, args);
      fork.last = decision;
      return interception;
    },
    lastDecision(runId) {
      const decision = forks.get(runId)?.last;
      if (!decision) throw new Error(`No call of the fork ${runId} has been checked.`);
      return decision;
    },
    ledgerOf: (runId) => forks.get(runId)?.ledger,
  };
}
