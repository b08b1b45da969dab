import { AsyncLocalStorage } from 'node:async_hooks';
import { LRUCache } from 'lru-cache';
import type { getPluginRuntimeGatewayRequestScope } from 'openclaw/plugin-sdk/plugin-runtime';
import { PLUGIN_ID } from '../../src/client/product.ts';

const REMEMBERED_RUNS = 1000;
/** A matcher cannot be empty, so this one names a tool that does not exist. */
const NO_TOOL = ['ocdt_no_tool'];

type Registry = NonNullable<NonNullable<ReturnType<typeof getPluginRuntimeGatewayRequestScope>>['pluginRegistry']>;

/**
 * Spares a turn on Codex the two processes that it would start for each tool call, to ask this plugin's hooks.
 *
 * When an attempt starts, OpenClaw has Codex relay the tools that any hook's matcher names, and the SDK cannot keep a
 * hook to some runs. So our own matchers name no tool, but only in that attempt's async context and only until its thread
 * is ready. No tool runs there. If OpenClaw changes so that this fails, the relay is back and nothing else differs.
 */
export class CodexRelay {
  readonly #runId = new AsyncLocalStorage<string>();
  readonly #starting = new Set<string | undefined>();
  /** Each run has its hooks from one of several registries. */
  readonly #registries = new LRUCache<string, WeakRef<Registry>>({ max: REMEMBERED_RUNS });
  readonly #adapted = new WeakSet<object>();
  readonly #registryInScope: () => Registry | undefined;

  constructor(registryInScope: () => Registry | undefined) {
    this.#registryInScope = registryInScope;
  }

  /** Call this from one of the run's hooks. */
  noteRegistry(runId: string): void {
    const registry = this.#registryInScope();
    if (registry) this.#registries.set(runId, new WeakRef(registry));
  }

  /** Call this from the attempt's `startup` event, which is dispatched within the attempt. */
  skip(runId: string): void {
    const registry = this.#registries.get(runId)?.deref() ?? this.#registryInScope();
    for (const hook of registry?.typedHooks ?? []) {
      if (!hook.hookName.endsWith('_tool_call') || !this.#needsAdapting(hook)) continue;
      this.#adapted.add(Object.defineProperty(hook, 'matcher', this.#matcher(hook.matcher)));
    }
    for (const entry of registry?.trustedToolPolicies ?? []) {
      if (!this.#needsAdapting(entry)) continue;
      this.#adapted.add(entry);
      entry.policy = Object.create(entry.policy, { matcher: this.#matcher(entry.policy.matcher) });
    }
    this.#starting.add(runId);
    this.#runId.enterWith(runId);
  }

  /** The attempt has its thread, or has failed. */
  started(runId: string): void {
    this.#starting.delete(runId);
  }

  #needsAdapting(entry: { pluginId: string }): boolean {
    return entry.pluginId === PLUGIN_ID && !this.#adapted.has(entry);
  }

  /** Not enumerable, so that a copy of the entry matches every tool, and never none. */
  #matcher(tools: readonly string[] | undefined): PropertyDescriptor {
    const get = () => (this.#starting.has(this.#runId.getStore()) ? NO_TOOL : tools);
    return { get, enumerable: false, configurable: true };
  }
}
