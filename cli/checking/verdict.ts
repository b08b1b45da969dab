import { inFlagTerms } from '../advice.ts';
import { EXIT, type ExitCode } from '../errors.ts';
import type { Report } from '../experiments/service.ts';

type CheckedRun = NonNullable<Report['check']>['runs'][number];

/** One run of a check, as `--json` prints it. */
export interface Verdict extends Omit<CheckedRun, 'run' | 'example' | 'outcome'> {
  /** The trial that shows the verdict best. */
  forkId: string | null;
  prompt: string | null;
  outcome: Lowercase<CheckedRun['outcome']>;
  experimentIds: string[];
}

/** A run that is still undecided when its check has ended is an error. */
export function verdictsOf({ id, check, status, stopReason }: Report): Verdict[] {
  return (check?.runs ?? []).map(({ run, example, outcome, reason, ...rest }) => {
    const isLeftOver = outcome === 'PENDING' && status !== 'RUNNING';
    return {
      ...rest,
      forkId: example?.id ?? null,
      prompt: run?.promptPreview ?? null,
      outcome: isLeftOver ? 'error' : (outcome.toLowerCase() as Verdict['outcome']),
      reason: isLeftOver ? `The check ended before this run was decided. ${stopReason}` : reason && inFlagTerms(reason),
      experimentIds: [id],
    };
  });
}

export function exitCodeOfCheck(verdicts: Verdict[]): ExitCode {
  const has = (wanted: Verdict['outcome']): boolean => verdicts.some(({ outcome }) => outcome === wanted);
  if (has('error')) return EXIT.error;
  if (has('changed')) return EXIT.differs;
  return has('unchanged') && !has('cannot_tell') ? EXIT.ok : EXIT.error;
}
