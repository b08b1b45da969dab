/** What OpenClaw puts around a user's words, and the prompts that it writes itself. */
import { isRecord } from './json.ts';
import { withoutFence } from './openclaw-results.ts';

const TIME_PREFIX = /^\[[A-Za-z]{3} \d{4}-\d{2}-\d{2} \d{2}:\d{2}[^\]\n]{0,40}\] */;

/** The host puts the time before each user message. */
export const withoutTimePrefix = (text: string): string => text.replace(TIME_PREFIX, '');

/** What can stand before the words, in any order, in today's hosts and in older ones. */
const LEADING_WRAPPERS = [
  // The time, alone or with the channel and the sender.
  /\[(?:[A-Z][^\]\n]{0,200} )\d{4}-\d{2}-\d{2}[ T]\d{2}:\d{2}[^\]\n]{0,40}\]/y,
  // Metadata about the chat, the sender or a quoted message.
  /.{1,120}(?:\(untrusted[^)\n]{0,80}\):|⟦openclaw:ctx⟧)\r?\n```json\r?\n[\s\S]*?\n```/y,
  /.{1,120}(?:\(untrusted[^)\n]{0,80}\):|⟦openclaw:ctx⟧)\r?\n(?!```)[\s\S]*?\n\r?\n/y,
  // Events since the last turn, such as a background command's end.
  /System(?: \(untrusted\))?: \[[^\]\n]{0,20}\d{2}:\d{2}[^\]\n]{0,40}\].*(?:\r?\nSystem(?: \(untrusted\))?:.*)*/y,
  /<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>[\s\S]*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>/y,
  /(?:Context:\s+)?<(active_memory_plugin|relevant-memories)>[\s\S]*?<\/\1>/y,
  /\[Chat messages since your last reply - for context\][\s\S]*?\[Current message - respond to this\]/y,
  // The earlier turns, for a new thread of Codex.
  /OpenClaw (?:assembled|runtime) context for this turn:[\s\S]*?\n\nCurrent user request:/y,
  /\[Queued messages while agent was busy\]\s+---\s+Queued #1.*/y,
  /\[Subagent Context\] You are running as a subagent.*/y,
  /\[Subagent Task\]:?/y,
  /\[Inter-session message\].*(?:\r?\nThis content was routed by OpenClaw.*)?/y,
  /\[cron:[\w-]{1,64}(?: [^\]\n]{0,200})?\]/y,
  /Delivery: (?:to send a message|Final assistant text|No visible reply).*/y,
  /Note: The previous agent run was (?:aborted|interrupted).*/y,
];

/** Each of these runs to the end of the message. */
const TRAILING_WRAPPER =
  /\n(?:Context: ⟦openclaw:ctx⟧\r?\n|Untrusted context \(metadata, [^)\n]{0,80}\):|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>|Begin\. Execute the assigned task to completion\.$|\[message_id: [^\]\n]{1,200}\]\s*$)/;

/** Looking for a wrapper can scan the whole text, so a text that is made of them must not be scanned for each. */
const MAX_WRAPPERS = 50;
const SPACE = /\s*/y;

function endOfMatch(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

function endOfWrapper(text: string, from: number): number | undefined {
  const at = endOfMatch(SPACE, text, from) ?? from;
  for (const wrapper of LEADING_WRAPPERS) {
    const end = endOfMatch(wrapper, text, at);
    if (end !== undefined) return endOfMatch(SPACE, text, end);
  }
  return undefined;
}

/** The words of a user message, without what the host put around them. A message that has none is left as it is. */
export function userWords(text: string): string {
  let start = 0;
  for (let left = MAX_WRAPPERS; left > 0; left -= 1) {
    const end = endOfWrapper(text, start);
    if (end === undefined) break;
    start = end;
  }
  const rest = withoutFence(text.slice(start));
  const end = rest.search(TRAILING_WRAPPER);
  return (end < 0 ? rest : rest.slice(0, end).trimEnd()) || withoutTimePrefix(text);
}

const WRAPPER_START =
  /^\s*(?:[[<]|System\b|Context:|Delivery: |Note: |OpenClaw (?:assembled|runtime) |SECURITY NOTICE: )|\(untrusted|⟦openclaw:|\n(?:\[message_id|Begin\. Execute)/;

/** Whether `userWords` may find a wrapper in the text that this is the start of. */
export const mayStartWithWrapper = (preview: string): boolean => WRAPPER_START.test(preview);

const HEARTBEAT_PROMPT =
  /^(?:\[OpenClaw heartbeat poll\]|Read HEARTBEAT\.md if it exists|Follow the heartbeat monitor scratch context)/;
const CRON_PROMPT = /^\[(?:cron:[\w-]{1,64}[ \]]|OpenClaw cron wake\])/;
const MEMORY_FLUSH_PROMPT = /^Pre-compaction memory flush\./;

/** What started a turn, where its prompt tells. Session files do not say it in any other way. */
export function triggerOfPrompt(text: string): 'heartbeat' | 'cron' | 'memory' | undefined {
  if (CRON_PROMPT.test(withoutTimePrefix(text))) return 'cron';
  const words = userWords(text);
  if (HEARTBEAT_PROMPT.test(words)) return 'heartbeat';
  return MEMORY_FLUSH_PROMPT.test(words) ? 'memory' : undefined;
}

const RUNTIME_LINE = /^Runtime: .*$/gm;
const SESSION_ID_PART = /^(?:session|sessionId|sessionUrl)=/;

/** A prompt without the ids in its `Runtime:` line, which differ between any two sessions. */
export function withoutSessionIds(prompt: string): string {
  return prompt.replace(RUNTIME_LINE, (line) => {
    const parts = line.slice('Runtime: '.length).split(' | ');
    return `Runtime: ${parts.filter((part) => !SESSION_ID_PART.test(part)).join(' | ')}`;
  });
}

/** OpenClaw's own note on the state of the session, which it sends along with each user message. */
export function isRuntimeContext(message: unknown): boolean {
  return isRecord(message) && message.role === 'custom' && message.customType === 'openclaw.runtime-context';
}

/** Whether the host, not a model, wrote this assistant message, as it does the copy of a delivered reply. */
export const isHostAuthored = (message: unknown): boolean => isRecord(message) && message.provider === 'openclaw';

const SENDER = /^\[Inter-session message\](?: sourceSession=(\S+))?/;

/** Set where another session sent the prompt, as a sub-agent does its result. */
export function senderOfPrompt(text: string): { sessionKey: string | undefined } | undefined {
  const found = SENDER.exec(withoutTimePrefix(text));
  return found ? { sessionKey: found[1] } : undefined;
}

/** The replies by which an agent says that nothing is to be delivered. */
export const isSilentReply = (text: string): boolean =>
  /^\s*(?:NO_REPLY|HEARTBEAT_OK|ANNOUNCE_SKIP|REPLY_SKIP)\s*$/.test(text);

/** What the host delivers by itself when the model gave no answer, however often it was asked. */
export const isStockReply = (text: string): boolean =>
  text.startsWith('The tool run finished, but no final summary was produced.');

/** A file may lack the session's key. The host's note before the user's words tells too. */
export const isGroupChat = (sessionKey: string | undefined, prompt: string): boolean =>
  /:(?:group|channel):/.test(sessionKey ?? '') || /"is_group_chat": ?true|"group_(?:subject|channel)":/.test(prompt);

const THUMBS_DOWN =
  /\bSystem(?: \(untrusted\))?: \[[^\]\n]{1,60}\] ([\w ]{1,30} reaction added: (?:👎|:-1:|:thumbsdown:))/u;

/** A reaction starts no turn. The host tells the agent of it with the next one, and this gives those words. */
export const thumbsDownIn = (text: string): string | undefined =>
  text.includes(' reaction added: ') ? THUMBS_DOWN.exec(text.replaceAll('\\n', '\n'))?.[1] : undefined;
