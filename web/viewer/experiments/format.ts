import type { ExperimentReportFragment } from '../../generated/graphql.ts';
import { compact } from '../format.ts';

export type Report = ExperimentReportFragment;

export const experimentLink = (id: string): string => `#/experiments/${encodeURIComponent(id)}`;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const spendOf = ({ total, cost }: { total: number; cost: number | null }): string =>
  `${compact(total)} tokens${cost ? `, $${cost.toFixed(cost < 0.1 ? 4 : 2)}` : ''}`;

const KIND_NAMES = { BLAME: 'Why did this happen?', COMPARISON: 'Repeated forks', CHECK: 'Does it still work?' };

export const kindName = (kind: Report['kind']): string => KIND_NAMES[kind];

export const expectedOf = ({ kind, expectations }: Pick<Report, 'kind' | 'expectations'>): string =>
  expectations.join(', and ') || (kind === 'CHECK' ? 'it goes as recorded' : 'the run completes');
