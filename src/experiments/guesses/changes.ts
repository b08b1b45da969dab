/** Turns text to take out or put in into a guess: a change that reaches wherever the text does, named as a user would edit it. */

import { posix } from 'node:path';
import { withChanges } from '../../model/change.ts';
import type { Change, FileEdit } from '../../model/fork-config.ts';
import {
  type BlameCause,
  editedText,
  type Guess,
  type GuessSource,
  type Place,
  type TextEdit,
} from '../../model/guess.ts';
import { defined, insideJson } from '../../model/json.ts';
import { resultText, shorten } from '../../model/message.ts';
import { partsOfPrompt } from '../../model/openclaw-system-prompt.ts';
import { isSkillFile } from '../../model/openclaw-workspace.ts';
import {
  type ContextSection,
  linesOf,
  PLACEHOLDER,
  textOfSection,
  withoutSections,
  withResult,
} from '../search/context.ts';
import type { Scene, SeenFile, SeenTool } from './scene.ts';

const TEXT_LENGTH = 4000;
/** A shorter line may well stand in a result that has nothing to do with its file. */
const MIN_TELLING_LENGTH = 20;
/** Some tools number the lines that they show. */
const LINE_NUMBER = /^ *\d+[\t→]/;

/** A guess in a scene, whose `forkPoint` is counted within that. */
export const guessIn = ({ offset, taken, source }: Scene, guess: Guess): Guess =>
  defined({
    ...guess,
    forkPoint: offset + guess.forkPoint,
    name: taken ? `${guess.name}, in the sub-agent` : guess.name,
    subagentRunId: taken && source.run.runId,
  });

export function causeIn({ path, promptPath }: SeenFile): BlameCause {
  if (promptPath !== undefined) return 'system_prompt';
  return isSkillFile(path) ? 'skill' : 'file';
}

export function placeIn({ path, promptPath, isWhole }: SeenFile, text: string, start: number | undefined): Place {
  const line = isWhole ? start : undefined;
  const file = promptPath !== undefined && posix.isAbsolute(path) ? posix.basename(path) : path;
  const name = isSkillFile(path) ? `the skill ${posix.basename(posix.dirname(path))}, ${path}` : file;
  const location = line === undefined ? name : `${name}, ${text.includes('\n') ? 'from ' : ''}line ${line}`;
  return defined({ location, text: shorten(text, TEXT_LENGTH), path: promptPath ?? path, line });
}

export const listed = (places: readonly Place[]): string =>
  [...new Set(places.map(({ location }) => location))].join(' and ');

export function fileOf({ files }: Scene, { path, spans: [span] }: ContextSection): SeenFile | undefined {
  const passage = span?.passage;
  if (passage?.kind === 'tool_result') return files.find(({ readBy }) => readBy.includes(passage.call.id));
  if (passage?.kind === 'earlier_turn') return files.find(({ readBy }) => readBy.includes(passage.index));
  if (passage?.kind === 'file') return files.find((file) => file.path === passage.path);
  return path === undefined ? undefined : files.find(({ promptPath }) => promptPath === path);
}

/** Where the section's lines stand in its file, from 0. A prompt lacks blank lines, so each is looked for after the last. */
function linesInFile(file: SeenFile, { spans }: ContextSection): number[] {
  const inFile = file.text.split('\n').map((line) => line.trim());
  return spans.flatMap(({ passage, start, end }) => {
    const from = passage.kind === 'system_prompt' ? passage.lines.lastIndexOf(`## ${file.promptPath}`, start) + 1 : 0;
    let next = 0;
    return passage.lines.slice(from, end).flatMap((line, at) => {
      const text = line.replace(LINE_NUMBER, '').trim();
      const found = text === '' ? -1 : inFile.indexOf(text, next);
      if (found >= 0) next = found + 1;
      return found >= 0 && from + at >= start ? found : [];
    });
  });
}

/** One edit for each run of lines, with the blank ones inside it. */
function removing({ path, text }: SeenFile, numbers: number[]): TextEdit[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  const runs: [start: number, end: number][] = [];
  for (const at of [...new Set(numbers)].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last && lines.slice(last[1], at).every((line) => line.trim() === '')) last[1] = at + 1;
    else runs.push([at, at + 1]);
  }
  return runs.map(([start, end]) => ({
    path,
    oldText: lines.slice(start, end).join('\n'),
    newText: '',
    line: start + 1,
  }));
}

/** Programs in a private copy use the task's other files, so only the texts that are meant for a model are changed. */
function changedFiles({ files }: Scene, edits: readonly TextEdit[]): FileEdit[] {
  return [...Map.groupBy(edits, ({ path }) => path)].flatMap(([path, own]) => {
    const file = files.find((each) => each.path === path);
    const text = editedText(file?.text ?? '', own);
    return text !== undefined && file?.isWhole !== false && path.endsWith('.md') ? { path, text } : [];
  });
}

/** Takes a file's lines out of the results that quote them, where no changed file does that. */
function scrubbedResults(
  scene: Scene,
  sections: readonly ContextSection[],
  reached: string[],
  forkPoint: number,
): Change[] {
  const lines = sections
    .filter((section) => section.path !== undefined)
    .flatMap(({ spans }) => spans.flatMap(linesOf))
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_TELLING_LENGTH);
  const spellings = lines.flatMap((line) => [line, insideJson(line)]);
  if (reached.length > 0 || spellings.length === 0) return [];
  return scene.source.steps.slice(0, -1).flatMap(({ calls }, at) =>
    calls.flatMap((call) => {
      const before = resultText(call.after?.result);
      const text = spellings.reduce((left, line) => left.replaceAll(line, PLACEHOLDER), before);
      return text === before ? [] : withResult(call, text, at < forkPoint);
    }),
  );
}

