import type { AgentPlace, ProblemKind, ProblemNote } from '../../model/problem.ts';
import type { Spend } from '../../model/usage.ts';
import type { RunFilter } from './filter.ts';

/** What a problem's runs add up to. The spend is what they wasted, where a finding says, and else all that they took. */
export interface ProblemTotals extends Spend {
  problemId: string;
  kind: ProblemKind;
  runs: number;
}

export interface ProblemPlace extends AgentPlace {
  problemId: string;
  runs: number;
  lastSeenAt: number;
}

export interface ProblemQuery {
  /** Only the runs that match count. */
  filter?: RunFilter;
  only?: readonly string[];
  except?: readonly string[];
  idPrefix?: string;
}

/**
 * The stored runs, grouped by their problems. It holds no recorded words. The totals are kept as runs are written, so
 * with no filter a read takes no longer in a large store. `RunFilter.problem` gives a problem's runs.
 */
export interface ProblemStore {
  /** By harm, then by runs, then by spend. */
  ranked(query: ProblemQuery & { offset?: number; limit: number }, signal?: AbortSignal): Promise<ProblemTotals[]>;
  count(query: ProblemQuery, signal?: AbortSignal): Promise<number>;
  /** The agents that have each problem, that with the most runs first. */
  places(problemIds: readonly string[], filter?: RunFilter): Promise<ProblemPlace[]>;
  /** The days in UTC, counted from the epoch, on which it was seen. The oldest comes first. */
  days(problemId: string, firstDay: number, filter?: RunFilter): Promise<{ day: number; runs: number }[]>;
  notes(): Promise<ProblemNote[]>;
  saveNote(note: ProblemNote): Promise<void>;
  deleteNote(problemId: string, key: string): Promise<void>;
}
