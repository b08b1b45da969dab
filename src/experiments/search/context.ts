import { withChanges } from '../../model/change.ts';
import type { ExpandedContext } from '../../model/checkpoint.ts';
import type { Change, ToolDescription } from '../../model/fork-config.ts';
import { defined, isRecord } from '../../model/json.ts';
import { resultText, textOf } from '../../model/message.ts';
import { partsOfPrompt } from '../../model/openclaw-system-prompt.ts';
import { argsOf, type Call, type Step } from '../recording.ts';
import { CONTEXT, type Section } from './sections.ts';

export const PLACEHOLDER = '[omitted]';

/** A text of the context, and how a fork's edit names it. */
export type Passage = { lines: string[] } & (
  | { kind: 'system_prompt' }
  | { kind: 'earlier_turn'; index: number }
  | { kind: 'tool_result'; call: Call; step: number }
  | { kind: 'file'; path: string }
  // Its `lines` are sentences, each with the space after it.
  | { kind: 'tool_description'; name: string }
);

/** The lines from `start` up to `end`. */
export interface Span {
  passage: Passage;
  start: number;
  end: number;
}

export interface ContextSection extends Section {
  /** Where it is, as the object of "in". */
  location: string;
  /** The workspace file that it is part of, as the system prompt names it. */
  path?: string;
  spans: Span[];
}

type Tool = ToolDescription & { isUsed: boolean };

type Draft = Pick<ContextSection, 'location' | 'path' | 'spans' | 'firstSeen'>;

/** Up to this many lines are searched one by one. A longer text is first searched by its headings, or in blocks. */
const MAX_PARTS = 40;
/** A fork takes 500 edits of messages. */
const MAX_MESSAGES = 500;
const CHANCE_NEEDED = { system_prompt: 0.07, earlier_turn: 0.07, tool_result: 0.2, tool_description: 0.07, file: 0.2 };

const HEADING = /^#{1,6} +\S/;

export const linesOf = ({ passage, start, end }: Span): string[] => passage.lines.slice(start, end);
const hasText = (span: Span): boolean => linesOf(span).some((line) => line.trim() !== '');
const whole = (passage: Passage): Span => ({ passage, start: 0, end: passage.lines.length });

const joined = ({ kind }: Passage, lines: string[]): string => lines.join(kind === 'tool_description' ? '' : '\n');

export const textOfSection = ({ spans }: ContextSection): string =>
  spans
    .map((span) => joined(span.passage, linesOf(span)))
    .join('\n')
    .trim();

export function singleLines({ passage, start, end }: Span): Span[] {
  return Array.from({ length: end - start }, (_, at) => ({ passage, start: start + at, end: start + at + 1 })).filter(
    hasText,
  );
}

/** Splits a span before each of the given lines. */
function splitAt({ passage, start, end }: Span, before: number[]): Span[] {
  const starts = [start, ...before.filter((line) => line > start)];
  return starts.map((from, at) => ({ passage, start: from, end: starts[at + 1] ?? end })).filter(hasText);
}

function smallerSpans(spans: Span[]): Span[] {
  const lines = spans.flatMap(singleLines);
  if (lines.length <= MAX_PARTS) return lines;
  const [span] = spans;
  if (!span || spans.length > 1) return spans;
  const starts = lines.map(({ start }) => start);
  const byHeading = splitAt(
    span,
    starts.filter((line) => HEADING.test(span.passage.lines[line] ?? '')),
  );
  if (byHeading.length > 1 && byHeading.length <= 2 * MAX_PARTS) return byHeading;
  const blockSize = Math.ceil(lines.length / MAX_PARTS);
  return splitAt(
    span,
    starts.filter((_, at) => at % blockSize === 0),
  );
}

const locationOf = ({ passage }: Span): string | undefined =>
  passage.kind === 'tool_description' ? `the description of ${passage.name}` : undefined;

function sectionsOf(parentId: string, drafts: Draft[]): ContextSection[] {
  return drafts.map((draft, at) => {
    const id = `${parentId}/${at}`;
    let parts: ContextSection[] | undefined;
    const split = (): ContextSection[] => {
      const smaller = smallerSpans(draft.spans).map((span) => ({
        ...draft,
        location: locationOf(span) ?? draft.location,
        spans: [span],
      }));
      return smaller.length > 1 ? sectionsOf(id, smaller) : [];
    };
    return {
      ...draft,
      id,
      chanceNeeded: CHANCE_NEEDED[draft.spans[0]?.passage.kind ?? 'system_prompt'],
      parts() {
        parts ??= split();
        return parts;
      },
    };
  });
}

/** Each workspace file is one section, and so is the text under each of the host's own headings. */
function promptSections(systemPrompt: string): Draft[] {
  const passage: Passage = { kind: 'system_prompt', lines: systemPrompt.split('\n') };
  return partsOfPrompt(passage.lines)
    .map(({ start, end, path, heading }): Draft => {
      const section = heading === undefined ? 'the system prompt' : `the system prompt's section "${heading}"`;
      return { location: path?.split(/[\\/]/).at(-1) ?? section, path, spans: [{ passage, start, end }], firstSeen: 0 };
    })
    .filter(({ spans }) => spans.some(hasText));
}

