/** The proof of a fix, as a pure function from its trials so far to the next ones. */
import type { CaseResult, CheckCase, Trait } from '../../model/check.ts';
import type { Trial } from '../../model/experiment.ts';
import type { Edit } from '../../model/fix.ts';
import { proveGuesses, type Standing } from '../search/proof.ts';
import { sizeOf, type Tally, tallyOf } from '../statistics.ts';
import { assessGuarded, isBroken } from './guarded-runs.ts';

/** The trials of today's agent that come first. Any confirmation needs this many controls, so they are not wasted. */
const FIRST_CONTROLS = 5;
const RUNS_AT_ONCE = 4;

export interface GuardedRun {
  item: CheckCase;
  recorded: readonly Trait[];
}

/** A trial to run. */
export type Wanted = Required<Pick<Trial, 'fix'>> & Pick<Trial, 'check'>;

export interface Progress {
  /** With `exhausted`, every edit has had its turn, and more may be added. */
  stage: 'reproducing' | 'passes_today' | 'testing' | 'checking' | 'checked' | 'exhausted';
  /** All trials of today's agent. */
  control: Tally;
  /** One for each edit. */
  standings: Standing[];
  /** The position of the edit that is under test, or has been checked. */
  current?: number;
  /** By edit, for those that fresh trials have confirmed. */
  checks: Map<number, CaseResult[]>;
  next: Wanted[];
}

function checkUnder(edit: number, guarded: readonly GuardedRun[], trials: readonly Trial[], suspects: Set<string>) {
  const byCase = Map.groupBy(trials, ({ fix, check }) => (fix?.edit === edit ? check?.case : undefined));
  const assessed = guarded.map(({ item, recorded }, at) => {
    const assess = (isRetest?: true) => {
      const own = (byCase.get(at) ?? []).filter(({ fix }) => fix?.isRetest === isRetest);
      const { result, next } = assessGuarded(item, recorded, own);
      return {
        result,
        next: next.map((probe): Wanted => ({ fix: { edit, isRetest }, check: { ...probe, case: at } })),
      };
    };
    const first = assess();
    if (!isBroken(first.result)) return first;
    // Among ten runs, one false alarm is too likely. An alarm stands unless new trials find the run unchanged.
    const second = assess(true);
    return second.next.length > 0 || second.result.outcome === 'unchanged' ? second : first;
  });
  const open = assessed.filter(({ next }) => next.length > 0);
  // Those that are likeliest to be broken go first, since the others then need not be paid for.
  const urgent = open.filter(({ result, next }) => suspects.has(result.runId) || next[0]?.fix.isRetest);
  return {
    results: assessed.map(({ result }) => result),
    next: (urgent.length > 0 ? urgent : open).slice(0, RUNS_AT_ONCE).flatMap(({ next }) => next),
  };
}

export function progressOf(
  edits: readonly Pick<Edit, 'partOf'>[],
  guarded: readonly GuardedRun[],
  trials: readonly Trial[],
): Progress {
  const observations = trials.flatMap(({ fix, check, ...trial }) =>
    fix && !check ? { ...trial, probe: { role: fix.role, guess: fix.edit, forkPoint: 0, sections: [] } } : [],
  );
  const controls = observations.filter(({ probe, outcome }) => probe.role === 'control' && outcome !== 'invalid');
  const [control, checks] = [tallyOf(controls), new Map<number, CaseResult[]>()];
  const missing = FIRST_CONTROLS - sizeOf(control);
  if (missing > 0) {
    const next = Array.from({ length: missing }, (): Wanted => ({ fix: { role: 'control' } }));
    return { stage: 'reproducing', control, standings: [], checks, next };
  }
  if (control.failed === 0) return { stage: 'passes_today', control, standings: [], checks, next: [] };

  const suspects = new Set<string>();
  for (;;) {
    const candidates = edits.map(({ partOf }, at) => ({ forkPoint: 0, partOf, isRuledOut: checks.has(at) }));
    const { standings, proved, underTest, next: probes } = proveGuesses(candidates, observations);
    const common = { control, standings, checks };
    if (proved === undefined) {
      const next = probes.map(({ role, guess }): Wanted => ({ fix: { role, edit: guess } }));
      return { ...common, stage: next.length > 0 ? 'testing' : 'exhausted', current: underTest, next };
    }
    const { results, next } = checkUnder(proved, guarded, trials, suspects);
    checks.set(proved, results);
    const broken = results.filter(isBroken);
    if (broken.length === 0)
      return { ...common, stage: next.length > 0 ? 'checking' : 'checked', current: proved, next };
    for (const { runId } of broken) suspects.add(runId);
  }
}

/** Whether the guarded runs leave a confirmed edit standing. Where none of them could be compared, nothing was checked. */
export function isCleared(results: readonly CaseResult[]): boolean {
  const tried = results.filter(({ outcome, isDrift }) => outcome !== 'skipped' && !isDrift);
  return !results.some(isBroken) && (tried.length === 0 || tried.some(({ outcome }) => outcome === 'unchanged'));
}
