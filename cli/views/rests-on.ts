import { type BasisFacts, type ForkCaveats, forkWarnings, type Tone } from '../../src/client/wording.ts';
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

/** Prints nothing for a run that is no fork. */
export function printForkCaveats(
  out: Terminal,
  { fork }: { fork?: (ForkCaveats & { waitingFor?: string | null }) | null },
): void {
  if (!fork) return;
  if (fork.waitingFor) out.block(fork.waitingFor, WAITING);
  for (const warning of forkWarnings(fork)) out.block(warning, WARNING);
}