/** The run's own prompt is no section: it is the task. */
function earlierTurns(messages: ExpandedContext['messages']): Draft[] {
  const promptIndex = messages.findLastIndex(({ role }) => role === 'user');
  const turns: Span[][] = [];
  for (let index = Math.max(0, promptIndex - MAX_MESSAGES); index < promptIndex; index += 1) {
    const span = whole({ kind: 'earlier_turn', index, lines: textOf(messages[index]).split('\n') });
    if (turns.length === 0 || messages[index]?.role === 'user') turns.push([]);
    if (hasText(span)) turns.at(-1)?.push(span);
  }
  return turns
    .map((spans, at): Draft => {
      const distance = turns.length - at;
      const location = distance === 1 ? 'the turn before this one' : `an earlier turn, ${distance} before this one`;
      return { location, spans, firstSeen: 0 };
    })
    .filter(({ spans }) => spans.length > 0);
}

function toolResults(steps: readonly Step[]): Draft[] {
  return steps.slice(0, -1).flatMap(({ calls }, at) =>
    calls
      .map((call) => ({
        location: `the result of ${call.name} at ${(call.after ?? call.first).index}`,
        spans: [whole({ kind: 'tool_result', call, step: at, lines: resultText(call.after?.result).split('\n') })],
        firstSeen: at + 1,
      }))
      .filter(({ spans }) => spans.some(hasText)),
  );
}

/** Each tool that the run used is a section, and the others are one together. */
function toolDescriptions(tools: readonly Tool[]): Draft[] {
  const spanOf = ({ name, description }: Tool): Span =>
    whole({ kind: 'tool_description', name, lines: description.split(/(?<=[.!?] +|\n)(?! )/) });
  const used = tools.filter(({ isUsed }) => isUsed).map((tool) => [spanOf(tool)]);
  const others = tools.filter(({ isUsed }) => !isUsed).map(spanOf);
  return [...used, others]
    .map((spans) => spans.filter(hasText))
    .flatMap((spans) => {
      const location =
        spans[0] && spans.length === 1 ? locationOf(spans[0]) : 'the descriptions of the tools that it did not use';
      return location && spans.length > 0 ? { location, spans, firstSeen: 0 } : [];
    });
}

/** A run whose context is searched. Its fork points are counted from `offset`. */
export interface Context {
  source: { opening: ExpandedContext; steps: readonly Step[] };
  tools: readonly Tool[];
  files: readonly { path: string; text: string; firstSeen: number; isSearched?: boolean }[];
  /** The calls whose results only quote a file or a tool's description, which is a section itself. */
  quotingCalls: readonly string[];
  offset: number;
}

const searchedFiles = (files: Context['files']): Draft[] =>
  files
    .filter(({ isSearched, text }) => isSearched && text.trim() !== '')
    .map(({ path, text, firstSeen }) => ({
      location: path,
      spans: [whole({ kind: 'file', path, lines: text.split('\n') })],
      firstSeen,
    }));

/** What could have misled each run: its system prompt's sections, its earlier turns, and its tools' results and descriptions. */
export function contextSections(contexts: readonly Context[]): ContextSection[] {
  const drafts = contexts.flatMap(({ source: { opening, steps }, tools, files, offset }) =>
    [
      ...promptSections(opening.systemPrompt ?? ''),
      ...earlierTurns(opening.messages),
      ...toolResults(steps),
      ...toolDescriptions(tools),
      ...searchedFiles(files),
    ].map((draft) => ({ ...draft, firstSeen: offset + draft.firstSeen })),
  );
  const quoting = new Set(contexts.flatMap(({ quotingCalls }) => quotingCalls));
  // They are left out after the numbering, so that the ids in stored trials keep their meaning.
  return sectionsOf(CONTEXT, drafts).filter(
    ({ spans: [span] }) => span?.passage.kind !== 'tool_result' || !quoting.has(span.passage.call.id),
  );
}

export function sectionById(sections: ContextSection[], id: string): ContextSection | undefined {
  const [, first, ...deeper] = id.split('/');
  const top = sections.find((section) => section.id === `${CONTEXT}/${first}`);
  return deeper.reduce((section, position) => section?.parts()[Number(position)], top);
}

function blankedText(passage: Passage, spans: Span[]): string {
  const kept: (string | undefined)[] = [...passage.lines];
  const placeholder = passage.kind === 'tool_description' ? `${PLACEHOLDER} ` : PLACEHOLDER;
  for (const { start, end } of spans) kept.fill(undefined, start, end)[start] = placeholder;
  return joined(
    passage,
    kept.filter((line) => line !== undefined),
  );
}

/** The change that gives a call another result, whether it `stands` at the fork point or is yet to be made. */
export function withResult(call: Call, result: string, stands: boolean): Change {
  const args = argsOf(call);
  return defined({
    edits: stands ? { toolResults: [{ toolCallId: call.id, result }] } : undefined,
    // A model that finds a result blanked tends to ask again, and would get the text back.
    mocks: isRecord(args) ? [{ tool: call.name, args, result }] : undefined,
  });
}

/** The change that puts a placeholder where each section was, in a fork from that step. Calls stay paired with their results. */
export function withoutSections(sections: readonly ContextSection[], step: number): Change {
  const byPassage = Map.groupBy(
    sections.flatMap(({ spans }) => spans),
    ({ passage }) => passage,
  );
  const changes = [...byPassage].map(([passage, blanked]): Change => {
    const text = blankedText(passage, blanked);
    switch (passage.kind) {
      case 'system_prompt':
        return { edits: { systemPrompt: { source: 'given', text } } };
      case 'earlier_turn':
        return { edits: { messages: [{ index: passage.index, text }] } };
      case 'tool_description':
        return { edits: { toolDescriptions: [{ name: passage.name, description: text.trim() }] } };
      // Only an edit to the file reaches what a search finds in it.
      case 'file':
        return {};
      default:
        return withResult(passage.call, text, passage.step < step);
    }
  });
  return withChanges<Change>({}, ...changes);
}
