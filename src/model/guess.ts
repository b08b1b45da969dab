/** A change that might make a failed run pass, and how the user would make it. */
import type { Change } from './fork-config.ts';

const GUESS_SOURCES = ['last_good_run', 'repeated_text', 'lost_rule', 'other_model', 'proposer', 'search'] as const;
export type GuessSource = (typeof GUESS_SOURCES)[number];

const BLAME_CAUSES = [
  'decision',
  'step',
  'tool_result',
  'system_prompt',
  'earlier_turn',
  'skill',
  'file',
  'tool_description',
  'model',
  'missing_instruction',
  'lost_rule',
] as const;
export type BlameCause = (typeof BLAME_CAUSES)[number];

const GUESS_STATES = ['untried', 'screening', 'confirming', 'proved', 'dropped', 'untestable'] as const;
export type GuessState = (typeof GUESS_STATES)[number];

/** Replaces whole lines of a file. It still fits after other lines have changed. */
export interface TextEdit {
  /** From the workspace's root, or absolute for a file outside it. */
  path: string;
  /** Empty where lines are only added. */
  oldText: string;
  /** Empty where lines are only removed. */
  newText: string;
  /** Where it was in the recorded file, counted from 1. Without it, added lines go at the end. */
  line?: number;
}

/** Where some text reached the model. */
export interface Place {
  /** In words, as the object of "in". */
  location: string;
  text: string;
  /** The file that holds it. */
  path?: string;
  /** Where the text starts in that file, counted from 1. It is known only where the file was recorded. */
  line?: number;
  /** The ToolCall whose result holds it. */
  toolCallId?: string;
}

export interface Guess {
  /** What its trials have that the run lacked, as in "without AGENTS.md, line 7". It can quote recorded text. */
  name: string;
  source: GuessSource;
  cause: BlameCause;
  /** The first model call that the change reaches. Those of sub-agents are numbered on from the run's own. */
  forkPoint: number;
  change: Change;
  /** The part of the change that can be made in files. */
  edits: TextEdit[];
  /** The text that it takes out, or else the text that it puts in. */
  places: Place[];
  /** The position of an earlier guess that makes this change and others. */
  partOf?: number;
  /** Set where the change is made in the run of a sub-agent, to whose workspace the paths then belong. */
  subagentRunId?: string;
}

const linesIn = (text: string): string[] => (text === '' ? [] : text.split(/\r?\n/));

/** Where `wanted` stands in `lines`, whatever the space around each. Of several places, the nearest to `near`. */
export function placeOfLines(lines: readonly string[], wanted: readonly string[], near = 0): number | undefined {
  const trimmed = wanted.map((line) => line.trim());
  const places = [...lines.keys()].filter((start) => trimmed.every((line, at) => lines[start + at]?.trim() === line));
  return places.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0];
}

/** The text after the edits, with its own line endings and byte-order mark. Undefined if an `oldText` is not in it. */
export function editedText(text: string, edits: readonly Omit<TextEdit, 'path'>[]): string | undefined {
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.slice(mark.length).match(/[^\n]*\n|[^\n]+/g) ?? [];
  // From the end, so that one edit does not move the line of the next.
  const inOrder = edits.toSorted((a, b) => (b.line ?? 0) - (a.line ?? 0));
  for (const { oldText, newText, line } of inOrder) {
    const old = linesIn(oldText);
    const near = line === undefined ? lines.length : Math.min(line - 1, lines.length);
    const start = old.length === 0 ? near : placeOfLines(lines, old, near);
    if (start === undefined) return undefined;
    const added = linesIn(newText).map((each) => each + ending);
    if (added.length > 0 && lines[start - 1]?.endsWith('\n') === false) lines[start - 1] += ending;
    lines.splice(start, old.length, ...added);
  }
  return mark + lines.join('');
}
