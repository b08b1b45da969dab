import type { ForkSubject, ToolOutcome, ToolRequest } from '../../../src/host/contract.ts';
import { targetOf } from '../../../src/model/call-target.ts';
import type { JsonObject } from '../../../src/model/json.ts';
import { type Message, type RequestedCall, resultMessage } from '../../../src/model/message.ts';
import { backgroundIdOf } from '../../../src/model/openclaw-results.ts';
import { CATALOGUE_TOOLS } from '../../../src/model/openclaw-tools.ts';
import type { Runtime } from '../host.ts';
import type { ModelTraits } from '../private-sdk.ts';
import { Executor, type RunLimits } from './executor.ts';
import type { ForkSession } from './fork-session.ts';
import type { GateRules } from './gate.ts';
import { ISOLATED_TOOLS, Isolation } from './isolation/isolation.ts';
import { McpTools } from './mcp.ts';
import { MemorySearches } from './memory-search.ts';
import { runLimitsFor, usedCodeMode } from './run-limits.ts';
import { PendingApprovals } from './waiting.ts';

const UNANSWERED = 'OpenClaw ended the run before this call had a result.';

export interface CallBatch {
  runtime: Runtime;
  /** Holds only calls that were not refused. */
  request: ToolRequest;
  session: ForkSession;
  traits: ModelTraits | undefined;
  refusal: GateRules['refusal'];
}

/** Whether the call is no tool itself, but runs code that calls tools. */
export function isScript(subject: ForkSubject, { name }: RequestedCall): boolean {
  return name === 'tool_search_code' || (usedCodeMode(subject) && (name === 'exec' || name === 'wait'));
}

/** Runs the calls in one executor run. */
export async function runBatch(batch: CallBatch): Promise<ToolOutcome[]> {
  const { runtime, request, session, traits, refusal } = batch;
  const { calls, copy } = request;
  const signal = AbortSignal.any([request.signal, session.signal]);
  const approvals = new PendingApprovals((what) => notify(() => request.onWaiting?.(what)));
  const limits = batchLimits(batch);
  const isolation = copy && (await Isolation.open({ copy, limits, request, session, approvals, signal }));

  const finish = async (id: string, result: Message, quotesJson: boolean) =>
    isolation?.finish(id, result, quotesJson) ?? { result: session.aliases.restore(result, quotesJson) };
  const memory = new MemorySearches(limits);
  const nestedOutcomes: Promise<void>[] = [];

  const rules: GateRules = {
    refusal,
    confinesShell: isolation !== undefined,
    admit: (call) => request.admit(call),
    nestedFinished(id, { result, isError }) {
      const outcome = finish(id, resultMessage({ id, name: '' }, result, isError), false);
      const tell = (finished: ToolOutcome) => notify(() => request.nestedFinished(id, { ...finished, isError }));
      nestedOutcomes.push(
        outcome.then(tell, () => tell({ result: resultMessage({ id, name: '' }, UNANSWERED, true) })),
      );
    },
    async redirect(callId, toolName, params) {
      if (toolName === 'exec') session.usedShell = true;
      if (toolName === 'memory_search')
        return memory.redirect(
          calls.find(({ id }) => id === callId),
          params,
        );
      const redirected = await isolation?.redirect(callId, toolName, params);
      return toolName === 'process' ? withRealBackgroundId(params, session) : redirected;
    },
  };
  const executor = new Executor({ sessionId: session.id, traits, calls, rules });
  const stopFollowing = approvals.follow(executor.runId);
  await executor.run(runtime, isolation?.limits ?? limits, signal).finally(stopFollowing);

  const results = executor.queue.results();
  for (const [index, call] of calls.entries()) {
    const [real, recorded] = [backgroundIdOf(results[index]), request.recordedBackgroundIds?.[call.id]];
    if (call.name !== 'exec' || real === undefined || typeof recorded !== 'string') continue;
    session.backgroundIds.set(recorded, real);
    session.aliases.add(real, recorded);
  }
  await Promise.all(nestedOutcomes);
  return Promise.all(
    calls.map(async (call, index) => {
      const raw = await memory.finish(call, results[index] ?? resultMessage(call, UNANSWERED, true), signal);
      const outcome = await finish(call.id, raw, targetOf(call).via !== undefined);
      return {
        ...outcome,
        result: resultMessage(call, outcome.result),
        durationMs: executor.gate.durations.get(call.id),
      };
    }),
  );
}

/** The source's limits, narrowed so that the host builds no tool and starts no MCP server that the calls cannot reach. */
function batchLimits({ runtime, request: { subject, calls, copy }, session }: CallBatch): RunLimits {
  const catalogue = subject.toolNames;
  const named = calls.map((call) => targetOf(call).toolName);
  const hasScript = calls.some((call) => isScript(subject, call));
  const limits = { ...runLimitsFor(runtime, subject), cleanupBundleMcpOnRunEnd: false };
  // What a script will call is not known beforehand, so the gate alone decides.
  const toolExecutionAllow = hasScript ? undefined : named;

  const mcp = new McpTools(runtime, subject);
  const mcpTools = named.filter((name) => mcp.includes(name));
  const seesAll = hasScript || named.some((name) => CATALOGUE_TOOLS.includes(name));
  if (copy) return { ...limits, toolExecutionAllow, toolsAllow: seesAll ? catalogue : ISOLATED_TOOLS };
  if (!seesAll && mcpTools.length === 0) {
    return { ...limits, toolExecutionAllow, toolsAllow: subject.imported ? [...named, 'process'] : catalogue };
  }
  const needed = seesAll ? mcp.servers : mcpTools.flatMap((name) => mcp.serverOf(name) ?? []);
  for (const server of needed) session.mcpServers.add(server);
  session.mcpCleanUp = limits;
  return mcp.withOnly(session.mcpServers, { ...limits, toolExecutionAllow });
}

function withRealBackgroundId(params: JsonObject, session: ForkSession): JsonObject | undefined {
  const sessionId = session.backgroundIds.get(String(params.sessionId));
  return sessionId === undefined ? undefined : { ...params, sessionId };
}

/** The listener may be in a process that has gone. The fork's signal tells of that. */
function notify(tell: () => unknown): void {
  (async () => tell())().catch(() => {});
}
