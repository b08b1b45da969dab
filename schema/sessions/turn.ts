import type { DebugRun } from '../../src/model/run.ts';
import { type Turn, turnOf } from '../../src/sessions/turn.ts';
import type { Context } from '../context.ts';

/** Works on a run as a turn. That can read much, so it waits for the request's other large reads. */
export async function withTurn<T>(
  run: DebugRun,
  { loaders, services, budget }: Context,
  work: (turn: Turn) => Promise<T>,
): Promise<T> {
  const { checkpoints } = await loaders.timeline(run);
  return budget.inTurn(() => work(turnOf(services.store.reader, run, checkpoints)));
}
