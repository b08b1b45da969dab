import { LRUCache } from 'lru-cache';
import type { AgentRequest, AgentToday as Description, ForkSubject } from '../../../src/host/contract.ts';
import { describeOpenClawCall } from '../../../src/host/openclaw-calls.ts';
import { modelRefOf } from '../../../src/model/checkpoint.ts';
import { withMcpPrefix, withoutMcpPrefix } from '../../../src/model/claude-code.ts';
import { UserError } from '../../../src/model/errors.ts';
import { isRecord, type JsonObject, snapshot } from '../../../src/model/json.ts';
import { TOOL_SEARCH_WRAPPER } from '../../../src/model/openclaw-results.ts';
import { toolNameOf } from '../../../src/model/openclaw-tools.ts';
import type { Runtime } from '../host.ts';
import { EXECUTOR } from '../live.ts';
import type { ModelTraits } from '../private-sdk.ts';
import { Executor, type RunLimits, sessionKeyOf } from '../tools/executor.ts';
import { skillDirsIn } from '../tools/isolation/skills.ts';
import { McpTools } from '../tools/mcp.ts';
import { ranOnClaudeCode, runLimitsFor, usedCodeMode } from '../tools/run-limits.ts';
import type { HostModels } from './host-models.ts';
import { hasShortPrompt, inRecordedSession, withTodaysFiles } from './system-prompt.ts';

const CODE_MODE_CONTROLS = ['exec', 'wait'];

/** The host gives these to no executor run, though the source's session still has them. */
const DURABLE_SESSION_TOOLS = ['github_identity_status', 'github_publish'];
/** Only an MCP server can change its tools while the config stays the same. */
const REUSE_MS = 10 * 60_000;
const LOOK_LIMIT_MS = 5 * 60_000;
const MAX_MCP_DESCRIPTION_LENGTH = 4096;

/** What the source's agent would be given if it ran now, learned from runs that call no model and have no effect. */
export class AgentToday {
  readonly #runtime: Runtime;
  readonly #models: HostModels;
  /** For each config, by the limits and model traits of the run. All the trials of an experiment share one entry. */
  readonly #visibleTools = new WeakMap<object, LRUCache<string, Promise<unknown[]>>>();

  constructor(runtime: Runtime, models: HostModels) {
    this.#runtime = runtime;
    this.#models = models;
  }

  /** Never reused, since the prompt holds files that the user may just have edited. */
  async describe(request: AgentRequest): Promise<Description> {
    const { subject, recordedPrompt } = request;
    if (!ranOnClaudeCode(subject)) return this.#onBuiltIn(request);
    // Only the program could make the rest of its prompt, or answer about its own tools.
    const toolNames = subject.toolNames.map(withoutMcpPrefix);
    const today = await this.#onBuiltIn({ ...request, subject: { ...subject, toolNames }, calls: [] });
    const { systemPrompt, skillDirs } = today;
    const tools = today.tools.filter(isRecord).map(asOnClaudeCode);
    return {
      systemPrompt:
        recordedPrompt === undefined ? systemPrompt : withTodaysFiles(recordedPrompt, systemPrompt, subject.facts),
      tools,
      skillDirs,
    };
  }

