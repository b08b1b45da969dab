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
  similar: {
    label: 'similar',
    tone: 'recorded',
    description: 'It got the recorded result of the same question in other words.',
    caveat: 'The tool may have answered the new wording differently.',
  },
  from_files: {
    label: 'from files',
    tone: 'private',
    description: "A memory tool's result was worked out from the fork's files.",
    caveat: 'A search goes by words there, and a real one may go by meaning.',
  },
  dry_run: {
    label: 'dry run',
    tone: 'given',
    description: 'It did not run, and got the answer that the tool would most likely have given.',
    caveat: 'A dry run shows that the call was made, not that it would have succeeded.',
  },
  looked_up: {
    label: 'looked up',
    tone: 'real',
    description: 'The recording lacks it, so the real tool was asked, as the user allowed.',
    caveat: "A real look-up sees today's world, which may hold what the run itself did.",
  },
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

/** The calls to one tool whose answers stood in for recorded results in the same way. */
export interface StandIn {
  basis: Basis;
  toolName: string;
  calls: number;
  /** The first `basisNote` among them. */
  note?: string;
}

export function sumOfStandIns(standIns: readonly StandIn[]): StandIn[] {
  return [...Map.groupBy(standIns, ({ basis, toolName }) => `${basis} ${toolName}`).values()].map((alike) => ({
    ...(alike[0] as StandIn),
    calls: alike.reduce((sum, { calls }) => sum + calls, 0),
    note: alike.find(({ note }) => note)?.note,
  }));
}

/** A paragraph for each basis among them. `start` gives its first words, from the kind of answer, such as "dry-run". */
export function describeStandIns(
  standIns: readonly StandIn[],
  start: (kind: string, calls: number, basis: Basis) => string,
): string[] {
  return [...Map.groupBy(standIns, ({ basis }) => basis)].map(([basis, alike]) => {
    const { label, caveat } = BASES[basis];
    const total = alike.reduce((sum, { calls }) => sum + calls, 0);
    const tools = alike.map(({ toolName }) => toolName).join(', ');
    const notes = alike.flatMap(({ note }) => note ?? []);
    return [`${start(label.replace(' ', '-'), total, basis)} (${tools}).`, caveat, ...notes].join(' ');
  });
}

/** `subject` names the fork. */
export const caveatsOfFork = (subject: string, standIns: readonly StandIn[] = []): string[] =>
  describeStandIns(
    standIns,
    (kind, calls) => `${subject} rests on ${calls} ${kind} ${calls === 1 ? 'answer' : 'answers'}`,
  );
