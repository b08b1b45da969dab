import { LRUCache } from 'lru-cache';
import { buildAgentRuntimePlan } from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { OpenClawConfig, ProviderPlugin } from 'openclaw/plugin-sdk/plugin-entry';
import type { ForkSubject } from '../../../src/host/contract.ts';
import { type ModelConfig, modelRefOf } from '../../../src/model/checkpoint.ts';
import { UserError } from '../../../src/model/errors.ts';
import { currentConfig, type Runtime } from '../host.ts';
import { loadCompletionSdk, type ModelTraits, type PreparedModel } from '../private-sdk.ts';
import { hostFactsOf } from '../session-facts.ts';
import { agentIdOf } from '../tools/run-limits.ts';

/** Short, because credentials expire. The host holds each prepared model until the plugin stops, so reuse matters. */
const REUSE_MS = 60_000;
const KEYLESS = { allowMissingApiKeyModes: ['aws-sdk'] };

export interface HostModel extends PreparedModel {
  cfg: OpenClawConfig;
  agentId: string;
  agentDir: string;
  /** The host's rules for an agent run with this model. */
  plan: ReturnType<typeof buildAgentRuntimePlan>;
  /** The plugin that owns the model's provider, if one does. */
  provider: ProviderPlugin | undefined;
}

/** The gateway's models, with its credentials. */
export class HostModels {
  readonly #runtime: Runtime;
  readonly #prepared = new LRUCache<string, HostModel>({ max: 50, ttl: REUSE_MS });
  readonly #utilityModels = new LRUCache<string, { cfg: OpenClawConfig; ref?: string }>({ max: 50, ttl: REUSE_MS });

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** The model that `ref` names, or else the agent's own. */
  async prepare(subject: ForkSubject, ref: string | undefined): Promise<HostModel> {
    const cfg = currentConfig(this.#runtime);
    const agentId = agentIdOf(cfg, subject);
    const modelRef = ref && onSourceAccount(subject, ref);
    const key = `${agentId} ${modelRef}`;
    const known = this.#prepared.get(key);
    if (known?.cfg === cfg) return known;

    const sdk = await loadCompletionSdk();
    const wanted = { cfg, agentId, modelRef, ...KEYLESS };
    const prepared = await sdk.prepareSimpleCompletionModelForAgent(wanted);
    if ('error' in prepared) {
      const message = `The model ${ref ?? `of agent "${agentId}"`} cannot be used: ${prepared.error}`;
      throw new UserError('UNKNOWN_MODEL', message, 'modelOverride.ref');
    }
    const { model, auth } = prepared;
    const agentDir = this.#runtime.agent.resolveAgentDir(cfg, agentId);
    const named = { provider: model.provider, modelId: model.id, model };
    const plan = buildAgentRuntimePlan({ config: cfg, agentId, agentDir, ...named });
    const provider = (plan.providerRuntimeHandle as { plugin?: ProviderPlugin } | undefined)?.plugin;
    const hostModel = { model, auth, cfg, agentId, agentDir, plan, provider };
    this.#prepared.set(key, hostModel);
    return hostModel;
  }

  /** The agent's `utilityModel`, or its provider's small model. With neither, the host names the agent's own. */
  async utilityModelOf(subject: ForkSubject): Promise<string | undefined> {
    const cfg = currentConfig(this.#runtime);
    const agentId = agentIdOf(cfg, subject);
    const known = this.#utilityModels.get(agentId);
    if (known?.cfg === cfg) return known.ref;
    const sdk = await loadCompletionSdk();
    const prepared = await sdk.prepareSimpleCompletionModelForAgent({
      cfg,
      agentId,
      useUtilityModel: true,
      ...KEYLESS,
    });
    const ref = 'error' in prepared ? undefined : `${prepared.model.provider}/${prepared.model.id}`;
    this.#utilityModels.set(agentId, { cfg, ref });
    return ref;
  }

  /** Tools can run without these, for a model that is gone. */
  async traitsOf(subject: ForkSubject, config: ModelConfig | undefined): Promise<ModelTraits | undefined> {
    const prepared = await this.prepare(subject, config && modelRefOf(config)).catch(() => undefined);
    if (!prepared) return undefined;
    const { provider, id, input, contextWindow, toolSearchMode } = prepared.model;
    const normalizeTools = prepared.plan.tools.normalize as ModelTraits['normalizeTools'];
    return { ref: `${provider}/${id}`, model: { input, contextWindow, toolSearchMode }, normalizeTools };
  }
}

/** An account that the user chose for the session may have other terms than the default one. */
function onSourceAccount({ facts }: ForkSubject, ref: string): string {
  const { model = '', authProfile } = hostFactsOf(facts).request ?? {};
  return authProfile && ref.split('/')[0] === model.split('/')[0] ? `${ref}@${authProfile}` : ref;
}
