import type { CheckpointHeader } from '../model/checkpoint.ts';
import { isRecord } from '../model/json.ts';
import { textOf } from '../model/message.ts';
import { HEARTBEAT_TOOL } from '../model/openclaw-tools.ts';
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

/** Undefined unless the turn answered through the heartbeat's tool. */
export async function heartbeatAnswerOf(turn: Turn): Promise<'quiet' | 'alert' | undefined> {
  const call = turn.toolCalls.findLast(({ name }) => name === HEARTBEAT_TOOL);
  const args = await valueAt(turn, call?.first.refs?.args);
  if (!isRecord(args)) return undefined;
  return args.notify === true ? 'alert' : 'quiet';
}

/** A reply without its code, its quotations and the host's tags, in which words are not the agent's own claims. */
export const proseOf = (reply: string): string =>
  reply.replace(/```[\s\S]*?(?:```|(?![\s\S]))|`[^`\n]{1,500}`|^>.*|\[\[\w{1,40}\]\]|<\/?final>/gm, ' ').trim();

export const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? [];

export const endsWithQuestion = (prose: string): boolean => /[?？؟][^\p{L}\p{N}]{0,12}$/u.test(prose.slice(-20));
