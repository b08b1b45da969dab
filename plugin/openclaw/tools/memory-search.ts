import { isRecord, type JsonObject } from '../../../src/model/json.ts';
import { type Message, type RequestedCall, resultMessage } from '../../../src/model/message.ts';
import { wasBlocked } from '../../../src/model/openclaw-results.ts';
import { loadMemorySearchSdk } from '../private-sdk.ts';
import type { RunLimits } from './executor.ts';

/** Hits in these are never counted as recalls. */
const WITHOUT_RECALLS: unknown[] = ['wiki', 'sessions'];

const numberOr = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/**
 * While dreaming is on, `memory_search` counts each hit as a recall, and what is often recalled goes into MEMORY.md.
 * A run cannot turn that off. So the host's policies and hooks judge a search that looks at no memory, and if they
 * let it through, the host's index is asked directly.
 */
export class MemorySearches {
  readonly #limits: RunLimits;
  readonly #asked = new Map<string, JsonObject>();

  constructor(limits: RunLimits) {
    this.#limits = limits;
  }

  /** The arguments with which the host may run the call, if they are not its own. */
  redirect(call: RequestedCall | undefined, params: JsonObject): JsonObject | undefined {
    if (!this.#isDreaming || WITHOUT_RECALLS.includes(params.corpus)) return undefined;
    if (!call) throw new Error("memory_search did not run: from a fork's script, it would feed the real MEMORY.md.");
    this.#asked.set(call.id, params);
    return { ...params, corpus: 'wiki' };
  }

  /** The result that the model is to get for a call to which the host gave this one. */
  async finish(call: RequestedCall, result: Message, signal: AbortSignal): Promise<Message> {
    const params = this.#asked.get(call.id);
    if (typeof params?.query !== 'string' || result.isError || wasBlocked(result)) return result;
    const { config, agentId } = this.#limits;
    const { manager, error } = await (await loadMemorySearchSdk()).getActiveMemorySearchManager({
      cfg: config,
      agentId,
    });
    if (!manager) return resultMessage(call, `Memory search is unavailable: ${error}`, true);
    const options = { maxResults: numberOr(params.maxResults), minScore: numberOr(params.minScore), signal };
    const hits = await manager.search(params.query, { ...options, sources: ['memory'] });
    const citations = config.memory?.citations ?? 'auto';
    const results = hits
      // The tool decides which sessions the sender may see, and this cannot.
      .filter(({ source }) => source === 'memory')
      .map((hit) => {
        const citation = `${hit.path}#L${hit.startLine}${hit.endLine === hit.startLine ? '' : `-L${hit.endLine}`}`;
        const cited = { snippet: `${hit.snippet.trimEnd()}\n\nSource: ${citation}`, citation };
        return { ...hit, corpus: hit.source, ...(citations !== 'off' && cited) };
      });
    const { provider, model } = manager.status();
    const details = { results, provider, model, citations };
    return resultMessage(call, { content: [{ type: 'text', text: JSON.stringify(details, null, 2) }], details });
  }

  get #isDreaming(): boolean {
    const { slots, entries } = this.#limits.config.plugins ?? {};
    const dreaming = entries?.[slots?.memory ?? 'memory-core']?.config?.dreaming;
    return !isRecord(dreaming) || dreaming.enabled !== false;
  }
}
