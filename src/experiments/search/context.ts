import type { ExpandedContext } from '../../model/checkpoint.ts';
import type { Change, ForkEdits, Mock } from '../../model/fork-config.ts';
import { isRecord } from '../../model/json.ts';
import { resultText, textOf } from '../../model/message.ts';
import { partsOfPrompt } from '../../model/openclaw-system-prompt.ts';
import { argsOf, type Call, type Step } from '../recording.ts';
import { CONTEXT } from './cause.ts';
import type { Section } from './sections.ts';

export const PLACEHOLDER = '[omitted]';

/** A text of the context, and how a fork's edit names it. */
export type Passage = { lines: string[] } & (
  | { kind: 'system_prompt' }
  | { kind: 'earlier_turn'; index: number }
  | { kind: 'tool_result'; call: Call }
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

type Draft = Pick<ContextSection, 'location' | 'path' | 'spans' | 'firstSeen'>;

/** Up to this many lines are searched one by one. A longer text is first searched by its headings, or in blocks. */
const MAX_PARTS = 40;
/** A fork takes 500 edits of messages. */
const MAX_MESSAGES = 500;
const CHANCE_NEEDED = { system_prompt: 0.07, earlier_turn: 0.07, tool_result: 0.2 };

const HEADING = /^#{1,6} +\S/;

const linesOf = ({ passage, start, end }: Span): string[] => passage.lines.slice(start, end);
const hasText = (span: Span): boolean => linesOf(span).some((line) => line.trim() !== '');
const whole = (passage: Passage): Span => ({ passage, start: 0, end: passage.lines.length });

export const textOfSection = ({ spans }: ContextSection): string => spans.flatMap(linesOf).join('\n').trim();

function singleLines({ passage, start, end }: Span): Span[] {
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

function sectionsOf(parentId: string, drafts: Draft[]): ContextSection[] {
  return drafts.map((draft, at) => {
    const id = `${parentId}/${at}`;
    let parts: ContextSection[] | undefined;
    const split = (): ContextSection[] => {
      const smaller = smallerSpans(draft.spans).map((span) => ({ ...draft, spans: [span] }));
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
        spans: [whole({ kind: 'tool_result', call, lines: resultText(call.after?.result).split('\n') })],
        firstSeen: at + 1,
      }))
      .filter(({ spans }) => spans.some(hasText)),
  );
}

/** What could have misled a run: the sections of its system prompt, its earlier turns, and its tools' results. */
export function contextSections(opening: ExpandedContext, steps: readonly Step[]): ContextSection[] {
  const drafts = [
    ...promptSections(opening.systemPrompt ?? ''),
    ...earlierTurns(opening.messages),
    ...toolResults(steps),
  ];
  return sectionsOf(CONTEXT, drafts);
}

export function sectionById(sections: ContextSection[], id: string): ContextSection | undefined {
  const [first = 0, ...deeper] = id.split('/').slice(1).map(Number);
  return deeper.reduce((section, position) => section?.parts()[position], sections[first]);
}

function blankedText({ lines }: Passage, spans: Span[]): string {
  const kept: (string | undefined)[] = [...lines];
  for (const { start, end } of spans) kept.fill(undefined, start, end)[start] = PLACEHOLDER;
  return kept.filter((line) => line !== undefined).join('\n');
}

/** The change that puts a placeholder where each section was. Calls stay paired with their results. */
export function withoutSections(sections: readonly ContextSection[]): Change {
  if (sections.length === 0) return {};
  const edits: ForkEdits = {};
  const mocks: Mock[] = [];
  const spans = sections.flatMap((section) => section.spans);
  for (const [passage, blanked] of Map.groupBy(spans, (span) => span.passage)) {
    const text = blankedText(passage, blanked);
    if (passage.kind === 'system_prompt') {
      edits.systemPrompt = { source: 'given', text };
    } else if (passage.kind === 'earlier_turn') {
      edits.messages ??= [];
      edits.messages.push({ index: passage.index, text });
    } else {
      const { call } = passage;
      edits.toolResults ??= [];
      edits.toolResults.push({ toolCallId: call.id, result: text });
      // A model that finds a result blanked tends to ask again, and would get the text back.
      const args = argsOf(call);
      if (isRecord(args)) mocks.push({ tool: call.name, args, result: text });
    }
  }
  return { edits, mocks };
}
