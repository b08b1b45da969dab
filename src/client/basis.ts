import { BASES, type Basis, type BasisFacts } from '../model/basis.ts';
import type { Origin } from './generated/graphql.ts';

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
