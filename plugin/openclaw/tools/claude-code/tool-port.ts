/** The tool port for a run of Claude Code: its own tools are answered here, and OpenClaw's by OpenClaw. */

import { tmpdir } from 'node:os';
import { LRUCache } from 'lru-cache';
import { CLAUDE_CODE_TOOLS } from '../../../../src/host/claude-code-calls.ts';
import type { ForkSubject, RefusalRequest, ToolOutcome, ToolPort, ToolRequest } from '../../../../src/host/contract.ts';
import { CLAUDE_SHELL_TOOL, withoutMcpPrefix } from '../../../../src/model/claude-code.ts';
import { messageOf } from '../../../../src/model/errors.ts';
import { isRecord, type JsonObject } from '../../../../src/model/json.ts';
import { LimitError } from '../../../../src/model/limit.ts';
import { type Message, type RequestedCall, requestedCalls, resultMessage } from '../../../../src/model/message.ts';
import { isFailedResult, reachedResult, TOOL_SEARCH_WRAPPER } from '../../../../src/model/openclaw-results.ts';
import { CATALOGUE_TOOLS } from '../../../../src/model/openclaw-tools.ts';
import type { CopyLocation } from '../../../../src/model/workspace.ts';
import type { Runtime } from '../../host.ts';
import type { AgentToday } from '../../model/agent-today.ts';
import { listOwnTools } from '../../model/claude-code/program.ts';
import { sessionKeyOf } from '../executor.ts';
import { forkSessionId } from '../fork-session.ts';
import { execPolicyFor } from '../isolation/exec-policy.ts';
import { viewFor } from '../isolation/isolation.ts';
import { skillsIn } from '../isolation/skills.ts';
import { ACCESS_CHANGED, limitBehind, systemAccessChanged } from '../refusals.ts';
import { ranOnClaudeCode, runLimitsFor } from '../run-limits.ts';
import { PendingApprovals } from '../waiting.ts';
import { rejection } from './native-call.ts';
import { cleared } from './native-policy.ts';
import { messageFor, NativeTools, runsInCopy, type Skills } from './native-tools.ts';
import { searchTools } from './tool-search.ts';

const REUSE_MS = 60_000;
const TOOL_SEARCH = 'ToolSearch';
const NEEDS_SHELL = [CLAUDE_SHELL_TOOL, 'Glob', 'Grep'];

/** The program's own look-ups cannot be had without it, so OpenClaw's stand in. */
const WEB_TOOLS: Record<string, [toolName: string, argument: string]> = {
  WebFetch: ['web_fetch', 'url'],
  WebSearch: ['web_search', 'query'],
};

const isNative = ({ name }: RequestedCall): boolean => Object.hasOwn(CLAUDE_CODE_TOOLS, name) && !WEB_TOOLS[name];

function asOpenClaws(call: RequestedCall): RequestedCall {
  if (!Object.hasOwn(WEB_TOOLS, call.name)) return { ...call, name: withoutMcpPrefix(call.name) };
  const [name = '', key = ''] = WEB_TOOLS[call.name] ?? [];
  return { ...call, name, arguments: { [key]: isRecord(call.arguments) ? call.arguments[key] : undefined } };
}

/** The request for those of its calls that OpenClaw is to answer, by OpenClaw's names. */
function forOpenClaw<Request extends RefusalRequest>(request: Request): Request {
  const subject = { ...request.subject, toolNames: request.subject.toolNames.map(withoutMcpPrefix) };
  return { ...request, subject, calls: request.calls.filter((call) => !isNative(call)).map(asOpenClaws) };
}

