import type { CheckpointHeader } from '../../model/checkpoint.ts';
import { UserError } from '../../model/errors.ts';
import type { ForkConfig } from '../../model/fork-config.ts';
import { textOf } from '../../model/message.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { StoreReader } from '../../store/contracts/reader.ts';
import { readMessages, readValues } from '../../store/reading.ts';
import type { Cut } from './cut.ts';
import { recordedTurnOf, runsAfter } from './other-turns.ts';

const FIELD = 'intoParent';
/** A sub-agent reports back within a few turns, and each one that is searched has its whole context read. */
const SEARCHED_TURNS = 50;

/** The model call of a parent's run that first saw a sub-agent's answer. */
export interface TakenAnswer {
  call: CheckpointHeader;
  /** Whether the parent then had the very files that the sub-agent left. */
  hadItsFiles: boolean;
  /** The fork of the parent's run that gets another answer, and is otherwise like the sub-agent's fork. */
  configWith(reply: string): ForkConfig;
}

const refuse = (problem: string): UserError => new UserError('NOT_FORKABLE', `${FIELD}: ${problem}`, FIELD);
const asInJson = (text: string): string => JSON.stringify(text).slice(1, -1);

export async function replyOf(reader: StoreReader, run: DebugRun): Promise<string> {
  const [output] = await readValues(reader, [run.reply?.ref]);
  return textOf(output).trim();
}

export async function lastFilesOf(reader: StoreReader, runId: string): Promise<Snapshot | undefined> {
  const [headers] = await reader.headers([runId]);
  return headers?.at(-1)?.workspace;
}

/** Throws a UserError if the source is no sub-agent's run, or no recorded run took its answer. */
export async function findTakenAnswer(reader: StoreReader, cut: Cut, config: ForkConfig): Promise<TakenAnswer> {
  const child = await recordedTurnOf(reader, cut, FIELD);
  const [spawner] = child.spawnedByRunId === undefined ? [] : await reader.runs([child.spawnedByRunId]);
  if (!spawner) throw refuse('this is not the run of a sub-agent whose parent was recorded');
  const answer = await replyOf(reader, child);
  if (answer === '') throw refuse('the sub-agent gave no answer for its parent to take');
  const names = [child.sessionKey, child.sessionId, child.runId].filter((name) => name !== undefined);

  const later = runsAfter(reader, spawner);
  for (let run: DebugRun | undefined = spawner, n = 0; run && n < SEARCHED_TURNS; n += 1) {
    const [headers = []] = await reader.headers([run.runId]);
    let seen: CheckpointHeader | undefined;
    for (const call of headers.filter(({ boundary }) => boundary === 'before_model_call')) {
      const start =
        seen && seen.attempt === call.attempt ? Math.min(seen.context?.length ?? 0, call.context?.length ?? 0) : 0;
      seen = call;
      for (const [at, { message }] of (await readMessages(reader, call.context, start)).entries()) {
        const text = message.role === 'assistant' ? '' : textOf(message);
        const spell = text.includes(answer) ? String : asInJson;
        // What the parent is told on starting a sub-agent names it too, and may happen to hold a short answer.
        const isReport = message.toolName !== 'sessions_spawn' && names.some((name) => text.includes(name));
        const place = isReport ? text.lastIndexOf(spell(answer)) : -1;
        if (place < 0) continue;
        const textWith = (reply: string): string =>
          text.slice(0, place) + spell(reply) + text.slice(place + spell(answer).length);
        const left = await lastFilesOf(reader, child.runId);
        return {
          call,
          hadItsFiles:
            left !== undefined && left.tree === call.workspace?.tree && child.workspaceDir === run.workspaceDir,
          configWith: (reply) => ({
            ...config,
            sourceRunId: call.runId,
            sourceCheckpointId: call.checkpointId,
            intoParent: undefined,
            agentId: undefined,
            edits: reply === answer ? {} : { messages: [{ index: start + at, text: textWith(reply) }] },
          }),
        };
      }
    }
    run = (await later.next()).value ?? undefined;
  }
  throw refuse("no recorded run of the parent's session took this sub-agent's answer");
}
