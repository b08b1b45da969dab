/** Whether an edit breaks a saved case or a good run. The control is today's agent, so only the edit is on trial. */
import type { CaseResult, CheckCase, CheckDesign, Trait } from '../../model/check.ts';
import type { Trial } from '../../model/experiment.ts';
import { type Assessment, assessCase } from '../check/assess.ts';

const DESIGN: CheckDesign = {
  kind: 'check',
  cases: [],
  changes: [],
  settings: {},
  minPassRate: 1,
  control: true,
  runsAtOnce: 1,
};

/** A case that passes nine times in ten must not veto every edit, so its expectations are weighed as one trait. */
const PASSES: Trait = { id: 'passes', kind: 'status', text: 'passes' };

const byItsOutcome = (trial: Trial): Trial => ({
  ...trial,
  differences:
    trial.outcome === 'invalid' ? undefined : { lost: trial.outcome === 'fail' ? [PASSES.id] : [], gained: [] },
});

function assessByExpectations(item: CheckCase, trials: readonly Trial[]): Assessment {
  const { next, result } = assessCase(
    { design: DESIGN, item: { ...item, expect: [], compares: 'everything' }, recorded: [PASSES], model: '' },
    trials.map(byItsOutcome),
  );
  const failure = (side: string): Trial | undefined =>
    trials.find(({ check, outcome }) => check?.side === side && outcome === 'fail');
  if (result.outcome === 'changed') {
    const changes = [{ description: `It misses its expectations. ${failure('change')?.reason}` }];
    return { next, result: { ...result, changes } };
  }
  const failsAnyway = result.outcome === 'cannot_tell' && !result.isSuspect && failure('control');
  const drift = failsAnyway && { isDrift: true, reason: 'It misses its expectations without the edit too.' };
  return { next, result: { ...result, ...drift, notes: [] } };
}

export function assessGuarded(item: CheckCase, recorded: readonly Trait[], trials: readonly Trial[]): Assessment {
  if (item.expect.length > 0) return assessByExpectations(item, trials);
  const { next, result } = assessCase({ design: DESIGN, item, recorded, model: '' }, trials);
  if (!result.isDrift) return { next, result };
  const reason = 'It no longer goes as recorded, with the edit or without it.';
  return { next, result: { ...result, outcome: 'cannot_tell', reason, changes: [], notes: [] } };
}

/** Where too many trials differ to call it noise, the edit does not get the benefit of the doubt. */
export const isBroken = ({ outcome, isSuspect }: CaseResult): boolean => outcome === 'changed' || isSuspect === true;
