import type { CheckpointHeader } from '../../model/checkpoint.ts';
import { UserError } from '../../model/errors.ts';
import type { ForkConfig, ForkEdits } from '../../model/fork-config.ts';
import { resultText, textOf } from '../../model/message.ts';
import { withOtherAnswer } from '../../model/openclaw-subagents.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { StoreReader } from '../../store/contracts/reader.ts';
import { readMessages, readValues } from '../../store/reading.ts';
import type { ForkPoint } from './fork-point.ts';
import { recordedTurnOf, runsAfter } from './other-turns.ts';

const FIELD = 'intoParent';
/** A sub-agent reports back within a few turns, and each one that is searched has its whole context read. */
const SEARCHED_TURNS = 50;

/** The model call of a parent's run that first saw a sub-agent's answer. */
export interface TakenAnswer {
  call: CheckpointHeader;
  /** Whether the parent then had the very files that the sub-agent left. */
  hadItsFiles: boolean;
  /** What makes the parent see another answer there. */
  editsFor(reply: string): ForkEdits;
}

export interface CarriedAnswer extends TakenAnswer {
  /** The fork of the parent's run that gets another answer, and is otherwise like the sub-agent's fork. */
  configWith(reply: string): ForkConfig;
}

const refuse = (problem: string): UserError => new UserError('NOT_FORKABLE', `${FIELD}: ${problem}`, FIELD);

export async function replyOf(reader: StoreReader, run: DebugRun): Promise<string> {
  const [output] = await readValues(reader, [run.reply?.ref]);
  return textOf(output).trim();
}

export async function lastFilesOf(reader: StoreReader, runId: string): Promise<Snapshot | undefined> {
  const [headers] = await reader.headers([runId]);
  return headers?.at(-1)?.workspace;
}

/** Each model call of a run, with what it was told since the model last spoke. */
async function* newsOf(
  reader: StoreReader,
  run: DebugRun,
): AsyncGenerator<{ call: CheckpointHeader; news: { index: number; text: string }[] }> {
  const [headers = []] = await reader.headers([run.runId]);
  let previous: CheckpointHeader | undefined;
  for (const call of headers.filter(({ boundary }) => boundary === 'before_model_call')) {
    const known = previous?.attempt === call.attempt ? (previous?.context?.length ?? 0) : 0;
    const start = Math.min(known, call.context?.length ?? 0);
    const messages = (await readMessages(reader, call.context, start)).map(({ message }, at) => ({
      message,
      index: start + at,
    }));
    const news = messages
      .slice(messages.findLastIndex(({ message }) => message.role === 'assistant') + 1)
      // What the parent is told on starting a sub-agent names it too, and may happen to hold a short answer.
      .filter(({ message }) => message.role !== 'toolResult' || !/"status":\s*"accepted"/.test(resultText(message)))
      .map(({ message, index }) => ({ index, text: textOf(message) }));
    yield { call, news };
    previous = call;
  }
}

/** Throws a UserError if this is no sub-agent's run, or no recorded run took its answer. */
export async function takenAnswerOf(reader: StoreReader, child: DebugRun): Promise<TakenAnswer> {
  const [spawner] = child.spawnedByRunId === undefined ? [] : await reader.runs([child.spawnedByRunId]);
  if (!spawner) throw refuse('this is not the run of a sub-agent whose parent was recorded');
  const answer = await replyOf(reader, child);
  if (answer === '') throw refuse('the sub-agent gave no answer for its parent to take');
  const names = [child.sessionKey, child.sessionId, child.runId].filter((name) => name !== undefined);

  const later = runsAfter(reader, spawner);
  for (let run: DebugRun | undefined = spawner, n = 0; run && n < SEARCHED_TURNS; n += 1) {
    for await (const { call, news } of newsOf(reader, run)) {
      const editsFor = (reply: string): typeof news =>
        news.flatMap(({ index, text }) => {
          const edited = withOtherAnswer(text, { runId: child.runId, answer }, reply);
          return edited === undefined ? [] : { index, text: edited };
        });
      if (!news.some(({ text }) => names.some((name) => text.includes(name))) || editsFor(answer).length === 0)
        continue;
      const left = await lastFilesOf(reader, child.runId);
      return {
        call,
        hadItsFiles:
          left !== undefined && left.tree === call.workspace?.tree && child.workspaceDir === run.workspaceDir,
        editsFor: (reply) => (reply === answer ? {} : { messages: editsFor(reply) }),
      };
    }
    run = (await later.next()).value ?? undefined;
  }
  throw refuse("no recorded run of the parent's session took this sub-agent's answer");
}

/** The same for the run that a fork point lies in. */
export async function findTakenAnswer(
  reader: StoreReader,
  forkPoint: ForkPoint,
  config: ForkConfig,
): Promise<CarriedAnswer> {
  const taken = await takenAnswerOf(reader, await recordedTurnOf(reader, forkPoint, FIELD));
  const { runId: sourceRunId, checkpointId: sourceCheckpointId } = taken.call;
  const inParent = { ...config, sourceRunId, sourceCheckpointId, intoParent: undefined, agentId: undefined };
  return { ...taken, configWith: (reply) => ({ ...inParent, edits: taken.editsFor(reply) }) };
}
