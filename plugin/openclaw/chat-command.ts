import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenClawPluginApi, PluginCommandContext } from 'openclaw/plugin-sdk/plugin-entry';
import { messageOf } from '../../src/model/errors.ts';
import type { Runtime } from './host.ts';
import { live } from './live.ts';

/** Starting a search waits for a judge. */
const ANSWER_LIMIT_MS = 90_000;
const NO_ANSWER = 'The debugger does not answer. `openclaw ocdt doctor` says why.';
const GROUP_ADDRESS = /(?:^|:)(?:group|channel|room|topic)(?::|$)|@g\.us\b/i;

/** One session can serve a group and a direct chat alike, so any sign of a group counts. */
function isInGroup(runtime: Runtime, { agentId, sessionKey = '', from = '' }: PluginCommandContext): boolean {
  const chatType = runtime.agent.session.getSessionEntry({ agentId, sessionKey })?.chatType;
  return (
    (chatType !== undefined && chatType !== 'direct') || GROUP_ADDRESS.test(sessionKey) || GROUP_ADDRESS.test(from)
  );
}

async function answer(api: OpenClawPluginApi, context: PluginCommandContext): Promise<string> {
  const { sessionKey, args = '' } = context;
  if (sessionKey === undefined) return 'This chat has no session to look at.';
  context.assertOwnerCurrent?.();
  const asking = live.process?.supervisor.chat({ sessionKey, args, inGroup: isInGroup(api.runtime, context) });
  if (!asking) return NO_ANSWER;
  const answered = asking.catch((error: unknown) => {
    api.logger.warn(`[ocdt] /ocdt failed: ${messageOf(error)}`);
    return NO_ANSWER;
  });
  return Promise.race([answered, sleep(ANSWER_LIMIT_MS, NO_ANSWER, { ref: false })]);
}

/** `/ocdt` in a chat. With this scope the host lets only the owner through, and calls no model. */
export function registerChatCommand(api: OpenClawPluginApi): void {
  api.registerCommand({
    name: 'ocdt',
    description: 'Show the last turn and its findings, or find out why it went wrong',
    acceptsArgs: true,
    requiredScopes: ['operator.admin'],
    handler: async (context) => ({ text: await answer(api, context) }),
  });
}
