import type { DebugRun } from '../model/run.ts';
import { runsBeside, TURNS_LOOKED_PAST, type Turn, type TurnReader } from './turn.ts';

/** The earlier turn that went on from the same point of the conversation, where the user went back and this one replaced it. */
export async function branchedFrom(reader: TurnReader, turn: Turn): Promise<DebugRun | undefined> {
  const start = turn.checkpoints[0]?.context;
  const endBefore = (await turn.previous())?.checkpoints.at(-1)?.context;
  // An empty start is no branch: a scheduled job begins afresh each time.
  if (!start?.messages || !endBefore || start.length >= endBefore.length) return undefined;
  const earlier = await runsBeside(reader, turn.run, 'before', TURNS_LOOKED_PAST);
  const headers = await reader.headers(earlier.map(({ runId }) => runId));
  return earlier.find((_, at) => {
    const heads = (headers[at] ?? []).map(({ context }) => context?.messages);
    return heads.includes(start.messages) && heads.at(-1) !== start.messages;
  });
}
