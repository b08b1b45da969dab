import type { ForkSubject, ToolOutcome, ToolPort, ToolRequest } from '../../../src/fork/ports.ts';
import { targetOf } from '../../../src/model/call-target.ts';
import { type RequestedCall, resultMessage } from '../../../src/model/message.ts';
import type { Runtime } from '../host.ts';
import type { HostModels } from '../model/host-models.ts';
import { loadLlmSdk } from '../private-sdk.ts';
import { Executor } from './executor.ts';
import { assertExecutable, refusalsFor } from './refusals.ts';
import { runLimitsFor, toolNameOf, usedCodeMode } from './run-limits.ts';

const NO_ISOLATION = 'this gateway cannot run tools in a private copy';
const UNANSWERED = 'OpenClaw ended the run before this call had a result.';

/**
 * Runs calls through OpenClaw's own tool pipeline. Three things stand between a model and a tool that the fork has
 * not cleared: such a call is never shown to the host, the host is told which tools may run, and the gate sees the rest.
 */
export function createToolPort(runtime: Runtime, models: HostModels): ToolPort {
  async function run(request: ToolRequest, refusal: (toolName: string) => string | undefined): Promise<ToolOutcome[]> {
    const { subject, calls, signal } = request;
    if (calls.length === 0) return [];
    const executor = new Executor(await models.traitsOf(subject, subject.model), calls, {
      refusal,
      admit: (call) => request.admit(call),
      nestedFinished: (toolCallId, outcome) => request.nestedFinished(toolCallId, outcome),
    });
    // What a script will call is not known beforehand, so the gate alone decides within the source's catalogue.
    const reachable = calls.some((call) => isScript(subject, call))
      ? subject.tools.map(toolNameOf)
      : calls.map((call) => targetOf(call).toolName);
    await executor.run(runtime, { ...runLimitsFor(runtime, subject), toolExecutionAllow: reachable }, signal);
    const results = executor.queue.results();
    return calls.map((call, index) => ({
      result: results[index] ? resultMessage(call, results[index]) : resultMessage(call, UNANSWERED, true),
      durationMs: executor.gate.durations.get(call.id),
    }));
  }

  return {
    async check(subject) {
      assertExecutable(runtime, subject);
      await loadLlmSdk();
    },

    async refusals(request) {
      const refusal = refusalsFor(runtime, request);
      return request.calls.map((call) =>
        isScript(request.subject, call) ? undefined : refusal(targetOf(call).toolName),
      );
    },

    async isolation() {
      return { files: NO_ISOLATION, shell: NO_ISOLATION };
    },

    async release() {},

    async execute(request) {
      const { subject, calls } = request;
      if (request.copy) throw new Error(NO_ISOLATION);
      assertExecutable(runtime, subject);
      const refusal = refusalsFor(runtime, request);
      const refused = calls.map((call) => (isScript(subject, call) ? undefined : refusal(targetOf(call).toolName)));
      const ran = await run({ ...request, calls: calls.filter((_, index) => !refused[index]) }, refusal);
      return calls.flatMap((call, index) => {
        const reason = refused[index];
        return reason ? { result: resultMessage(call, reason, true), refused: true } : ran.splice(0, 1);
      });
    },
  };
}

/** Whether the call is no tool itself, but runs code that calls tools. */
function isScript(subject: ForkSubject, { name }: RequestedCall): boolean {
  return name === 'tool_search_code' || (usedCodeMode(subject) && (name === 'exec' || name === 'wait'));
}
