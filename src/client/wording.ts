/** The names and labels that every front end shows. */

import { BASES, type Basis, type BasisFacts } from '../model/basis.ts';
import { count } from './amounts.ts';
import type { Origin } from './generated/graphql.ts';

/** A word as it can be pasted into a shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** The first `max` names, and how many more there are. */
export function someOf(names: readonly string[], max: number, separator = ', '): string {
  const more = names.length - max;
  return names.slice(0, max).join(separator) + (more > 0 ? ` and ${more} more` : '');
}

export const shortProblemId = (id: string): string => id.replace(/^problem-/, '');

export const HARM_NAMES = { MISLEADS: 'Misleads', FAILS: 'Fails', DEGRADES: 'Degrades', WASTES: 'Wastes' } as const;

export const TREND_NAMES = {
  NEW: 'new this week',
  RISING: 'rising',
  STEADY: 'steady',
  FALLING: 'falling',
  QUIET: 'not seen this week',
} as const;

export const agentName = ({ agentId, gateway }: { agentId?: string | null; gateway?: string | null }): string =>
  [agentId, gateway].filter(Boolean).join(' on ');

export type { BasisFacts, Tone } from '../model/basis.ts';

/** How to show a tool call's `basis`. */
export const factsOfBasis = (basis: Uppercase<Basis>): BasisFacts => BASES[basis.toLowerCase() as Basis];

export const MAX_LABEL_LENGTH = Math.max(...Object.values(BASES).map(({ label }) => label.length));

const ORIGINS: Record<Origin, BasisFacts> = {
  LIVE: { label: 'live', tone: 'real', description: 'The model was really called.' },
  REPLAYED: { label: 'replayed', tone: 'recorded', description: 'It comes from the recording.' },
  EDITED: { ...BASES.edited, description: 'It was changed at the fork point.' },
  INHERITED: BASES.inherited,
  MOCKED: BASES.mocked,
  FORBIDDEN: BASES.forbidden,
};

/** The same for any other step, which has only an `origin`. */
export const factsOfOrigin = (origin: Origin): BasisFacts => ORIGINS[origin];

interface Doubts {
  staleCalls?: number;
  missedCalls?: number;
}

/** Such as "2 stale calls and 1 missed call". Empty where there are none. */
export const doubtfulCalls = ({ staleCalls, missedCalls }: Doubts): string =>
  [staleCalls && count(staleCalls, 'stale call'), missedCalls && count(missedCalls, 'missed call')]
    .filter(Boolean)
    .join(' and ');

/** One sentence, or none. `subject` is such as "This fork". */
export function doubtsAbout(subject: string, fork: Doubts): string[] {
  const calls = doubtfulCalls(fork);
  return calls ? [`${subject} rests on ${calls}, so its ending may not be true.`] : [];
}

export interface ForkCaveats extends Doubts {
  standInCaveats?: string[];
  rerunCaveat?: string | null;
  limit?: { message: string } | null;
}

/** What a reader of a fork must be told before trusting its ending. */
export const forkWarnings = (fork: ForkCaveats): string[] => [
  ...(fork.rerunCaveat ? [fork.rerunCaveat] : []),
  ...(fork.limit ? [`This fork hit a limit of the debugger's. ${fork.limit.message}`] : []),
  ...doubtsAbout('This fork', fork),
  ...(fork.standInCaveats ?? []),
];

export const unicodeEscape = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
