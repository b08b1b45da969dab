import {
  BreakpointChangesDocument,
  type BreakpointChangesSubscription,
  type PauseFactsFragment as Pause,
} from '../../generated/graphql.ts';
import { client } from '../api.ts';
import { noteChange } from '../queries.ts';
import { session } from '../session.ts';
import { createStore } from '../store.ts';

type State = BreakpointChangesSubscription['breakpointsChanged'];

const NONE: State = { breakpoints: [], pauses: [] };
const RETRY_MS = 5000;

export const breakpointState = createStore(NONE);

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const { breakpointsChanged } of client.subscribe(BreakpointChangesDocument, {}, { signal })) {
        if (signal.aborted) continue;
        const paused = [...breakpointState.get().pauses, ...breakpointsChanged.pauses];
        breakpointState.set(breakpointsChanged);
        // A pause changes the basis of its call, and nothing in the store says so.
        for (const { run } of paused) if (run) noteChange(run.id);
      }
    } catch {
      // The session notices a refused token and a lost service by itself, and then ends this.
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** Keeps `breakpointState` current while the browser is signed in and connected. */
export function followBreakpoints(): void {
  let following: AbortController | undefined;
  session.subscribe(() => {
    const { authorized, connected } = session.get();
    if ((authorized && connected) === (following !== undefined)) return;
    following?.abort();
    following = following ? undefined : new AbortController();
    breakpointState.set(NONE);
    if (following) void follow(following.signal);
  });
}

/** The clock is read once a second, and the pause's end takes a moment to be told. */
const CLOCK_SLACK_MS = 1500;

const blocksAtEnd = ({ toolName, breakpoint }: Pause): boolean => toolName !== null && breakpoint.onTimeout === 'BLOCK';

/** What happens, and when, if the user does nothing: "Goes on in 4:05". */
export function endingOf(pause: Pause, now: number): string {
  const seconds = Math.max(0, Math.ceil((Date.parse(pause.expiresAt) - now) / 1000));
  const left = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  return `${blocksAtEnd(pause) ? 'Blocked' : 'Goes on'} in ${left}`;
}

/** For a pause that ended while the user was still at it. */
export function howItEnded(pause: Pause, now: number): string {
  const cause =
    now >= Date.parse(pause.expiresAt) - CLOCK_SLACK_MS
      ? `The time ran out, so the call ${blocksAtEnd(pause) ? 'was blocked' : 'went on as it was'}.`
      : 'This pause has ended elsewhere.';
  return `${cause} Nothing of this form was sent.`;
}
