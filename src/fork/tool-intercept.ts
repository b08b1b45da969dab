import { describeOpenClawCall } from '../host/openclaw-calls.ts';
import type { ToolCallRecord } from '../model/checkpoint.ts';
import type { ForkConfig } from '../model/fork-config.ts';
import { resultText } from '../model/message.ts';
import { runs } from './answers/answer.ts';
import { answerCall } from './answers/answerers.ts';
import { describerOf } from './decide/known-call.ts';
import { Ledger } from './decide/ledger.ts';
import { type Policies, ruleFor } from './policies.ts';

/** Undefined means that the tool really runs. */
export type Interception = { intercepted: true; result: unknown } | { intercepted: true; error: string } | undefined;

export interface ToolIntercept {
  registerFork(forkRunId: string, forkConfig: ForkConfig, historicToolLedger: readonly ToolCallRecord[]): void;
  deregisterFork(forkRunId: string): void;
  /** Call it once for each call: a recorded result is used up by the call that gets it. Runs that are no fork get undefined. */
  check(runId: string, toolCallId: string, toolName: string, args: unknown): Promise<Interception>;
}

/** Gives the answers of a fork to a program that runs the fork's loop itself. */
export function createToolIntercept(): ToolIntercept {
  const forks = new Map<string, { policies: Policies; ledger: Ledger }>();
  const describe = describerOf(describeOpenClawCall);
  return {
    registerFork(forkRunId, config, records = []) {
      forks.set(forkRunId, {
        policies: { ...config, fallback: 're_execute' },
        ledger: new Ledger(records, [], describe),
      });
    },
    deregisterFork(forkRunId) {
      forks.delete(forkRunId);
    },
    async check(runId, toolCallId, toolName, args) {
      const fork = forks.get(runId);
      if (!fork) return undefined;
      const rule = ruleFor(fork.policies, toolName, args);
      const answer = await answerCall({ call: describe(toolName, args), toolCallId, rule, ledger: fork.ledger });
      if (runs(answer)) return undefined;
      return answer.isError
        ? { intercepted: true, error: resultText(answer.result) }
        : { intercepted: true, result: answer.result };
    },
  };
}
