import type { ExperimentReportFragment } from '../../generated/graphql.ts';
import { compact } from '../format.ts';

export type Report = ExperimentReportFragment;

export const experimentLink = (id: string): string => `#/experiments/${encodeURIComponent(id)}`;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const spendOf = ({ total, cost }: { total: number; cost: number | null }): string =>
  `${compact(total)} tokens${cost ? `, $${cost.toFixed(cost < 0.1 ? 4 : 2)}` : ''}`;

export const kindName = (kind: Report['kind']): string =>
  kind === 'BLAME' ? 'Why did this happen?' : 'Repeated forks';

export const expectedOf = (expectations: string[]): string => expectations.join(', and ') || 'the run completes';
