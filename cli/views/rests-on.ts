import type { BasisFacts, Tone } from '../../src/client/wording.ts';
import { count } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { blue, cyan, dim, green, magenta, red, type Text, yellow } from '../output/text.ts';
import { WAITING, WARNING } from './status.ts';

const STYLES: Record<Tone, (text: Text) => Text> = {
  real: green,
  private: cyan,
  recorded: blue,
  given: magenta,
  doubtful: yellow,
  refused: red,
  quiet: dim,
};

export const basisLabel = ({ label, tone }: BasisFacts): Text => STYLES[tone](label);

interface Caveats {
  staleCalls: number;
  missedCalls: number;
  standInCaveats?: string[];
  rerunCaveat?: string | null;
  limit?: { message: string } | null;
  waitingFor?: string | null;
}

/** Such as "2 stale calls and 1 missed call". Empty where there are none. */
export const doubtfulCalls = ({ staleCalls, missedCalls }: Caveats): string =>
  [staleCalls > 0 && count(staleCalls, 'stale call'), missedCalls > 0 && count(missedCalls, 'missed call')]
    .filter(Boolean)
    .join(' and ');

/** What a reader of a fork's summary must be told. Prints nothing for any other run. */
export function printForkCaveats(out: Terminal, { fork }: { fork?: Caveats | null }): void {
  if (!fork) return;
  if (fork.waitingFor) out.block(fork.waitingFor, WAITING);
  if (fork.rerunCaveat) out.block(fork.rerunCaveat, WARNING);
  if (fork.limit) out.block(`This fork hit a limit of the debugger's. ${fork.limit.message}`, WARNING);
  const doubts = doubtfulCalls(fork);
  if (doubts) out.block(`This fork rests on ${doubts}, so its ending may not be true.`, WARNING);
  for (const caveat of fork.standInCaveats ?? []) out.block(caveat, WARNING);
}
