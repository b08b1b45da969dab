/** Which of a fork's model calls go through Claude Code, and with what OpenClaw would start the program. */

import { tmpdir } from 'node:os';
import { LRUCache } from 'lru-cache';
import { resolveEffectiveAgentRuntime } from 'openclaw/plugin-sdk/command-auth-native';
import type { ForkSubject, ModelRequest } from '../../../../src/host/contract.ts';
import { type ModelConfig, modelRefOf } from '../../../../src/model/checkpoint.ts';
import { CLAUDE_CODE } from '../../../../src/model/claude-code.ts';
import { UserError } from '../../../../src/model/errors.ts';
import type { Message } from '../../../../src/model/message.ts';
import { currentConfig, type Runtime } from '../../host.ts';
import { loadClaudeModelSdk } from '../../private-sdk.ts';
import { hostFactsOf } from '../../session-facts.ts';
import { agentIdOf, ranOnClaudeCode, sessionToday } from '../../tools/run-limits.ts';
import type { HostModels } from '../host-models.ts';
import { fallbackChain, withoutAlias } from '../privacy.ts';
import { callThroughProgram, type ModelCall } from './model-call.ts';
import { isSignedIn, type SavedLogin } from './program.ts';
import { withSkills } from './skill-list.ts';

/** The account by which OpenClaw means the program's own login. */
const OWN_LOGIN = 'anthropic:claude-cli';
const REUSE_MS = 60_000;
const SIGN_IN_CHECK_LIMIT_MS = 60_000;

/** OpenClaw's thinking levels, each with the program's effort and the budget for a model that takes a fixed one. */
const THINKING: Record<string, [effort: string, budget: number]> = {
  minimal: ['low', 1024],
  low: ['low', 2048],
  medium: ['medium', 8192],
  high: ['high', 16_384],
  xhigh: ['xhigh', 16_384],
  max: ['max', 32_768],
};

export const SHARED_ALLOWANCE =
  'The calls go through Claude Code, and draw on the subscription that your live agent needs. If they reach its usage ' +
  'limit, the experiment stops, and the agent too has to wait for the limit to reset.';

export class ClaudeModels {
  readonly #runtime: Runtime;
  readonly #models: HostModels;
  /** All the trials of an experiment share one check. A refusal is not kept, since the user may sign in at once. */
  readonly #logins = new LRUCache<string, Promise<SavedLogin | undefined>>({ max: 16, ttl: REUSE_MS });

  constructor(runtime: Runtime, models: HostModels) {
    this.#runtime = runtime;
    this.#models = models;
  }

  /** The model that `ref` names, or else the agent's own, if this subject's calls to it go through the program. */
  find(subject: ForkSubject, ref: string | undefined): (ModelConfig & { provider: string }) | undefined {
    const cfg = currentConfig(this.#runtime);
    const agentId = agentIdOf(cfg, subject);
    const named = ref === undefined ? fallbackChain(cfg, agentId)[0] : withoutAlias(cfg, ref);
    const [, provider, model] = /^(anthropic|claude-cli)\/([^@]+)$/.exec(named ?? '') ?? [];
    if (!provider || !model) return undefined;
    const own = !subject.imported && subject.model && modelRefOf(subject.model) === named ? subject.model : undefined;
    // A run that the built-in runtime made is forked there, wherever its model has moved since.
    const isRouted = () =>
      (!own || subject.rerunFrom === CLAUDE_CODE) &&
      resolveEffectiveAgentRuntime({ cfg, agentId, provider, modelId: model }) === CLAUDE_CODE;
    if (!ranOnClaudeCode(subject) && provider !== CLAUDE_CODE && !isRouted()) return undefined;
    const ofAgent = { cfg, agentId, provider, model };
    const thinkingLevel =
      (own && (own.thinkingLevel ?? subject.facts.thinkingLevel)) ??
      hostFactsOf(subject.facts).request?.thinkingLevel ??
      this.#runtime.agent.resolveThinkingDefault(ofAgent);
    return { provider, model, api: 'anthropic-messages', thinkingLevel };
  }

  async complete({ subject, model: config, ...request }: ModelRequest): Promise<Message> {
    const { provider, model } = config;
    const [login, thinking] = await Promise.all([this.loginFor(subject, config), thinkingOf(config)]);
    const { workspaceDir } = subject.facts;
    const messages = withSkills(request.messages, request.skills ?? []);
    const output = await callThroughProgram({ ...request, messages, model, thinking, workspaceDir, login });
    return { ...output, provider, model: output.model ?? model };
  }

  /** Undefined where the program is to use its own login. Throws a UserError if there is none to be had. */
  loginFor(subject: ForkSubject, { model }: ModelConfig): Promise<SavedLogin | undefined> {
    const binding = subject.imported
      ? undefined
      : sessionToday(this.#runtime, subject)?.cliSessionBindings?.[CLAUDE_CODE];
    const account =
      hostFactsOf(subject.facts).request?.authProfile ?? (binding && (binding.authProfileId ?? OWN_LOGIN));
    const key = `${subject.facts.agentId} ${account}`;
    const known = this.#logins.get(key);
    if (known) return known;
    const login = this.#findLogin(subject, model, account);
    this.#logins.set(key, login);
    login.catch(() => this.#logins.delete(key));
    return login;
  }

  /** As OpenClaw chooses: the session's account, else a subscription that is saved in OpenClaw, else the program's own. */
  async #findLogin(subject: ForkSubject, model: string, account: string | undefined): Promise<SavedLogin | undefined> {
    if (account !== OWN_LOGIN) {
      const ref = account ? `anthropic/${model}@${account}` : `anthropic/${model}`;
      const { auth } =
        (await this.#models
          .prepare({ ...subject, facts: { agentId: subject.facts.agentId } }, ref)
          .catch(() => undefined)) ?? {};
      const isSubscription = auth?.mode === 'token' || auth?.mode === 'oauth';
      const isWanted = account
        ? auth?.profileId === account
        : isSubscription && (auth.profileId ?? OWN_LOGIN) !== OWN_LOGIN;
      if (auth?.apiKey && isWanted) {
        const kind = isSubscription ? 'OAUTH_TOKEN' : 'API_KEY';
        return { variable: `CLAUDE_CODE_${kind}_FILE_DESCRIPTOR`, secret: auth.apiKey };
      }
      if (account) {
        refuse(
          `This session uses the account "${account}", which OpenClaw cannot give now. See: openclaw models status`,
        );
      }
    }
    if (await isSignedIn(tmpdir(), AbortSignal.timeout(SIGN_IN_CHECK_LIMIT_MS))) return undefined;
    return refuse("Claude Code is not signed in. As the gateway's user, run: claude auth login");
  }
}

function refuse(problem: string): never {
  throw new UserError('UNAVAILABLE', `No model was called. ${problem}`);
}

async function thinkingOf({ model, thinkingLevel = '' }: ModelConfig): Promise<ModelCall['thinking']> {
  const isAdaptive = (await loadClaudeModelSdk()).requiresClaudeMandatoryAdaptiveThinking({ id: model });
  if (thinkingLevel === 'off') return isAdaptive ? { effort: 'low' } : { variables: { MAX_THINKING_TOKENS: '0' } };
  const [effort, budget] = THINKING[thinkingLevel] ?? [];
  if (isAdaptive || budget === undefined) return { effort };
  return { effort, variables: { CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING: '1', MAX_THINKING_TOKENS: String(budget) } };
}
