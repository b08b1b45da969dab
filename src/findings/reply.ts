import type { CheckpointHeader } from '../model/checkpoint.ts';
import { textOf } from '../model/message.ts';
import { type Turn, valueAt } from '../sessions/turn.ts';

export interface Reply {
  checkpoint: CheckpointHeader;
  text: string;
}

/** The output that ended a completed run, unless that asked for tools. */
export async function finalReply(turn: Turn): Promise<Reply | undefined> {
  const last = turn.modelCalls.at(-1);
  const checkpoint = last?.after;
  if (turn.run.status !== 'completed' || !checkpoint || last.calls.length > 0) return undefined;
  const { preview = '', size = 0, finishReason, refs } = checkpoint;
  if (finishReason === 'toolUse') return undefined;
  return { checkpoint, text: size <= preview.length ? preview : textOf(await valueAt(turn, refs?.output)) };
}
