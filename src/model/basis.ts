/** What a tool call's answer rests on, and how every front end says so. */

/** Front ends choose a colour by it. */
export type Tone = 'real' | 'private' | 'recorded' | 'given' | 'doubtful' | 'refused' | 'quiet';

export interface BasisFacts {
  label: string;
  tone: Tone;
  description: string;
  /** Set for an answer that stands in for a result which the recording lacks. Whatever rests on one has to say this. */
  caveat?: string;
}

const TABLE = {
  executed: { label: 'really run', tone: 'real', description: 'The tool really ran.' },
  isolated: { label: 'isolated', tone: 'private', description: 'It ran in a private copy of the workspace.' },
  inherited: { label: 'inherited', tone: 'quiet', description: "It lies before the fork point, and is the source's." },
  reused: { label: 'reused', tone: 'recorded', description: 'It got the recorded result of the same call.' },
  stale: {
    label: 'stale',
    tone: 'doubtful',
    description: 'It got a recorded result, though the tool may have answered otherwise here.',
  },
  missed: { label: 'missed', tone: 'doubtful', description: 'The recording has no result for it, so it got an error.' },
  mocked: { label: 'mocked', tone: 'given', description: 'It got a result that the user gave.' },
  edited: { label: 'edited', tone: 'given', description: 'Its result was changed at the fork point.' },
  forbidden: { label: 'forbidden', tone: 'refused', description: 'The fork did not let it run, so it got an error.' },
  blocked: { label: 'blocked', tone: 'refused', description: 'A breakpoint or the host stopped it before it ran.' },
  held: { label: 'held', tone: 'doubtful', description: 'It is waiting at a breakpoint, and has not run.' },
  running: { label: 'running', tone: 'real', description: 'It is under way.' },
  unanswered: { label: 'unanswered', tone: 'quiet', description: 'Its run went on or ended with no result for it.' },
} satisfies Record<string, BasisFacts>;

export type Basis = keyof typeof TABLE;

export const BASES: Record<Basis, BasisFacts> = TABLE;
export const BASIS_NAMES = Object.keys(TABLE) as Basis[];

export const isBasis = (value: unknown): value is Basis => typeof value === 'string' && Object.hasOwn(TABLE, value);
