import { count, dollars, inSeconds } from '../../client/amounts.ts';
import { shortId } from '../../client/short-id.ts';
import type { Estimate } from '../../experiments/running/estimate.ts';
import { outOf } from '../../experiments/statistics.ts';
import type { Experiment } from '../../model/experiment.ts';
import type { Finding } from '../../model/finding.ts';
import { chosenEdit } from '../../model/fix.ts';
import { onOneLine, shorten } from '../../model/message.ts';
import type { DebugRun } from '../../model/run.ts';

export type SearchKind = 'blame' | 'fix';

const SHOWN_FINDINGS = 3;
/** A longer message is split or cut by some channels. */
const MAX_PATCH_LENGTH = 1200;
export const NO_CONTENT = 'This is a group, so no content is shown.';

export const HELP = [
  '/ocdt: the last turn here, with its findings. It is pinned.',
  "/ocdt problems: this agent's problems, the worst first.",
  '/ocdt why SENTENCE: what finding the cause would cost. The sentence says what ought to have happened.',
  '/ocdt fix SENTENCE: the same for finding and proving a fix.',
  '/ocdt go: start that search. /ocdt why, or /ocdt fix: its answer. /ocdt stop: end it.',
  '/ocdt apply: write the patch that was shown. /ocdt undo: take it back.',
].join('\n');

