import { attachModelProviderRequestTransport } from 'openclaw/plugin-sdk/agent-harness-runtime';
import { UserError } from '../../../src/model/errors.ts';
import { loadCompletionSdk, loadLlmSdk, type StreamFn } from '../private-sdk.ts';
import type { HostModel } from './host-models.ts';

/** For these, a lone completion has a client of its own, which builds other requests than the agent loop's does. */
const TWO_CLIENT_APIS = ['openai-completions', 'openai-responses', 'azure-openai-responses', 'anthropic-messages'];
const STAND_IN = 'ocdt-transport';

/** What sends this model's requests in a real turn. */
export function transportOf(prepared: HostModel): Promise<StreamFn> {
  const { cfg, model, provider } = prepared;
  const hasOwnClient =
    model.provider === 'anthropic-vertex' ||
    provider?.createStreamFn?.({ config: cfg, provider: model.provider, modelId: model.id, model });
  return !hasOwnClient && TWO_CLIENT_APIS.includes(model.api) ? agentTransport(prepared) : loneCompletion(prepared);
}

/**
 * The SDK does not export the agent loop's client. But it registers that client for any model with TLS settings, so a
 * stand-in with empty ones is completed once, and stopped before anything is sent.
 */
async function agentTransport({ model: real, cfg }: HostModel): Promise<StreamFn> {
  const [llm, sdk] = await Promise.all([loadLlmSdk(), loadCompletionSdk()]);
  const id = `${STAND_IN}-${real.api}`;
  const registered = () => llm.getApiProviders().find(({ api }) => api.includes(id));
  if (!registered()) {
    const { api, input, cost, contextWindow, maxTokens } = real;
    const names = { id, name: id, provider: STAND_IN, baseUrl: `http://${STAND_IN}.invalid` };
    const standIn = { ...names, api, input, cost, contextWindow, maxTokens, reasoning: false };
    const stop = (): never => {
      throw new Error('Nothing is sent for a stand-in.');
    };
    const model = attachModelProviderRequestTransport(standIn, { tls: {} });
    const request = { model, cfg, auth: {}, context: { messages: [] }, options: { onPayload: stop } };
    await sdk.completeWithPreparedSimpleCompletionModel(request).catch(() => {});
  }
  const client = registered();
  if (!client) throw new UserError('UNAVAILABLE', `This OpenClaw does not lend its client for ${real.api}.`);
  return (model, context, options) => client.streamSimple({ ...model, api: client.api }, context, options);
}

/** It uses the provider plugin's own client, as the agent loop does, and lets it have the credentials. */
async function loneCompletion({ model, auth, cfg }: HostModel): Promise<StreamFn> {
  const [llm, sdk] = await Promise.all([loadLlmSdk(), loadCompletionSdk()]);
  return async (_, context, options) => {
    const message = await sdk.completeWithPreparedSimpleCompletionModel({ model, auth, cfg, context, options });
    const { stopReason: reason } = message;
    const stream = llm.createAssistantMessageEventStream();
    const hasFailed = reason === 'error' || reason === 'aborted';
    stream.push(hasFailed ? { type: 'error', reason, error: message } : { type: 'done', reason, message });
    return stream;
  };
}
