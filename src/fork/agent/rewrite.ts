import { posix } from 'node:path';
import { structuredPatch } from 'diff';
import type { DescribedCall } from '../../host/contract.ts';
import { overlap } from '../../host/effects.ts';
import { targetOf } from '../../model/call-target.ts';
import type { ChangedFile } from '../../model/fork-config.ts';
import { insideJson, toJson } from '../../model/json.ts';
import { type Message, requestedCalls, resultText, textOf, withText } from '../../model/message.ts';
import { withResultText } from '../../model/openclaw-results.ts';
import { shapesAgent } from '../../model/openclaw-workspace.ts';
import type { Describe } from '../decide/known-call.ts';

/** A shorter text may well stand in a result that has nothing to do with its file. */
const MIN_TELLING_LENGTH = 80;
const MAX_EDITED_LINES = 1000;

export interface Rewritten {
  result: Message;
  /** Why the result may still depend on the old text of a file. */
  doubt?: string;
  /** It was worked out anew from the fork's files. */
  isFromFiles?: boolean;
}

/** Each result of a conversation, with the call that it answers. */
export function answeredCallsIn(messages: readonly Message[], describe: Describe) {
  const asked = new Map<unknown, DescribedCall>();
  return messages.flatMap((result, index) => {
    for (const call of requestedCalls(result)) {
      const { toolName, args } = targetOf(call);
      asked.set(call.id, describe(toolName, args));
    }
    const call = result.role === 'toolResult' ? asked.get(result.toolCallId) : undefined;
    return call ? { index, call, result } : [];
  });
}

export const readsFile = (call: DescribedCall, path: string): boolean =>
  overlap(call.reads, { files: [path], outside: false });

/** Puts the new text of files into a result that has their old text. Gives the very same message if it has none. */
export function rewritten(call: DescribedCall, result: Message, files: readonly ChangedFile[]): Rewritten {
  let text = resultText(result);
  let doubt: string | undefined;
  for (const file of files.filter(({ path }) => !call.writes.files.includes(path))) {
    // Saving a file need not have changed it.
    if (file.text !== undefined && file.text === file.before && !call.resultFor) continue;
    if (call.resultFor) {
      const whole = file.text === undefined ? `There is no file ${file.path}.` : call.resultFor(file.text, file.path);
      if (whole !== undefined) return { result: saying(result, whole, { isError: file.text === undefined }) };
    }
    const isNamed =
      call.reads.files.some((path) => `${file.path}/`.startsWith(`${path}/`)) ||
      toJson(call.args).includes(lastTwoNames(file.path));
    const patched = withNewText(text, file, isNamed);
    // A program may use any of the task's files without naming it, and a sub-agent any file at all.
    const mayDepend =
      isNamed ||
      call.awaitsDelegate ||
      (call.kind === 'shell' && !shapesAgent(file.path) && !file.path.endsWith('.md'));
    if (patched === undefined && mayDepend) doubt ??= `it was made without the change to ${file.path}`;
    text = patched ?? text;
  }
  return { result: saying(result, text, { isError: result.isError === true }), doubt };
}

/** Every skill has a `SKILL.md`, so the folder's name is needed too. */
const lastTwoNames = (path: string): string => path.split(posix.sep).slice(-2).join(posix.sep);

/** Gives the very same message if it says that already. */
export function saying(
  result: Message,
  text: string,
  { isError = false, details }: { isError?: boolean; details?: unknown } = {},
): Message {
  if (text === resultText(result) && isError === (result.isError === true)) return result;
  return { ...withText(result, textOf(withResultText(result, text, details))), details: undefined, isError };
}

/** Replaces the file's old text, whole or passage by passage, as it is or inside JSON. Undefined if none is there. */
function withNewText(result: string, { before, text = '' }: ChangedFile, isNamed: boolean): string | undefined {
  const [old, changed] = [before?.trim() ?? '', text.trim()];
  if (old === '' || (!isNamed && old.length < MIN_TELLING_LENGTH)) return undefined;
  const spellings = [(plain: string) => plain, insideJson, (plain: string) => insideJson(insideJson(plain))];
  for (const spell of spellings) {
    if (result.includes(spell(changed)) && !old.includes(changed)) return result;
    if (result.includes(spell(old))) return result.replaceAll(spell(old), () => spell(changed));
  }
  if (!isNamed) return undefined;
  const options = { context: 1, maxEditLength: MAX_EDITED_LINES };
  let patched = result;
  for (const { lines } of structuredPatch('', '', `${old}\n`, `${changed}\n`, '', '', options)?.hunks ?? []) {
    const [from = '', to = ''] = ['+', '-'].map((other) =>
      lines.flatMap((line) => (line.startsWith(other) ? [] : line.slice(1))).join('\n'),
    );
    if (from.trim() !== '' && patched.split(from).length === 2) patched = patched.replace(from, () => to);
  }
  return patched === result ? undefined : patched;
}