/** Passes the calls of any other run on to `port` as they are. */
export function withClaudeCodeTools(port: ToolPort, runtime: Runtime, today: AgentToday): ToolPort {
  const knownSkills = new LRUCache<string, Skills>({ max: 16, ttl: REUSE_MS });
  const knownTools = new LRUCache<string, JsonObject[]>({ max: 1, ttl: REUSE_MS });

  async function refusalOf(
    { subject, isolated }: RefusalRequest,
    { name }: RequestedCall,
  ): Promise<string | undefined> {
    if (name === TOOL_SEARCH) return undefined;
    const refused = (reason: string | undefined) => reason && `The fork did not run ${name}: ${reason}.`;
    if (!runsInCopy(name)) return refused('only Claude Code itself could, and in a fork the program runs no tool');
    if (!isolated) return refused("Claude Code's own tools can only be isolated, reused or mocked");
    const { files, shell } = await port.isolation(subject);
    const obstacle = NEEDS_SHELL.includes(name) ? shell : files;
    if (obstacle) return refused(`it cannot be isolated, because ${obstacle}`);
    return systemAccessChanged(runtime, subject) ? refused(ACCESS_CHANGED) : undefined;
  }

  /** Asking costs a run of the host's, so it waits until a skill is in play. */
  async function skillsOf(subject: ForkSubject, conversation: Message[], signal: AbortSignal): Promise<Skills> {
    if (!conversation.flatMap(requestedCalls).some(({ name }) => name === 'Skill')) return new Map();
    const key = `${subject.facts.agentId} ${subject.facts.workspaceDir}`;
    const skills =
      knownSkills.get(key) ?? skillsIn((await today.describe({ subject, model: undefined, signal })).systemPrompt);
    if (!knownSkills.has(key)) knownSkills.set(key, skills);
    return skills;
  }

  async function runnerIn(copy: CopyLocation, request: ToolRequest, conversation: Message[]) {
    const { forkRunId, subject, signal } = request;
    const limits = runLimitsFor(runtime, subject);
    const [policy, skills] = await Promise.all([execPolicyFor(limits), skillsOf(subject, conversation, signal)]);
    const view = await viewFor(copy, policy, [...skills.values()]);
    const tools = new NativeTools({ view, root: limits.cwd ?? copy.workspaceDir, conversation, skills, signal });
    const { agentId } = limits;
    const approvals = new PendingApprovals((what) => request.onWaiting?.(what));
    const hearing = {
      policy,
      forkRunId,
      agentId,
      sessionKey: sessionKeyOf(agentId, forkSessionId(forkRunId)),
      approvals,
      signal,
    };
    return (call: RequestedCall): Promise<ToolOutcome> =>
      cleared(call, limits, { ...hearing, cwd: tools.cwd }).then(
        (allowed) => tools.run(allowed),
        (error: unknown) => {
          signal.throwIfAborted();
          return { result: resultMessage(call, messageOf(error), true) };
        },
      );
  }

  async function search(
    call: RequestedCall,
    { subject, signal }: ToolRequest,
    conversation: Message[],
  ): Promise<ToolOutcome> {
    const definitions = async (): Promise<JsonObject[]> => {
      const tools = knownTools.get('') ?? (await listOwnTools(tmpdir(), signal));
      knownTools.set('', tools);
      return tools;
    };
    try {
      const found = await searchTools(call.arguments, { conversation, offered: subject.toolNames, definitions });
      return { result: messageFor(call, found) };
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      return { result: resultMessage(call, error.message, true), limit: error.hit };
    }
  }

  async function answerNative(request: ToolRequest): Promise<ToolOutcome[]> {
    const { subject, copy, calls } = request;
    const whole = (await request.conversation?.()) ?? [];
    // Calls that were reused are run later for the files that they leave, and are then to start as they did.
    const answeredAt = whole.findIndex(({ toolCallId }) => calls.some(({ id }) => id === toolCallId));
    const conversation = answeredAt < 0 ? whole : whole.slice(0, answeredAt);
    let run: Awaited<ReturnType<typeof runnerIn>> | undefined;
    const outcomes: ToolOutcome[] = [];
    for (const call of calls) {
      const reason = await refusalOf({ ...request, isolated: copy !== undefined }, call);
      if (reason)
        outcomes.push({ result: resultMessage(call, reason, true), refused: true, limit: limitBehind(reason) });
      else if (!subject.toolNames.includes(call.name)) {
        outcomes.push({ result: messageFor(call, rejection(`Error: No such tool available: ${call.name}`)) });
      } else if (call.name === TOOL_SEARCH || !copy) outcomes.push(await search(call, request, conversation));
      else {
        run ??= await runnerIn(copy, request, conversation);
        outcomes.push(await run(call));
      }
    }
    return outcomes;
  }

  /** On Claude Code a model calls every tool directly, and sees its result with no wrapper. */
  async function answerByOpenClaw(request: ToolRequest): Promise<ToolOutcome[]> {
    const isHidden = await today.hiddenTools(request.subject);
    const calls = request.calls.map((call) =>
      isHidden(call.name)
        ? { ...call, name: TOOL_SEARCH_WRAPPER, arguments: { id: call.name, args: call.arguments } }
        : call,
    );
    const subject = { ...request.subject, toolNames: [...request.subject.toolNames, ...CATALOGUE_TOOLS] };
    return (await port.execute({ ...request, subject, calls })).map(({ result, ...outcome }) => {
      const reached = reachedResult(result);
      const unwrapped = isRecord(reached) && { ...result, content: reached.content, details: reached.details };
      return { ...outcome, result: unwrapped ? { ...unwrapped, isError: isFailedResult(result) } : result };
    });
  }

  return {
    ...port,

    async refusals(request) {
      if (!ranOnClaudeCode(request.subject)) return port.refusals(request);
      const others = await port.refusals(forOpenClaw(request));
      return Promise.all(request.calls.map((call) => (isNative(call) ? refusalOf(request, call) : others.shift())));
    },

    async execute(request) {
      if (!ranOnClaudeCode(request.subject)) return port.execute(request);
      await port.check(request.subject);
      const calls = request.calls.filter(isNative);
      const own = calls.length > 0 ? await answerNative({ ...request, calls }) : [];
      const others = calls.length < request.calls.length ? await answerByOpenClaw(forOpenClaw(request)) : [];
      return request.calls.flatMap((call) => {
        if (isNative(call)) return own.splice(0, 1);
        const [outcome] = others.splice(0, 1);
        if (!outcome?.refused || !Object.hasOwn(WEB_TOOLS, call.name)) return outcome ?? [];
        // The source had the program's own tool, whatever it lacked of OpenClaw's.
        const message = `${call.name} is looked up with OpenClaw's ${asOpenClaws(call).name}, which this fork cannot run.`;
        return { ...outcome, limit: { name: 'refused_tool', message } };
      });
    },
  };
}
