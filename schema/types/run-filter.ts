import { type ConditionType, RUN_CONDITIONS, type RunFilter } from '../../src/store/contracts/filter.ts';
import { builder } from '../builder.ts';
import { FindingKindEnum } from '../findings/kind.ts';
import { RunModeEnum, RunStatusEnum } from './enums.ts';

const TYPES = {
  text: 'String',
  id: 'ID',
  flag: 'Boolean',
  time: 'DateTime',
  status: RunStatusEnum,
  mode: RunModeEnum,
  finding: FindingKindEnum,
} as const satisfies Record<ConditionType, unknown>;

export const RunFilterInput = builder.inputType('RunFilter', {
  description: 'Picks runs. Every condition that is given must hold.',
  fields: (t) =>
    Object.fromEntries(
      Object.entries(RUN_CONDITIONS).map(([name, { type, description }]) => [
        name,
        t.field({ type: TYPES[type], description }),
      ]),
    ),
});

/** A null condition counts as left out. */
export function filterOf(input: typeof RunFilterInput.$inferInput | null | undefined): RunFilter {
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value != null));
}
