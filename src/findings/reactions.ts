import { type Mark, marksOf } from '../model/mark.ts';
import { textOf } from '../model/message.ts';
import { isRuntimeContext, isSilentReply, thumbsDownIn } from '../model/openclaw-prompts.ts';
import type { DebugRun } from '../model/run.ts';
import { runsBeside, TURNS_LOOKED_PAST, type Turn, type TurnReader } from '../sessions/turn.ts';
import { readMessages } from '../store/reading.ts';

/** The user's message, and the host's note that comes with it. */
const NEW_MESSAGES = 2;

async function reactionIn({ modelCalls, content }: Turn): Promise<string | undefined> {
  const context = modelCalls[0]?.first.context;
  if (!context) return undefined;
  const last = await readMessages(content, context, Math.max(0, context.length - NEW_MESSAGES), context.length);
  const messages = last.map(({ message }) => message);
  const own = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const texts = own.filter((message) => message.role === 'user' || isRuntimeContext(message)).map(textOf);
  return thumbsDownIn(texts.join('\n'));
}

/**
 * The earlier turn with its marks, if this one brought a thumbs-down that it lacks. The host names the message by the
 * channel's id, which no record has, so the reaction is taken to mean the last reply.
 */
export async function thumbsDownBefore(
  reader: TurnReader,
  turn: Turn,
): Promise<Pick<DebugRun, 'runId' | 'marks'> | undefined> {
  const quote = turn.run.fork ? undefined : await reactionIn(turn);
  if (!quote) return undefined;
  const earlier = await runsBeside(reader, turn.run, 'before', TURNS_LOOKED_PAST);
  const run = earlier.find(({ reply, background }) => reply && !background && !isSilentReply(reply.preview));
  if (!run || marksOf(run).some(({ kind }) => kind === 'thumbs_down')) return undefined;
  const mark: Mark = {
    kind: 'thumbs_down',
    by: 'user',
    at: turn.run.startedAt,
    quote,
    quoteFrom: 'next_message',
    cause: '',
    title: 'A reply got a thumbs-down',
  };
  return { runId: run.runId, marks: [...marksOf(run), mark] };
}
