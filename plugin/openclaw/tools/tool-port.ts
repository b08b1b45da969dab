import type { RefusalRequest, ToolOutcome, ToolPort, ToolRequest } from '../../../src/host/contract.ts';
import { targetOf } from '../../../src/model/call-target.ts';
import { resultMessage } from '../../../src/model/message.ts';
import { currentConfig, type Runtime } from '../host.ts';
import type { HostModels } from '../model/host-models.ts';
import { loadLlmSdk } from '../private-sdk.ts';
import { isScript, runBatch } from './call-batch.ts';
import { ForkSession } from './fork-session.ts';
import { isolationObstacles } from './isolation/obstacles.ts';
import { assertExecutable, limitBehind, refusalsFor } from './refusals.ts';
import { agentIdOf, runLimitsFor } from './run-limits.ts';

/**
 * Runs calls through OpenClaw's own tool pipeline. Three things stand between a model and a tool that the fork has
 * not cleared: such a call is never shown to the host, the host is told which tools may run, and the gate sees the rest.
 */
export function createToolPort(runtime: Runtime, models: HostModels): ToolPort {
  const sessions = new Map<string, ForkSession>();

  function sessionOf({ forkRunId, subject }: ToolRequest): ForkSession {
    const session = sessions.get(forkRunId) ?? new ForkSession(forkRunId, agentIdOf(currentConfig(runtime), subject));
    sessions.set(forkRunId, session);
    return session;
  }

  /** The one judgement behind both a plan's refusals and a run's. */
  async function judge(request: RefusalRequest) {
    const { subject, calls, isolated } = request;
    const obstacles = isolated ? await isolationObstacles(runtime, subject) : undefined;
    const refusal = refusalsFor(runtime, request, obstacles);
    const reasons = calls.map((call) => {
      // A script is judged by the calls that it makes, but it too needs a run in the copy.
      if (isScript(subject, call) && !obstacles?.files) return undefined;
      return refusal(targetOf(call).toolName);
    });
    return { refusal, reasons };
  }

  async function release(forkRunId: string): Promise<void> {
    const session = sessions.get(forkRunId);
    sessions.delete(forkRunId);
    await session?.end(runtime);
  }

  return {
    async check(subject) {
      assertExecutable(runtime, subject);
      await loadLlmSdk();
    },

    refusals: async (request) => (await judge(request)).reasons,

    isolation: (subject) => isolationObstacles(runtime, subject),

    async workspaceOf(agentId) {
      return runLimitsFor(runtime, { facts: { agentId }, imported: true, toolNames: [] }).workspaceDir;
    },

    async execute(request) {
      const { subject, calls } = request;
      request.signal.throwIfAborted();
      assertExecutable(runtime, subject);
      const session = sessionOf(request);
      const { refusal, reasons } = await judge({ ...request, isolated: request.copy !== undefined });
      const cleared = calls.filter((_, index) => !reasons[index]);
      let ran: ToolOutcome[] = [];
      if (cleared.length > 0) {
        const traits = await models.traitsOf(subject, subject.model);
        ran = await runBatch({ runtime, request: { ...request, calls: cleared }, session, traits, refusal });
      }
      return calls.flatMap((call, index) => {
        const reason = reasons[index];
        return reason
          ? { result: resultMessage(call, reason, true), refused: true, limit: limitBehind(reason) }
          : ran.splice(0, 1);
      });
    },

    release,

    async close() {
      await Promise.allSettled([...sessions.keys()].map(release));
    },
  };
}
