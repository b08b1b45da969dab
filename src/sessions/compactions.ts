import type { CheckpointHeader, ContextRef } from '../model/checkpoint.ts';
import { canonicalJson } from '../model/json.ts';
import { type Message, requestedCalls, textOf } from '../model/message.ts';
import { isRuntimeContext, withoutTimePrefix } from '../model/openclaw-prompts.ts';
import { readMessages } from '../store/reading.ts';
import type { Turn } from './turn.ts';

/** A summary of a single message leaves the conversation as long as it was, so short ones are always looked at. */
const SHORT_CONVERSATION = 8;

const BEFORE_A_SUMMARY = new Set<unknown>(['custom', 'developer', 'user']);

/** The host replaced the start of the conversation by a summary. */
export interface Compaction {
  /** The first model call that was given the summary. */
  checkpoint: CheckpointHeader;
  /** The index of the last checkpoint before it, or -1 if it came before the run. */
  afterIndex: number;
  summary: string;
  tokensBefore: number | undefined;
  /** The conversation as it stood before. */
  earlier: ContextRef;
}

async function summaryIn({ content }: Turn, context: ContextRef): Promise<Message | undefined> {
  // Claude Code puts reminders before its summary, and Codex its instructions and the user's messages.
  for (let at = 0; at < context.length; at += 1) {
    const message = (await readMessages(content, context, at, at + 1))[0]?.message;
    if (!BEFORE_A_SUMMARY.has(message?.role)) return message?.role === 'compactionSummary' ? message : undefined;
  }
  return undefined;
}

async function compactionAt(
  turn: Turn,
  checkpoint: CheckpointHeader,
  earlier: ContextRef | undefined,
  afterIndex: number,
): Promise<Compaction | undefined> {
  const { context } = checkpoint;
  if (!context || !earlier) return undefined;
  const message = await summaryIn(turn, context);
  if (!message) return undefined;
  const summary = textOf(message);
  const before = await summaryIn(turn, earlier);
  if (before && textOf(before) === summary && before.tokensBefore === message.tokensBefore) return undefined;
  const tokensBefore = typeof message.tokensBefore === 'number' ? message.tokensBefore : undefined;
  return { checkpoint, afterIndex, summary, tokensBefore, earlier };
}

/** Those since the turn before. Content is read only where the conversation did not simply grow. */
export async function compactionsOf(turn: Turn): Promise<Compaction[]> {
  const found: (Compaction | undefined)[] = [];
  for (const [at, { first }] of turn.modelCalls.entries()) {
    if (at === 0) {
      const earlier = (await turn.previous())?.checkpoints.at(-1)?.context;
      const grew = (first.context?.length ?? 0) > Math.max(earlier?.length ?? 0, SHORT_CONVERSATION);
      if (!grew) found.push(await compactionAt(turn, first, earlier, -1));
      continue;
    }
    let last = turn.checkpoints[first.index - 1];
    while (last?.boundary === 'before_prompt_build') last = turn.checkpoints[last.index - 1];
    const isRebuilt = first.attempt !== last?.attempt || (first.context?.length ?? 0) < (last?.context?.length ?? 0);
    if (last && isRebuilt) found.push(await compactionAt(turn, first, last.context, last.index));
  }
  return found.filter((compaction) => compaction !== undefined);
}

/** As it sends a conversation, the host stamps times on it and can rewrite call ids, so one message has several forms. */
function identityOf(message: Message): string {
  const calls = requestedCalls(message).map((call) => [call.name, call.arguments]);
  return canonicalJson([message.role, withoutTimePrefix(textOf(message)), calls]);
}

/** The messages that the summary stands for, oldest first. */
export async function droppedBy({ content }: Turn, { checkpoint, earlier }: Compaction): Promise<Message[]> {
  const kept = new Map<string, number>();
  for (const { message } of await readMessages(content, checkpoint.context)) {
    const identity = identityOf(message);
    kept.set(identity, (kept.get(identity) ?? 0) + 1);
  }
  const before = (await readMessages(content, earlier)).map(({ message }) => message);
  // What is kept is the end of the conversation, so of equal messages the later ones count as kept.
  const dropped = before.toReversed().filter((message) => {
    const identity = identityOf(message);
    const left = kept.get(identity) ?? 0;
    kept.set(identity, left - 1);
    return left <= 0 && !isRuntimeContext(message) && message.stopReason !== 'error';
  });
  return dropped.reverse();
}
