/** Which run took which sub-agent's answer. */
import { isUserError } from '../model/errors.ts';
import { isSilentReply } from '../model/openclaw-prompts.ts';
import type { DebugRun } from '../model/run.ts';
import { sessionOf, turnsOf } from '../sessions/session.ts';
import type { StoreReader } from '../store/contracts/reader.ts';
import { type TakenAnswer, takenAnswerOf } from './prepare/parent-run.ts';

/** A sub-agent reports back within a few turns of the one that started it. */
const TURNS_BACK = 5;
const MAX_SUBAGENTS = 20;
/** A turn that takes an answer may start another sub-agent. */
const MAX_HANDOVERS = 5;

export interface SubagentAnswer {
  subagent: DebugRun;
  taken: TakenAnswer;
}

/** The answers of the sub-agents that these runs started, in the order of their starts. */
async function answersOf(reader: StoreReader, spawners: readonly DebugRun[]): Promise<SubagentAnswer[]> {
  const queries = spawners.map(({ runId }) => ({
    filter: { spawnedByRunId: runId, hasParent: false },
    limit: MAX_SUBAGENTS,
  }));
  const answers: SubagentAnswer[] = [];
  for (const subagent of (await reader.query(queries)).flat().sort((a, b) => a.startedAt - b.startedAt)) {
    const taken = await takenAnswerOf(reader, subagent).catch((error: unknown) =>
      isUserError(error) ? undefined : Promise.reject(error),
    );
    if (taken) answers.push({ subagent, taken });
  }
  return answers;
}

/** The sub-agents' answers that this run was the first to see. */
export async function answersTakenBy(reader: StoreReader, run: DebugRun): Promise<SubagentAnswer[]> {
  const session = sessionOf(run);
  const [earlier = []] = session
    ? await reader.query([{ filter: turnsOf(session), olderThan: run, limit: TURNS_BACK }])
    : [];
  return (await answersOf(reader, [run, ...earlier])).filter(({ taken }) => taken.call.runId === run.runId);
}

/** For a run that delegated: the later turn that gave the user the answer. Otherwise, or until then, the run itself. */
export async function answeringRunOf(reader: StoreReader, run: DebugRun): Promise<DebugRun> {
  let answering = run;
  for (let handovers = 0; handovers < MAX_HANDOVERS; handovers += 1) {
    const takers = await reader.runs((await answersOf(reader, [answering])).map(({ taken }) => taken.call.runId));
    const [last] = takers
      .filter((taker) => taker !== undefined)
      .filter(({ runId, reply }) => runId !== answering.runId && !isSilentReply(reply?.preview ?? ''))
      .sort((a, b) => b.startedAt - a.startedAt);
    if (!last) break;
    answering = last;
  }
  return answering;
}
