import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenClawPluginApi, PluginCommandContext } from 'openclaw/plugin-sdk/plugin-entry';
import type { ChatRequest } from '../../src/app/chat/request.ts';
import { messageOf } from '../../src/model/errors.ts';
import { currentConfig, outsidePluginScope, type Runtime } from './host.ts';
import { live } from './live.ts';
import { loadTranscriptSdk } from './private-sdk.ts';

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

/** The address never leaves the gateway, so the debugger's process cannot send to any other. */
async function tellOfEnd(api: OpenClawPluginApi, context: PluginCommandContext, request: ChatRequest): Promise<void> {
  try {
    const notice = await live.supervisor?.chat({ ...request, awaitsEnd: true });
    if (notice) await tellSender(api.runtime, context, notice);
  } catch (error) {
    api.logger.warn(`[ocdt] The owner could not be told that a search has ended: ${messageOf(error)}`);
  }
}

async function answer(api: OpenClawPluginApi, context: PluginCommandContext): Promise<string> {
  const { sessionKey, args = '' } = context;
  if (sessionKey === undefined) return 'This chat has no session to look at.';
  context.assertOwnerCurrent?.();
  const request = { id: randomUUID(), sessionKey, args, inGroup: isInGroup(api.runtime, context) };
  const asking = live.supervisor?.chat(request);
  if (!asking) return NO_ANSWER;
  outsidePluginScope(() =>
    asking.then(
      () => tellOfEnd(api, context, request),
      () => {},
    ),
  );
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
    description: 'Show the last turn and its findings, find out why it went wrong, or fix it',
    acceptsArgs: true,
    requiredScopes: ['operator.admin'],
    handler: async (context) => ({ text: await answer(api, context) }),
  });
}

/** OpenClaw's own chat, which has no channel to send on and shows the session's transcript. */
const WEB_CHAT = 'webchat';

/** Tells the sender of a command something later, in the direct chat that it came from. It calls no model. */
async function tellSender(runtime: Runtime, command: PluginCommandContext, text: string): Promise<void> {
  const { channel, from, accountId, messageThreadId, agentId, sessionKey, sessionId } = command;
  const config = currentConfig(runtime);
  if (channel === WEB_CHAT) {
    const { appendAssistantMirrorMessageByIdentity: append } = await loadTranscriptSdk();
    const result = await append({ config, agentId, sessionKey, sessionId, text });
    if (!result.ok) throw new Error(result.reason);
    return;
  }
  // A session's own route may by now lead to someone else, since direct chats can share one.
  if (from === undefined) throw new Error(`${channel} names no sender`);
  const { sendDurableMessageBatch } = await import('openclaw/plugin-sdk/channel-outbound');
  const message = { cfg: config, channel, to: from, accountId, threadId: messageThreadId, payloads: [{ text }] };
  const sent = await sendDurableMessageBatch(message);
  if (sent.status === 'failed') throw sent.error;
}
