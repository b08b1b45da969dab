import { dollars } from '../../../src/client/amounts.ts';
import type { ExperimentReportFragment, ExperimentRowFragment } from '../../generated/graphql.ts';
import { compact, words } from '../format.ts';

export type Report = ExperimentReportFragment;

export const spendOf = ({ total, cost }: { total: number; cost: number | null }): string =>
  `${compact(total)} tokens${cost ? `, ${dollars(cost)}` : ''}`;

const KIND_NAMES = {
  BLAME: 'Why did this happen?',
  FIX: 'Fix it',
  COMPARISON: 'Repeated forks',
  CHECK: 'Does it still work?',
};

export const kindName = (kind: Report['kind']): string => KIND_NAMES[kind];

export const expectedOf = ({ kind, expectations }: Pick<Report, 'kind' | 'expectations'>): string =>
  expectations.join(', and ') || (kind === 'CHECK' ? 'it goes as recorded' : 'the run completes');

export const TRIAL_WORDS = { PASS: 'passed', FAIL: 'failed', VOID: 'invalid' };
export const TRIAL_TONES = { PASS: 'good', FAIL: 'bad', VOID: 'warn' };

/** What an experiment has come to, in a few words. */
export function outcomeOf({ status, blame, fix, check, variants }: ExperimentRowFragment): {
  text: string;
  tone: string;
} {
  const said = (name: string, isGood: boolean) => ({ text: words(name).toLowerCase(), tone: isGood ? 'good' : 'warn' });
  if (status !== 'COMPLETED') return { ...said(status, false), ...(status === 'RUNNING' && { tone: 'given' }) };
  if (fix) return said(fix.appliedAt ? 'APPLIED' : fix.verdict, fix.verdict === 'PROVED');
  if (blame) return said(blame.verdict, blame.verdict === 'CONFIRMED');
  if (!check)
    return {
      text: variants
        .map(({ passed, failed }) => `${passed}/${passed + failed}`)
        .slice(0, 4)
        .join(', '),
      tone: '',
    };
  const changed = check.runs.filter(({ outcome }) => outcome === 'CHANGED').length;
  const isUnchanged = check.runs.every(({ outcome }) => outcome === 'UNCHANGED' || outcome === 'SKIPPED');
  return changed > 0
    ? { text: `${changed} changed`, tone: 'bad' }
    : said(isUnchanged ? 'UNCHANGED' : 'CANNOT_TELL', isUnchanged);
}

/** The newest experiment that said what ought to happen. */
export const earlierQuestion = <Asked extends { expect: unknown[] }>(experiments: Asked[]): Asked | undefined =>
  experiments.find(({ expect }) => expect.length > 0);
