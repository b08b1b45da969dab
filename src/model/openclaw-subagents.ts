import { insideJson } from './json.ts';

/** How OpenClaw tells a parent what its sub-agent answered. */

const asIs = (text: string): string => text;
const asPromptData = (text: string): string => text.replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** The ways in which a report spells the answer, with what stands around it there. */
const REPORTS = [
  { spell: asPromptData, before: '\n', after: '\n</prompt-data>' },
  ...[asIs, insideJson].map((spell) => ({ spell, before: spell('\n\n'), after: spell('\n\nStats:') })),
];
/** For a text of no known form. */
const MENTIONS = [asIs, insideJson, asPromptData].map((spell) => ({ spell, before: '', after: '' }));

/** A report quotes the task before the answer, so the last place counts. */
function replaceLast(text: string, forms: typeof REPORTS, answer: string, other: string): string | undefined {
  for (const { spell, before, after } of forms) {
    const old = before + spell(answer) + after;
    const at = text.lastIndexOf(old);
    if (at >= 0) return text.slice(0, at) + before + spell(other) + after + text.slice(at + old.length);
  }
  return undefined;
}

/** The text with another answer in place of the sub-agent's, or undefined if it does not hold that one. */
export function withOtherAnswer(
  text: string,
  child: { runId: string; answer: string },
  other: string,
): string | undefined {
  const reported = replaceLast(text, REPORTS, child.answer, other);
  // Beside any report, the runtime context lists the answer as JSON within JSON, and may cut it short.
  const listed = new RegExp(
    String.raw`(run_json=\\"${RegExp.escape(child.runId)}\\";.*?result_json=\\").*?(\\"; result_truncated=)\w+`,
  );
  if (!listed.test(text)) return reported ?? replaceLast(text, MENTIONS, child.answer, other);
  return (reported ?? text).replace(listed, (_, start, end) => `${start}${insideJson(insideJson(other))}${end}false`);
}
