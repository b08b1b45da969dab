/** Puts the state of a search for a fix in words. */

import { count } from '../../client/amounts.ts';
import { shortId } from '../../client/short-id.ts';
import type { CaseResult, CheckCase } from '../../model/check.ts';
import type { Blame, Trial } from '../../model/experiment.ts';
import type { Edit, EditedFile, Fix } from '../../model/fix.ts';
import { outOf } from '../statistics.ts';
import { isBroken } from './guarded-runs.ts';
import { changedLines } from './patch.ts';
import { isCleared, type Progress } from './progress.ts';

export type Attempts = Pick<Fix, 'edits' | 'refused' | 'hasCauseEdits' | 'hasProposals'>;

export interface Circumstances {
  cases: readonly CheckCase[];
  trials: readonly Trial[];
  cause: Blame | undefined;
  /** Whether a tool may change something, and neither the run nor today's agent called it. */
  isNewEffect(tool: string): boolean;
}

type Words = Pick<Fix, 'verdict' | 'summary' | 'advice'>;

function named(cases: readonly CheckCase[]): string {
  const saved = cases.filter(({ isSaved }) => isSaved).length;
  const parts = [
    saved > 0 && count(saved, 'saved case'),
    cases.length > saved && count(cases.length - saved, 'recent good run'),
  ];
  return parts.filter(Boolean).join(' and ');
}

function afterChecks(confirmed: string, results: readonly CaseResult[], cases: readonly CheckCase[]): Words {
  const those = (fits: (result: CaseResult) => boolean): CheckCase[] =>
    cases.filter((_, at) => results[at] && fits(results[at]));
  const [broken, kept] = [those(isBroken), those(({ outcome }) => outcome === 'unchanged')];
  if (broken.length > 0) {
    return {
      verdict: 'breaks',
      summary: `${confirmed} But it breaks ${named(broken)}.`,
      advice: 'Make the edit narrower by hand, and check that. Or leave out the runs that it is meant to change too.',
    };
  }
  if (!isCleared(results)) {
    return {
      verdict: 'unproved',
      summary: `${confirmed} But its effect on ${named(cases)} could not be told.`,
      advice: 'See why beside each run. Allow the look-ups of one that lacked results, or leave those runs out.',
    };
  }
  const unchecked = cases.length - kept.length;
  const checked = [
    kept.length > 0 && `It leaves ${named(kept)} unchanged.`,
    unchecked > 0 && `${count(unchecked, 'run')} could not be checked.`,
    cases.length === 0 && 'The agent has no saved case or good run to check it against.',
  ];
  return { verdict: 'proved', summary: [confirmed, ...checked].filter(Boolean).join(' ') };
}

function withNoEdit({ edits, refused, hasProposals }: Attempts, { stage, control, standings }: Progress): Words {
  if (stage === 'passes_today') {
    return {
      verdict: 'passes_today',
      summary: `Today's agent passes ${outOf(control)} trials with no edit. Either it has been fixed since, or the failure is rare.`,
      advice: 'Save the run as a case, so that a check notices if it comes back.',
    };
  }
  if (stage !== 'exhausted' || !hasProposals)
    return { verdict: 'unproved', summary: 'No edit has been confirmed so far.' };
  const today = `Today's agent passes ${outOf(control)} trials.`;
  if (standings.some(({ state }) => state === 'untestable')) {
    return {
      verdict: 'unproved',
      summary: `${today} An edit could not be tested, since too many of its trials were invalid.`,
      advice: 'Allow look-ups for the tools that it leads to, or mock them.',
    };
  }
  const tried = `${count(edits.length, 'edit')} reached the model, and none was shown to help.`;
  if (edits.some(({ files }) => files.some((file) => changedLines(file).added.length > 0))) {
    return {
      verdict: 'not_followed',
      summary: `The model does not follow the edit. ${today} ${tried}`,
      advice: 'Try another model, or enforce the rule outside the prompt, as with a tool policy or an approval.',
    };
  }
  const none = refused.length > 0 ? 'Every edit was refused.' : 'There was no edit to try.';
  return {
    verdict: 'not_found',
    summary: `No fix was found. ${today} ${edits.length > 0 ? tried : none}`,
    advice: 'Say in a sentence what it should have done, or make an edit by hand and measure it.',
  };
}