/** The guess that the run passes without these sections, which are all of one scene. */
export function removalOf(scene: Scene, sections: readonly ContextSection[], source: GuessSource): Guess {
  const edits: TextEdit[] = [];
  const places: Place[] = [];
  const causes: BlameCause[] = [];
  for (const [file, own] of Map.groupBy(sections, (section) => fileOf(scene, section))) {
    const inFile = file
      ? removing(
          file,
          own.flatMap((section) => linesInFile(file, section)),
        )
      : [];
    const passage = own[0]?.spans[0]?.passage;
    const toolCallId = passage?.kind === 'tool_result' ? passage.call.id : undefined;
    if (file && inFile.length > 0) {
      edits.push(...inFile.map((edit) => (file.isWhole ? edit : { ...edit, line: undefined })));
      places.push(...inFile.map(({ oldText, line }) => defined({ ...placeIn(file, oldText, line), toolCallId })));
      causes.push(causeIn(file));
      continue;
    }
    for (const section of own) {
      const itsPassage = section.spans[0]?.passage;
      const text = shorten(textOfSection(section), TEXT_LENGTH);
      const itsCall = itsPassage?.kind === 'tool_result' ? itsPassage.call.id : undefined;
      places.push(defined({ location: section.location, path: section.path, text, toolCallId: itsCall }));
      causes.push(itsPassage?.kind ?? 'system_prompt');
    }
  }
  const forkPoint = Math.min(...sections.map(({ firstSeen }) => firstSeen)) - scene.offset;
  const files = changedFiles(scene, edits);
  const change = withChanges<Change>(
    {},
    ...scrubbedResults(
      scene,
      sections,
      files.map(({ path }) => path),
      forkPoint,
    ),
    withoutSections(sections, forkPoint),
    files.length > 0 ? { edits: { files } } : {},
  );
  const cause = causes[0] ?? 'system_prompt';
  return guessIn(scene, { name: `without ${listed(places)}`, source, cause, forkPoint, change, edits, places });
}

/** The host makes the prompt anew from changed files where it can. This stands in where it cannot. */
function editedPrompt({ source, files }: Scene, edits: readonly TextEdit[]): string | undefined {
  const prompt = source.opening.systemPrompt ?? '';
  const lines = prompt.split('\n');
  for (const { path: promptPath, start, end } of partsOfPrompt(lines).toReversed()) {
    const file = promptPath === undefined ? undefined : files.find((each) => each.promptPath === promptPath);
    const own = edits.filter(({ path }) => path === file?.path).map(({ oldText, newText }) => ({ oldText, newText }));
    const shown = lines.slice(start, end).join('\n');
    // The prompt may lack a line that is to be moved, since the host has cut it.
    const text = own.length === 0 ? undefined : own.reduce((left, edit) => editedText(left, [edit]) ?? left, shown);
    if (text !== undefined) lines.splice(start, end - start, text.replace(/\n$/, ''));
  }
  return lines.join('\n') === prompt ? undefined : lines.join('\n');
}

/** The change that makes these edits to a scene's files, and the first of its model calls that it reaches. */
export function changeOfEdits(scene: Scene, edits: readonly TextEdit[]): Pick<Guess, 'change' | 'forkPoint'> {
  const text = editedPrompt(scene, edits);
  const files = changedFiles(scene, edits);
  const seenAt = edits.map(({ path }) => scene.files.find((file) => file.path === path)?.firstSeen ?? 0);
  const systemPrompt = text === undefined ? undefined : { source: 'given' as const, text };
  return {
    change: { edits: defined({ systemPrompt, files: files.length > 0 ? files : undefined }) },
    forkPoint: Math.min(...seenAt),
  };
}

export const withDescription = (scene: Scene, tool: SeenTool, description: string, source: GuessSource): Guess =>
  guessIn(scene, {
    name: `with another description of ${tool.name}`,
    source,
    cause: 'tool_description',
    forkPoint: 0,
    change: { edits: { toolDescriptions: [{ name: tool.name, description }] } },
    edits: [],
    places: [{ location: `the description of ${tool.name}`, text: shorten(tool.description, TEXT_LENGTH) }],
  });

/** Where an edit is made: what it takes out, or else what it puts in. */
export const placeOfEdit = (file: SeenFile, { oldText, newText, line }: TextEdit): Place =>
  placeIn(file, oldText || newText, line);

/** The whole, and then its parts, which are tried before it if it survives the screen. */
export const withParts = (whole: Guess, parts: Guess[]): Guess[] => [
  whole,
  ...parts.map((part) => ({ ...part, partOf: 0 })),
];

/** Joins lists in which `partOf` is counted from the list's own start. */
export function joinGuesses(lists: readonly Guess[][]): Guess[] {
  const all: Guess[] = [];
  for (const list of lists) {
    const start = all.length;
    all.push(...list.map((guess) => (guess.partOf === undefined ? guess : { ...guess, partOf: start + guess.partOf })));
  }
  return all;
}
