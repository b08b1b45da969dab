import type { TurnFiguresFragment, TurnOutlineFragment } from '../../generated/graphql.ts';

/** A turn as the whole session lists it. */
export interface Listed extends TurnOutlineFragment {
  /** From 1. The branches of one turn share its number. */
  number: number;
  /** From 1, for a turn that has more than one branch. */
  branch?: number;
}

export type Figures = ReadonlyMap<string, TurnFiguresFragment>;

/** How many turns are shown on each side of the one that the address names. */
const REACH = 25;
const MAX_COLUMNS = 80;

export function numbered(turns: readonly TurnOutlineFragment[], figures?: Figures | null): Listed[] {
  const branches = new Map<string, { first: Listed; count: number }>();
  let last = 0;
  return turns.map((turn) => {
    const siblings = branches.get(figures?.get(turn.id)?.branchedFrom?.id ?? '');
    const listed: Listed = { ...turn, number: siblings?.first.number ?? last + 1 };
    if (siblings) {
      siblings.count += 1;
      siblings.first.branch = 1;
      listed.branch = siblings.count;
    }
    branches.set(turn.id, siblings ?? { first: listed, count: 1 });
    last = listed.number;
    return listed;
  });
}

export const turnName = ({ number, branch }: Listed): string => `Turn ${number}${branch ? `, branch ${branch}` : ''}`;

/** The stretch of turns to show: around the one at `at`, or with none (-1), the latest. */
export function stretchAround(at: number, total: number): [from: number, to: number] {
  const from = Math.max(0, Math.min(at < 0 ? total : at - REACH, total - 2 * REACH));
  return [from, Math.min(total, from + 2 * REACH)];
}

export interface Column {
  /** The one of its turns whose context grew largest. */
  turn: Listed;
  /** Null where none of its turns reported any. */
  tokens: number | null;
  isCompacted: boolean;
}

/** A column for each turn, or in a long session for each few, so that no peak is lost. */
export function columnsOf(turns: readonly Listed[], figures: Figures): Column[] {
  const width = Math.ceil(turns.length / MAX_COLUMNS);
  const tokensOf = ({ id }: Listed): number | null => figures.get(id)?.peakContextTokens ?? null;
  return [...Map.groupBy(turns, (_, at) => Math.floor(at / width)).values()].map((group) => {
    const turn = group.reduce((most, each) => ((tokensOf(each) ?? 0) > (tokensOf(most) ?? 0) ? each : most));
    return { turn, tokens: tokensOf(turn), isCompacted: group.some(({ id }) => figures.get(id)?.compactions.length) };
  });
}