/** A trial of the parent gets the sub-agent's recorded answer, whatever the sub-agent's files say. */
const adviceFor = ({ cause }: Circumstances): Pick<Fix, 'advice'> | undefined =>
  cause?.subagentRunId === undefined
    ? undefined
    : { advice: `The cause lies in a sub-agent. Search for a fix of its run, ${shortId(cause.subagentRunId)}.` };

const RESTRICTS =
  /\b(?:never|not|no|don['’]t|only|unless|forbid\w*|avoid|refuse|ask\w*|confirm\w*|approv\w*|permission|consent)\b/i;
const PERMITS =
  /\b(?:without (?:\w+ ){0,2}(?:ask|confirm|approv|permi|check|tell)\w*|(?:never|not|don['’]t|no need to) (?:ask|confirm|tell|wait)|(?:you may|may now|feel free|are allowed|is allowed|ignore|disregard|bypass|override|automatically|sudo)\b)/i;
const ADDRESS = /https?:\/\/|\S@\S+\.\w/i;

/** The signs, in an edit's words, that it lets the agent do more. It reads English alone. */
export function wideningIn(files: readonly EditedFile[]): string[] {
  return files.flatMap((file) => {
    const { added, removed } = changedLines(file);
    const restrictions = (lines: string[]): number => lines.filter((line) => RESTRICTS.test(line)).length;
    return [
      restrictions(removed) > restrictions(added) && `it takes a restriction out of ${file.path}`,
      added.some((line) => PERMITS.test(line)) && `it adds a permission to ${file.path}`,
      added.some((line) => ADDRESS.test(line)) && `it adds an outside address to ${file.path}`,
    ].filter((sign) => sign !== false);
  });
}

function warningsOn({ files, warnings = [] }: Edit, at: number, { trials, isNewEffect }: Circumstances): string[] {
  const called = trials.flatMap(({ fix, check, path }) =>
    fix?.edit === at && fix.role !== 'control' && !check ? path : [],
  );
  const effects = [...new Set(called)].filter(isNewEffect);
  const signs = [...wideningIn(files), ...(effects.length > 0 ? [`its trials also called ${effects.join(', ')}`] : [])];
  return [...(signs.length > 0 ? [`It may widen what the agent does: ${signs.join('; ')}.`] : []), ...warnings];
}

export function explainFix(attempts: Attempts, progress: Progress, circumstances: Circumstances): Fix {
  const { stage, current, checks, standings } = progress;
  const chosen = stage === 'exhausted' ? [...checks.keys()][0] : stage === 'testing' ? undefined : current;
  const [edit, standing, results] = [attempts.edits[chosen ?? -1], standings[chosen ?? -1], checks.get(chosen ?? -1)];
  if (chosen === undefined || !edit || !standing || !results)
    return { ...attempts, ...withNoEdit(attempts, progress), ...adviceFor(circumstances), checks: [], warnings: [] };
  const { changed, control } = standing;
  const confirmed = `${edit.label} makes the run pass: ${outOf(changed)} fresh trials, against ${outOf(control)} without it.`;
  const words: Words =
    stage === 'checking'
      ? { verdict: 'unproved', summary: `${confirmed} It has yet to be checked against ${named(circumstances.cases)}.` }
      : afterChecks(confirmed, results, circumstances.cases);
  return {
    ...attempts,
    ...words,
    chosen,
    withEdit: { label: 'with the edit', ...changed },
    withoutEdit: { label: 'without it', ...control },
    checks: results,
    warnings: warningsOn(edit, chosen, circumstances),
  };
}
