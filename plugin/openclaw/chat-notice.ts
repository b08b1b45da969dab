import type { PluginCommandContext } from 'openclaw/plugin-sdk/plugin-entry';
import { currentConfig, type Runtime } from './host.ts';
import { loadTranscriptSdk } from './private-sdk.ts';

/** OpenClaw's own chat, which has no channel to send on and shows the session's transcript. */
const WEB_CHAT = 'webchat';

/** Tells the sender of a command something later, in the direct chat that it came from. It calls no model. */
export async function tellSender(runtime: Runtime, command: PluginCommandContext, text: string): Promise<void> {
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