  async #onBuiltIn({ subject, model, recordedPrompt, calls = [], signal }: AgentRequest): Promise<Description> {
    const mcp = new McpTools(this.#runtime, subject);
    const limits = mcp.withOnly(mcp.servers, runLimitsFor(this.#runtime, subject));
    if (!calls.every(({ name }) => describeOpenClawCall(name, {}, undefined).readsCatalogue)) {
      throw new Error("Only questions about tools are put to today's agent.");
    }
    const executor = new Executor({ traits: await this.#models.traitsOf(subject, model), calls });
    const promptMode = hasShortPrompt(subject.facts) ? 'minimal' : undefined;
    await executor.run(this.#runtime, { ...limits, promptMode }, signal);

    const { sessionKey, sessionId } = subject.facts;
    const { runId, input } = executor;
    if (input?.systemPrompt === undefined) {
      throw new UserError('UNAVAILABLE', "Today's system prompt cannot be read without hooks.allowConversationAccess.");
    }
    // The prompt names the run that it was made for.
    const ofExecutor = input.systemPrompt
      .replaceAll(`${EXECUTOR}/${runId}`, () => (model ? modelRefOf(model) : 'unknown'))
      .replaceAll(sessionKeyOf(limits.agentId, runId), (own) => sessionKey ?? own)
      .replaceAll(`sessionId=${runId}`, (own) => (sessionId ? `sessionId=${sessionId}` : own));
    const sourceHad = new Set(subject.toolNames);
    const tools = (input.tools ?? []).filter((tool) => subject.imported || sourceHad.has(toolNameOf(tool)));
    const systemPrompt = inRecordedSession(ofExecutor, recordedPrompt ?? '', subject.facts);
    return snapshot({ systemPrompt, tools, skillDirs: skillDirsIn(ofExecutor), results: executor.queue.results() });
  }

  /**
   * The hooks show the whole catalogue but for MCP tools, not the few tools that a request carries. Which those are
   * is taken from the host today, and their definitions from the recording where it has them.
   */
  async toolsToSend({ subject, model }: AgentRequest, recorded: unknown[]): Promise<unknown[]> {
    // Its record has the very tools of each request.
    if (ranOnClaudeCode(subject)) return recorded;
    const mcp = new McpTools(this.#runtime, subject);
    const limits = runLimitsFor(this.#runtime, subject);
    const traits = await this.#models.traitsOf(subject, model);
    const codeMode = usedCodeMode(subject);
    let visible = await this.#visible(mcp.withOnly(codeMode ? mcp.servers : [], limits), traits);
    if (!codeMode && !visible.some((tool) => toolNameOf(tool) === 'tool_call')) {
      // Only a request that carries every tool names the MCP tools, so only then are the servers started to ask.
      visible = await this.#visible(mcp.withOnly(mcp.servers, limits), traits);
      visible = [...visible, ...recorded.filter((tool) => isMissingOnlyHere(toolNameOf(tool), visible))];
    }
    const isSources = subject.model !== undefined && traits?.ref === modelRefOf(subject.model);
    const definitions = isSources ? recorded : (traits?.normalizeTools(recorded) ?? recorded);
    const byName = new Map(definitions.map((tool) => [toolNameOf(tool), tool]));
    return visible.flatMap((tool) => {
      const name = toolNameOf(tool);
      if (codeMode && CODE_MODE_CONTROLS.includes(name)) return [tool];
      if (byName.has(name)) return [byName.get(name)];
      return mcp.includes(name) && !mcp.reasonAgainst(name) ? [tool] : [];
    });
  }

  /** Tells which tools the built-in runtime keeps behind Tool Search, where a direct call does not find them. */
  async hiddenTools(subject: ForkSubject): Promise<(toolName: string) => boolean> {
    const limits = new McpTools(this.#runtime, subject).withOnly([], runLimitsFor(this.#runtime, subject));
    const visible = (await this.#visible(limits, await this.#models.traitsOf(subject, subject.model))).map(toolNameOf);
    return (toolName) => visible.includes(TOOL_SEARCH_WRAPPER) && !visible.includes(toolName);
  }

  #visible(limits: RunLimits, traits: ModelTraits | undefined): Promise<unknown[]> {
    const { config, ...rest } = limits;
    const known =
      this.#visibleTools.get(config) ?? new LRUCache<string, Promise<unknown[]>>({ max: 32, ttl: REUSE_MS });
    this.#visibleTools.set(config, known);
    const key = JSON.stringify([rest, traits]);
    const reused = known.get(key);
    if (reused) return reused;

    const executor = new Executor({ traits });
    // Other forks may come to wait for this run, so no one fork's signal ends it.
    const tools = executor
      .run(this.#runtime, limits, AbortSignal.timeout(LOOK_LIMIT_MS))
      .then(() => snapshot(executor.visibleTools ?? []));
    known.set(key, tools);
    tools.catch(() => known.delete(key));
    return tools;
  }
}

/** The program cuts a long description. */
function asOnClaudeCode({ name, description, parameters }: JsonObject): JsonObject {
  const text = String(description);
  const shown =
    text.length > MAX_MCP_DESCRIPTION_LENGTH ? `${text.slice(0, MAX_MCP_DESCRIPTION_LENGTH)}… [truncated]` : text;
  return { name: withMcpPrefix(String(name)), description: shown, parameters };
}

function isMissingOnlyHere(toolName: string, visible: unknown[]): boolean {
  return DURABLE_SESSION_TOOLS.includes(toolName) && !visible.some((tool) => toolNameOf(tool) === toolName);
}
