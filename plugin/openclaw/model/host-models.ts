import { LRUCache } from 'lru-cache';
import type { OpenClawConfig } from 'openclaw/plugin-sdk/plugin-entry';
import type { ForkSubject } from '../../../src/host/contract.ts';
import { type ModelConfig, modelRefOf } from '../../../src/model/checkpoint.ts';
import { UserError } from '../../../src/model/errors.ts';
import { currentConfig, type Runtime } from '../host.ts';
import { loadCompletionSdk, type ModelTraits, type PreparedModel } from '../private-sdk.ts';
import { agentIdOf } from '../tools/run-limits.ts';

/** Short, because credentials expire. The host holds each prepared model until the plugin stops, so reuse matters. */
const REUSE_MS = 60_000;

export interface HostModel extends PreparedModel {
  cfg: OpenClawConfig;
  agentId: string;
}

/** The gateway's models, with its credentials. */
export class HostModels {
  readonly #runtime: Runtime;
  readonly #prepared = new LRUCache<string, HostModel>({ max: 50, ttl: REUSE_MS });

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** The model that `ref` names, or else the agent's own. */
  async prepare(subject: ForkSubject, ref: string | undefined): Promise<HostModel> {
    const cfg = currentConfig(this.#runtime);
    const agentId = agentIdOf(cfg, subject);
    const key = `${agentId} ${ref}`;
    const known = this.#prepared.get(key);
    if (known?.cfg === cfg) return known;

    const sdk = await loadCompletionSdk();
    const wanted = { cfg, agentId, modelRef: ref, allowMissingApiKeyModes: ['aws-sdk'] };
    const prepared = await sdk.prepareSimpleCompletionModelForAgent(wanted);
    if ('error' in prepared) {
      const message = `The model ${ref ?? `of agent "${agentId}"`} cannot be used: ${prepared.error}`;
      throw new UserError('UNKNOWN_MODEL', message, 'modelOverride.ref');
    }
    const model = { model: prepared.model, auth: prepared.auth, cfg, agentId };
    this.#prepared.set(key, model);
    return model;
  }

  /** What the host shapes tools and results by. Tools can run without it, for a model that is gone. */
  async traitsOf(subject: ForkSubject, config: ModelConfig | undefined): Promise<ModelTraits | undefined> {
    const prepared = await this.prepare(subject, config && modelRefOf(config)).catch(() => undefined);
    return prepared && { input: prepared.model.input, contextWindow: prepared.model.contextWindow };
  }
}
