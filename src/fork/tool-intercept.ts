import { describeChanges, jsonChanges } from '../diff/json-changes.ts';
import type { ToolCallRecord } from '../model/checkpoint.ts';
import type { ForkConfig, MissAction, ToolPolicy } from '../model/fork-config.ts';
import { canonicalJson } from '../model/json.ts';
import { resultText } from '../model/message.ts';
import { type Policies, ruleFor } from './policies.ts';

/** Undefined means that the tool really runs. */
export type Interception = { intercepted: true; result: unknown } | { intercepted: true; error: string } | undefined;

/** Why a call got its answer. */
export interface Grounds {
  policy: ToolPolicy;
  record?: ToolCallRecord;
  miss?: { action: MissAction; nearest?: ToolCallRecord; difference: string };
}

export interface ToolIntercept {
  registerFork(forkRunId: string, forkConfig: ForkConfig, historicToolLedger: readonly ToolCallRecord[]): void;
  deregisterFork(forkRunId: string): void;
  /** Call it once for each call: a recorded result is used up by the call that gets it. Runs that are no fork get undefined. */
  check(runId: string, toolCallId: string, toolName: string, args: unknown): Promise<Interception>;
  /** @internal The grounds of the last `check` of this call. */
  groundsOf(runId: string, toolCallId: string): Grounds | undefined;
}

interface ForkState {
  policies: Policies;
  ledger: readonly ToolCallRecord[];
  /** By tool and canonical arguments, in order. */
  unused: Map<string, ToolCallRecord[]>;
  grounds: Map<string, Grounds>;
}

const NEAREST_CANDIDATES = 50;

const keyOf = (toolName: string, args: unknown): string => canonicalJson([toolName, args ?? {}]);

function takeRecord(fork: ForkState, toolCallId: string, toolName: string, args: unknown): ToolCallRecord | undefined {
  const records = fork.unused.get(keyOf(toolName, args)) ?? [];
  // The ledger is in finishing order, so of two equal parallel calls each must get its own.
  const sameCall = records.findIndex((record) => record.toolCallId === toolCallId);
  return records.splice(Math.max(sameCall, 0), 1)[0];
}

function missOf(fork: ForkState, toolName: string, args: unknown): NonNullable<Grounds['miss']> {
  const action = fork.policies.onMiss ?? 'error';
  const key = keyOf(toolName, args);
  const sameTool = fork.ledger.filter((record) => record.toolName === toolName);
  if (fork.unused.has(key)) {
    const nearest = sameTool.findLast((record) => keyOf(toolName, record.args) === key);
    return { action, nearest, difference: 'the recorded calls with these arguments have all been used' };
  }
  const [best] = sameTool
    .slice(0, NEAREST_CANDIDATES)
    .map((record) => ({
      record,
      changes: jsonChanges(record.args ?? {}, args ?? {}),
      shared: sharedStart(keyOf(toolName, record.args), key),
    }))
    .sort((a, b) => a.changes.length - b.changes.length || b.shared - a.shared);
  if (!best) return { action, difference: 'the recording has no finished call to this tool after the cut' };
  return { action, nearest: best.record, difference: describeChanges(best.changes) };
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length += 1;
  return length;
}

function decide(fork: ForkState, toolCallId: string, toolName: string, args: unknown): [Interception, Grounds] {
  const { policy, mock } = ruleFor(fork.policies, toolName, args);
  if (policy === 'forbid_replay') {
    return [
      {
        intercepted: true,
        error: `The tool "${toolName}" is forbidden in this replay (forbid_replay), and did not run.`,
      },
      { policy },
    ];
  }
  // Taken under every other policy too, so that a later equal call gets its own occurrence.
  const record = takeRecord(fork, toolCallId, toolName, args);
  if (policy === 're_execute') return [undefined, { policy }];
  if (mock) {
    return [
      mock.isError ? { intercepted: true, error: resultText(mock.result) } : { intercepted: true, result: mock.result },
      { policy },
    ];
  }
  if (record)
    return [
      { intercepted: true, result: record.result },
      { policy, record },
    ];
  const miss = missOf(fork, toolName, args);
  const error = `No recorded result matches this call to "${toolName}", so it did not run: ${miss.difference}.`;
  return [miss.action === 'execute' ? undefined : { intercepted: true, error }, { policy, miss }];
}

/** Decides, for each tool call of a fork, whether it is reused, mocked, forbidden or really run. */
export function createToolIntercept(): ToolIntercept {
  const forks = new Map<string, ForkState>();
  return {
    registerFork(forkRunId, policies, ledger = []) {
      const unused = Map.groupBy(ledger, (record) => keyOf(record.toolName, record.args));
      forks.set(forkRunId, { policies, ledger, unused, grounds: new Map() });
    },
    deregisterFork(forkRunId) {
      forks.delete(forkRunId);
    },
    async check(runId, toolCallId, toolName, args) {
      const fork = forks.get(runId);
      if (!fork) return undefined;
      const [interception, grounds] = decide(fork, toolCallId, toolName, args);
      fork.grounds.set(toolCallId, grounds);
      return interception;
    },
    groundsOf: (runId, toolCallId) => forks.get(runId)?.grounds.get(toolCallId),
  };
}
