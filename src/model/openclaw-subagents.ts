/** How OpenClaw tells a parent what its sub-agent answered. */

const asIs = (text: string): string => text;
const asPromptData = (text: string): string => text.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const asJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/**
 * The text with another answer in place of the sub-agent's, or undefined if it does not hold that one. A report quotes
 * the task before the answer, so the last place counts.
 */
export function withOtherAnswer(
  text: string,
  child: { runId: string; answer: string },
  other: string,
): string | undefined {
  // The runtime context lists the answer as JSON within JSON, and may cut it short.
  const listed = new RegExp(
    String.raw`(run_json=\\"${RegExp.escape(child.runId)}\\";.*?result_json=\\").*?(\\"; result_truncated=)\w+`,
  );
  if (listed.test(text)) return text.replace(listed, (_, start, end) => `${start}${asJson(asJson(other))}${end}false`);
  const spellings = text.includes('<prompt-data>') ? [asPromptData, asIs] : [asIs, asJson];
  for (const spell of spellings) {
    const old = spell(child.answer);
    const quoted = text.lastIndexOf(`\n${old}\n</prompt-data>`);
    const at = quoted >= 0 ? quoted + 1 : text.lastIndexOf(old);
    if (at >= 0) return text.slice(0, at) + spell(other) + text.slice(at + old.length);
  }
  return undefined;
}
