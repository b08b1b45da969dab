import type { CheckpointHeader } from '../../model/checkpoint.ts';
import { UserError } from '../../model/errors.ts';
import type { ForkEdits } from '../../model/fork-config.ts';
import { checkpointIdOfToolCall } from '../../model/ids.ts';
import { textOf } from '../../model/message.ts';
import type { DebugRun } from '../../model/run.ts';
import { isToolStep, stepsOf } from '../../model/steps.ts';
import type { StoreReader } from '../../store/contracts/reader.ts';
import { readValues } from '../../store/reading.ts';
import { type ForkPoint, forkPointAt } from './fork-point.ts';

const PAGE_SIZE = 100;
const NOT_BY_A_USER: unknown[] = ['heartbeat', 'cron', 'memory'];

/** The recorded turn that a fork point lies in, which for a fork is another run. */
export async function recordedTurnOf(reader: StoreReader, forkPoint: ForkPoint, field: string): Promise<DebugRun> {
  const { source, at, checkpoints } = forkPoint;
  const carried = checkpoints.findLast(({ index, laterTurnOf }) => laterTurnOf && index <= at.index)?.laterTurnOf;
  const runId = carried ?? source.fork?.rootRunId ?? source.runId;
  const [run] = await reader.runs([runId]);
  if (run) return run;
  throw new UserError('NOT_FOUND', `${field}: the run "${runId}", which this fork descends from, was deleted`, field);
}

/** The runs that followed in the same conversation, oldest first. A reset session keeps its key, but not its id. */
export async function* runsAfter(reader: StoreReader, turn: DebugRun): AsyncGenerator<DebugRun> {
  const { sessionKey, sessionId, mode } = turn;
  if (sessionKey === undefined) return;
  for (let last: DebugRun | undefined = turn; last; ) {
    const filter = { sessionKey, mode, hasParent: false };
    const order = mode === 'live' ? 'written' : 'started';
    const [page = []]: DebugRun[][] = await reader.query([
      { filter, order, newerThan: last, first: 'oldest', limit: PAGE_SIZE },
    ]);
    yield* page.filter((run) => run.sessionId === sessionId);
    last = page[PAGE_SIZE - 1];
  }
}

/** The session's next user messages, each as a fork point at its first model call. `hold` keeps a run from being deleted. */
export async function loadLaterTurns(
  reader: StoreReader,
  forkPoint: ForkPoint,
  count: number,
  hold: (runId: string) => void,
): Promise<ForkPoint[]> {
  const turns: ForkPoint[] = [];
  if (count === 0) return turns;
  const first = await recordedTurnOf(reader, forkPoint, 'laterTurns');
  for await (const run of runsAfter(reader, first)) {
    if (NOT_BY_A_USER.includes(run.trigger) || (run.background && !first.background)) continue;
    hold(run.runId);
    const [headers = []] = await reader.headers([run.runId]);
    const index = headers.findIndex(({ boundary }) => boundary === 'before_model_call');
    if (index >= 0) turns.push(await forkPointAt(reader, run, headers, index));
    if (turns.length === count) break;
  }
  return turns;
}

/** The host cuts call ids down to letters and digits for some providers. */
const plain = (id: unknown): string => String(id).replace(/[^a-z0-9]/gi, '');

async function finishedCall(reader: StoreReader, id: string): Promise<CheckpointHeader | undefined> {
  const checkpointId = checkpointIdOfToolCall(id);
  const [runId] = checkpointId === undefined ? [] : await reader.locate([checkpointId]);
  const [headers = []] = runId === undefined ? [] : await reader.headers([runId]);
  return stepsOf(headers)
    .filter(isToolStep)
    .find((step) => step.id === id)?.after;
}

/** For each edited ToolCall of another run, where its result stands in the fork point's context. */
export async function findEarlierResults(
  reader: StoreReader,
  forkPoint: ForkPoint,
  edits: ForkEdits = {},
): Promise<Map<string, number>> {
  const places = new Map<string, number>();
  for (const { toolCallId: id } of edits.toolResults ?? []) {
    const call = forkPoint.toolSteps.some((step) => step.id === id) ? undefined : await finishedCall(reader, id);
    if (!call) continue;
    const [result] = await readValues(reader, [call.refs?.result]);
    const sameId = forkPoint.messages.flatMap(({ message, hash }, index) =>
      message.role === 'toolResult' && plain(message.toolCallId) === plain(call.toolCallId)
        ? { message, hash, index }
        : [],
    );
    // Providers reuse ids, so only a lone one may go by its id when the host has trimmed its text.
    const found =
      sameId.find(({ hash }) => hash === call.refs?.result) ??
      sameId.find(({ message }) => textOf(message) === textOf(result)) ??
      (sameId.length === 1 && plain(call.toolCallId).length > 8 ? sameId[0] : undefined);
    if (found) places.set(id, found.index);
  }
  return places;
}
