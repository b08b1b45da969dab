/** Tells which turns of a file the gateway has recorded itself. To store one again would count its tokens twice. */
import { DAY_MS } from '../client/amounts.ts';
import { liveRunId } from '../model/ids.ts';
import { textOf } from '../model/message.ts';
import type { DebugRun } from '../model/run.ts';
import type { StoreReader } from '../store/contracts/reader.ts';
import type { RunClaims } from './format.ts';

/** A turn is looked for among so many of the runs that began last before it, within this time. */
const MAX_CANDIDATES = 50;
const MAX_TURN_MS = DAY_MS;

/** Claude Code and Codex know none of the host's ids, and may be at work for the user at the same time. */
async function hasPrompt(reader: StoreReader, run: DebugRun, { runtime, promptText }: RunClaims): Promise<boolean> {
  // Their steps are recorded when the turn ends, so after a kill only the file has them.
  const hasSteps = run.status === 'running' || Boolean(run.totals?.modelCalls);
  if (run.runtime !== runtime || !run.prompt || !hasSteps) return false;
  const recorded = textOf((await reader.values([run.prompt.ref]))[0]).trim();
  return recorded !== '' && promptText?.includes(recorded) === true;
}

/** `sessionKey` is given only where the host says whose transcript it is, since other gateways have the same keys. */
export async function recordingOf(
  reader: StoreReader,
  turn: RunClaims,
  endedAt: number,
  sessionKey: string | undefined,
): Promise<DebugRun | undefined> {
  const { format, originalRunId, sessionId, startedAt, promptText } = turn;
  // An export is imported to have a copy, as for a suite.
  if (format === 'export') return undefined;
  const startedBefore = (promptText === undefined ? endedAt : startedAt) + 1;
  const isAtThatTime = (run: DebugRun | undefined): boolean =>
    run?.mode === 'live' &&
    run.startedAt < startedBefore &&
    (run.status === 'running' || (run.endedAt ?? run.startedAt) > startedAt);
  // The id finds the turn that a forked session has copied. A caller can use one twice, so the time has to fit too.
  const [named] = originalRunId === undefined ? [] : await reader.runs([liveRunId(originalRunId)]);
  if (isAtThatTime(named)) return named;
  const filter = { mode: 'live', sessionKey, startedAfter: startedAt - MAX_TURN_MS, startedBefore } as const;
  const [runs = []] = await reader.query([{ filter, limit: sessionKey === undefined ? MAX_CANDIDATES : 1 }]);
  for (const run of runs.filter(isAtThatTime)) {
    const isOfSession = sessionKey !== undefined || (sessionId !== undefined && run.sessionId === sessionId);
    if (promptText === undefined ? isOfSession : await hasPrompt(reader, run, turn)) return run;
  }
  return undefined;
}
