import type { TimelineRowFragment } from '../generated/graphql.ts';

/** The checkpoints from `from` to `to` only repeat those just before them, this many times. */
export interface Fold {
  from: number;
  to: number;
  repeats: number;
  toolNames: string[];
}

/** A model call and the tool calls that it asked for. */
type Round = TimelineRowFragment[];

const MAX_CYCLE_LENGTH = 6;
/** The first and the last time stay in view, so fewer would hide next to nothing. */
const MIN_REPEATS = 4;

function roundsOf(checkpoints: readonly TimelineRowFragment[]): Round[] {
  const rounds: Round[] = [];
  for (const checkpoint of checkpoints) {
    if (rounds.length === 0 || ['BEFORE_MODEL_CALL', 'AGENT_END'].includes(checkpoint.boundary)) rounds.push([]);
    rounds.at(-1)?.push(checkpoint);
  }
  return rounds;
}

/** Rounds are alike if they make the same calls, with results that differ only in times and ids. */
function signatureOf(round: Round): string | undefined {
  if (!round.some(({ toolCall }) => toolCall)) return undefined;
  return JSON.stringify(
    round.map(({ boundary, origin, error, edits, preview, size, toolCall }) => [
      [boundary, origin, error, edits],
      boundary === 'BEFORE_TOOL_CALL' && [toolCall?.name, preview, size],
      boundary === 'AFTER_TOOL_CALL' && [
        preview?.replace(/[\da-f]*\d[\da-f]*/g, '0'),
        [toolCall?.isError, toolCall?.exitCode, toolCall?.stale, toolCall?.basis],
      ],
    ]),
  );
}

/** How often the `length` rounds from `start` come in a row. */
function repeatsAt(signatures: readonly (string | undefined)[], start: number, length: number): number {
  let end = start + length;
  while (signatures[end] !== undefined && signatures[end] === signatures[end - length]) end += 1;
  return Math.floor((end - start) / length);
}

/** The stretches of a timeline that can be left out, in order. */
export function foldsOf(checkpoints: readonly TimelineRowFragment[]): Fold[] {
  const rounds = roundsOf(checkpoints);
  const signatures = rounds.map(signatureOf);
  const folds: Fold[] = [];
  for (let start = 0; start < rounds.length; start += 1) {
    for (let length = 1; length <= MAX_CYCLE_LENGTH; length += 1) {
      const repeats = repeatsAt(signatures, start, length);
      if (repeats < MIN_REPEATS) continue;
      const hidden = rounds.slice(start + length, start + (repeats - 1) * length).flat();
      folds.push({
        from: hidden[0]?.index ?? 0,
        to: hidden.at(-1)?.index ?? 0,
        repeats: repeats - 2,
        toolNames: [...new Set(hidden.flatMap(({ toolCall }) => toolCall?.name ?? []))],
      });
      start += repeats * length - 1;
      break;
    }
  }
  return folds;
}