/** The host takes `[[...]]` and `MEDIA:` in a reply for its own directives, and may do so within code too. */
const withoutDirectives = (text: string): string => text.replace(/\[(?=\[)/g, '[ ').replace(/(MEDIA):/gi, '$1 :');

/** Recorded text as one line of code, which a chat shows as it is. */
export function quote(text: string, length = 200): string {
  const line = shorten(onOneLine(text), length);
  return `\`${withoutDirectives(line.replaceAll('`', "'"))}\``;
}

export function turnReply(run: DebugRun, findings: readonly Finding[], inGroup: boolean): string {
  const { modelCalls = 0, toolCalls = 0, failedToolCalls = 0, usage } = run.totals ?? {};
  const figures = [
    run.endedAt !== undefined && inSeconds(run.endedAt - run.startedAt),
    count(modelCalls, 'model call'),
    count(toolCalls, 'tool call') + (failedToolCalls > 0 ? ` (${failedToolCalls} failed)` : ''),
    count(usage?.total ?? 0, 'token'),
    usage?.cost !== undefined && dollars(usage.cost),
  ];
  const kinds = [...new Set(findings.map(({ kind }) => kind.replaceAll('_', ' ')))];
  const more = findings.length - SHOWN_FINDINGS;
  const content = [
    run.prompt && `Asked: ${quote(run.prompt.preview, 120)}`,
    run.error !== undefined && `Error: ${quote(run.error)}`,
    ...findings.slice(0, SHOWN_FINDINGS).map(({ message }) => `Finding: ${quote(message, 300)}`),
    more > 0 && `And ${count(more, 'more finding')}.`,
  ];
  return [
    `Last turn: ${run.status}, ${figures.filter(Boolean).join(', ')}.`,
    ...(inGroup ? [kinds.length > 0 && `Findings: ${kinds.join(', ')}.`, NO_CONTENT] : content),
    findings.length === 0 && 'No findings.',
    // A caller can choose a run's id.
    inGroup ? 'It is pinned.' : `Pinned as ${quote(shortId(run.runId))}.`,
    'To find a cause: /ocdt why, and what ought to have happened.',
  ]
    .filter(Boolean)
    .join('\n');
}

export function estimateReply(kind: SearchKind, { trials, tokens, cost, upTo, budget }: Estimate): string {
  const price = cost === undefined ? '; the price is not known' : `, or ${dollars(cost)}`;
  const limit = count(budget.maxTokens, 'token');
  const most = upTo.cost === undefined ? count(upTo.tokens, 'token') : dollars(upTo.cost);
  return [
    `${kind === 'fix' ? 'Proving a fix' : 'Finding the cause'} takes about ${count(trials, 'rerun')} and ${count(tokens, 'token')}${price}. If it is hard to find, it takes up to ${most}.`,
    `It stops at ${count(budget.maxTrials, 'rerun')}${cost === undefined ? ` or ${limit}` : `, ${limit} or ${dollars(budget.maxCost)}`}. No tool has a real effect.`,
    'Send /ocdt go to start.',
  ].join('\n');
}

export function answerReply({ status, stopReason, blame }: Experiment, trials: number, inGroup: boolean): string {
  if (status === 'running') return `The search is running: ${count(trials, 'rerun')} so far. Ask again with /ocdt why.`;
  const { withCause, withoutCause, verdict = 'inconclusive' } = blame ?? {};
  const ending = status === 'completed' ? '' : ` The search was ${status === 'failed' ? 'ended by an error' : status}.`;
  const content = [
    blame && quote(blame.summary, 900),
    blame?.text !== undefined && `The text: ${quote(blame.text, 400)}`,
    blame && `Next: ${quote(blame.advice, 400)}`,
    stopReason !== undefined && quote(stopReason),
    'To search for a fix: /ocdt fix.',
  ];
  return [
    `The answer is ${verdict}, after ${count(trials, 'rerun')}.${ending}`,
    withCause &&
      withoutCause &&
      `Without the cause ${outOf(withoutCause)} reruns passed, and with it ${outOf(withCause)}.`,
    ...(inGroup ? [NO_CONTENT] : content),
  ]
    .filter(Boolean)
    .join('\n');
}

/** The whole patch as a block of code, or undefined where a chat cannot show all of it. */
export function patchBlock(patch: string): string | undefined {
  const shown = withoutDirectives(patch.trimEnd().replaceAll('\r\n', '\n'))
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, '\uFFFD')
    .replace(/([`~])(?=\1)/g, '$1 ');
  return shown.length > MAX_PATCH_LENGTH ? undefined : `\`\`\`diff\n${shown}\n\`\`\``;
}

/** `block` is the patch, where it may be shown. */
export function fixReply(search: Experiment, trials: number, inGroup: boolean, block: string | undefined): string {
  const { status, stopReason, fix, experimentId } = search;
  if (status === 'running') return `The search is running: ${count(trials, 'rerun')} so far. Ask again with /ocdt fix.`;
  const head = `The fix is ${(fix?.verdict ?? 'unproved').replace('passes_today', 'not needed').replace('breaks', 'harmful').replace('_', ' ')}, after ${count(trials, 'rerun')}.`;
  if (inGroup) return `${head} ${NO_CONTENT} See it with: ocdt fix ${experimentId}`;
  const edit = fix && chosenEdit(fix);
  const isPatch = fix?.verdict === 'proved' && !edit?.manual;
  const applying = block
    ? 'Send /ocdt apply to write it.'
    : `The patch is too long to show here. See it with: ocdt fix ${experimentId}`;
  return [
    head,
    fix && quote(fix.summary, 900),
    edit?.manual && quote(edit.manual.instruction, 2500),
    block,
    ...(fix?.warnings ?? []).map((warning) => `Mind: ${quote(warning, 600)}`),
    fix?.advice && `Next: ${quote(fix.advice, 400)}`,
    stopReason !== undefined && quote(stopReason),
    isPatch && (fix.appliedAt === undefined ? applying : 'It is applied. Send /ocdt undo to take it back.'),
  ]
    .filter(Boolean)
    .join('\n');
}

/** It comes long after the command, when its reader may no longer be the owner, so it holds no content. */
export function endNotice({ design, status, blame, fix }: Experiment): string {
  const outcome = status === 'completed' ? (fix ?? blame)?.verdict.replace('_', ' ') : status;
  const [what, word] = design.kind === 'fix' ? ['a fix', 'fix'] : ['the cause', 'why'];
  return `The search for ${what} has ended: ${outcome}. Send /ocdt ${word} to see it.`;
}
