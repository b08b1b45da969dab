/** Tells the user what a case holds, before it is committed. */
import { count } from '../client/amounts.ts';
import { argsOf, callsOf } from '../experiments/recording.ts';
import type { DescribeCall } from '../host/contract.ts';
import { blocksOf, resultText, textOf } from '../model/message.ts';
import { userWords } from '../model/openclaw-prompts.ts';
import { isPersonalFile } from '../model/openclaw-workspace.ts';
import type { Origin } from './origin.ts';

export const CASE_PART_KINDS = [
  'earlier_turns',
  'outside_results',
  'lookups',
  'images',
  'personal_files',
  'files',
] as const;

export interface CasePart {
  kind: (typeof CASE_PART_KINDS)[number];
  summary: string;
  /** A text or a path for each thing of this kind. */
  items: string[];
}

/** `excerpts` are the lines that stay of files which are otherwise left out. */
export function partsOf(
  { source, lookups }: Origin,
  files: { paths: string[]; excerpts: Map<string, string> },
  describeCall: DescribeCall,
): CasePart[] {
  const { messages } = source.opening;
  const calls = callsOf(source);
  const asked = messages.filter(({ role }) => role === 'user' || /summary/i.test(String(role))).slice(0, -1);
  const earlierResults = messages.filter(({ role }) => role === 'toolResult');
  const outside = calls.filter((call) => {
    const { kind, reads } = describeCall(call.name, argsOf(call), source.run.workspaceDir);
    return call.after && (kind === 'lookup' || kind === 'effect' || reads.outside);
  });
  const results = [
    ...earlierResults.map((result) => ({ toolName: String(result.toolName), result })),
    ...outside.map(({ name, after }) => ({ toolName: name, result: after?.result })),
  ];
  const images = [...messages, ...calls.map(({ after }) => after?.result), ...lookups.map(({ result }) => result)]
    .flatMap(blocksOf)
    .filter(({ type }) => type === 'image');
  const shown = ({ toolName, result }: { toolName: string; result: unknown }): string =>
    `${toolName}: ${resultText(result)}`;
  const personal = files.paths.filter(isPersonalFile);

  const part = (kind: CasePart['kind'], noun: string, rest: string, items: string[]): CasePart[] =>
    items.length > 0 ? [{ kind, summary: count(items.length, noun) + rest, items }] : [];
  return [
    part(
      'earlier_turns',
      'earlier turn',
      ' of the conversation',
      asked.map((message) => userWords(textOf(message))),
    ),
    part('outside_results', 'tool result', ' from outside the workspace or from earlier turns', results.map(shown)),
    part('lookups', 'answer', ' that look-ups gave', lookups.map(shown)),
    part(
      'images',
      'image',
      ', in which nothing can be hidden',
      images.map(({ mimeType }) => String(mimeType ?? 'image')),
    ),
    part(
      'personal_files',
      'file',
      ' of memory or about the user',
      personal.map((path) => (files.excerpts.has(path) ? `${path}, only: ${files.excerpts.get(path)}` : path)),
    ),
    part(
      'files',
      'file',
      ' of the workspace',
      files.paths.filter((path) => !isPersonalFile(path)),
    ),
  ].flat();
}
