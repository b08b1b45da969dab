import { someOf } from '../../client/wording.ts';
import type { CaseResult, Differences, Trait } from '../../model/check.ts';
import { placeOf } from './traits.ts';

const VALUES_SHOWN = 3;

/** A change in a trait says nothing new once one of an earlier kind here, of the same tool, has been told. */
const COARSEST_FIRST: Trait['kind'][] = ['status', 'call', 'repetition', 'argument', 'fact', 'arguments', 'meaning'];

function isImplied(trait: Trait, told: Trait): boolean {
  if (trait.tool !== told.tool || told.kind === 'status') return false;
  if (told.kind === 'call' || trait.kind === 'arguments' || trait.kind === 'meaning') return true;
  return trait.kind === 'fact' && told.kind === 'argument' && trait.path === told.path;
}

const listed = (traits: Trait[]): string =>
  someOf(
    traits.map(({ text }) => text),
    VALUES_SHOWN,
  );

function sentenceOf({ kind, tool, path }: Trait, lost: Trait[], gained: Trait[]): string {
  const [before, after] = [listed(lost), listed(gained)];
  const replaced = `${before || 'none'} → ${after || 'none'}`;
  switch (kind) {
    case 'status':
      return `status: ${replaced}`;
    case 'call':
      return after ? `now calls ${tool} ${after}` : `no longer calls ${tool} ${before}`;
    case 'repetition':
      return after
        ? `now calls ${tool} ${gained.at(-1)?.text} times`
        : `no longer calls ${tool} ${lost.at(-1)?.text} times`;
    case 'arguments':
      return `no longer calls ${tool} ${before}`;
    case 'argument':
      return `${tool} ${path}: ${replaced}`;
    case 'fact':
      return tool === undefined ? `in the reply: ${replaced}` : `in ${tool} ${path}: ${replaced}`;
    case 'meaning':
      return 'the reply means something else, a judge finds';
  }
}

/** Where a trait stands, as in "read's path". */
export const nameOfPlace = ({ kind, tool, path }: Trait): string =>
  tool === undefined
    ? `the ${kind === 'status' ? 'status' : 'reply'}`
    : path
      ? `${tool}'s ${path}`
      : `the calls to ${tool}`;

/** Puts changed traits in words, with the values that one trial has in their place. */
export function describeChanges(
  changed: readonly Trait[],
  recorded: readonly Trait[],
  example: Differences,
): CaseResult['changes'] {
  const changedIds = new Set(changed.map(({ id }) => id));
  const lostIds = new Set(example.lost);
  const lost = Map.groupBy(
    recorded.filter(({ id }) => lostIds.has(id)),
    placeOf,
  );
  const gained = Map.groupBy(example.gained, placeOf);
  // Other values at the same place may be noise, so they are shown only for want of a changed one.
  const changedAmong = (traits: Trait[] = []): Trait[] =>
    traits.some(({ id }) => changedIds.has(id)) ? traits.filter(({ id }) => changedIds.has(id)) : traits;
  const places = new Map(changed.map((trait) => [placeOf(trait), trait]));
  const told: Trait[] = [];
  const changes: CaseResult['changes'] = [];
  const rank = ([, { kind }]: [string, Trait]): number => COARSEST_FIRST.indexOf(kind);
  for (const [place, trait] of [...places].sort((a, b) => rank(a) - rank(b))) {
    const [before, after] = [changedAmong(lost.get(place)), changedAmong(gained.get(place))];
    if (before.length + after.length === 0 || told.some((earlier) => isImplied(trait, earlier))) continue;
    told.push(trait);
    changes.push({ at: (before[0] ?? after[0])?.at, description: sentenceOf(trait, before, after) });
  }
  return changes.sort((a, b) => (a.at ?? Number.MAX_SAFE_INTEGER) - (b.at ?? Number.MAX_SAFE_INTEGER));
}
