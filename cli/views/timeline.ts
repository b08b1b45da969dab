import { type BasisFacts, factsOfBasis, factsOfOrigin, MAX_LABEL_LENGTH } from '../../src/client/wording.ts';
import { printChangedFiles } from '../files/changes.ts';
import type { TimelineRowFragment } from '../generated/graphql.ts';
import { count, duration, number } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { blue, bold, cyan, dim, fit, joined, magenta, red, type Text, widthOf, yellow } from '../output/text.ts';
import { type Fold, foldsOf } from './loops.ts';
import { basisLabel } from './rests-on.ts';

const NAME_WIDTH = 18;
const ROW_INDENT = ' '.repeat(5);
const NOTE_INDENT = ' '.repeat(7);
const MAX_WIDTH = 140;
/** With less room than this, a row gives its text the room of its figures. */
const ROOM_FOR_FIGURES = 70;

interface Row {
  name: Text;
  text?: Text;
  figures?: Text[];
}

function rowOf({ boundary, preview: start, size, error, modelCall, toolCall }: TimelineRowFragment): Row {
  const preview = start && size > start.length ? `${start}…` : start;
  const inset = toolCall?.parent ? '  ' : '';
  const tool = toolCall?.name ?? 'tool';
  switch (boundary) {
    case 'BEFORE_PROMPT_BUILD':
      return { name: dim('○ start') };
    case 'BEFORE_MODEL_CALL':
      return {
        name: blue('→ model'),
        text: dim(joined([modelCall?.model, count(modelCall?.messageCount ?? 0, 'message')], ' · ')),
      };
    case 'AFTER_MODEL_CALL': {
      const tokens = modelCall?.usage.total;
      const isCutOff = modelCall?.finishReason === 'length';
      const silence = modelCall?.finishReason === 'toolUse' ? 'asks for tools' : 'no text';
      return {
        name: error ? red('✗ model') : blue('← model'),
        text: error ? red(error) : joined([isCutOff && yellow('cut off at the token limit'), preview || dim(silence)]),
        figures: [tokens ? `${number(tokens)} tok` : '', duration(modelCall?.durationMs)],
      };
    }
    case 'BEFORE_TOOL_CALL':
      return { name: cyan(inset, '→ ', tool), text: preview };
    case 'AFTER_TOOL_CALL': {
      const figures = [duration(toolCall?.durationMs)];
      if (toolCall?.resultLost) return { name: dim(inset, '? ', tool), text: dim('result lost'), figures };
      // The exit code leads, so that the edge of the screen does not cut it off.
      const exit = toolCall?.exitCode ? red(`exit ${toolCall.exitCode}`) : undefined;
      return {
        name: toolCall?.isError || exit ? red(inset, '✗ ', tool) : cyan(inset, '← ', tool),
        text: joined([exit, toolCall?.isError ? red(preview) : preview]),
        figures,
      };
    }
    case 'AGENT_END':
      return error ? { name: red('● end'), text: red(error) } : { name: bold('● end') };
  }
}

/** Outside a fork, only a call that did not simply run is labelled. */
function basisOf({ boundary, origin, toolCall }: TimelineRowFragment, isFork: boolean): BasisFacts | undefined {
  if (!toolCall) return isFork && boundary.endsWith('_CALL') ? factsOfOrigin(origin) : undefined;
  const { basis } = toolCall;
  if (boundary === 'AFTER_TOOL_CALL') return isFork || basis !== 'EXECUTED' ? factsOfBasis(basis) : undefined;
  // The answer has a row of its own, so the call's first row says only what holds before it.
  if (basis === 'HELD') return factsOfBasis(basis);
  return origin === 'INHERITED' || origin === 'EDITED' ? factsOfOrigin(origin) : undefined;
}

/** A row a checkpoint, in fixed columns, so that rows can be printed as they come. */
export function printCheckpointRow(
  out: Terminal,
  checkpoint: TimelineRowFragment,
  { isFork }: { isFork: boolean },
): void {
  const { index, boundary, edits, lossy, pause, toolCall, laterTurnOf } = checkpoint;
  if (laterTurnOf) out.row(ROW_INDENT, bold('later turn: '), laterTurnOf.promptPreview);
  const { name, text, figures = [] } = rowOf(checkpoint);
  const basis = basisOf(checkpoint, isFork);
  const place = [dim(String(index).padStart(3)), '  '];
  const left = [place, fit(name, Math.max(NAME_WIDTH, Number.isFinite(out.width) ? 0 : widthOf(name))), ' '];
  const width = Math.min(out.width, MAX_WIDTH);
  const right = joined(
    [
      width >= ROOM_FOR_FIGURES && widthOf(figures) > 0 && dim(joined(figures, ' · ')),
      basis && fit(basisLabel(basis), MAX_LABEL_LENGTH, 'right'),
    ],
    '  ',
  );
  const room = width - widthOf(left) - (widthOf(right) && widthOf(right) + 2);
  out.row(left, Number.isFinite(out.width) && room > 1 ? fit(text, room) : text, widthOf(right) > 0 && ['  ', right]);

  const answered = boundary === 'AFTER_TOOL_CALL' ? toolCall : undefined;
  const notes = [
    ...edits.map((edit) => magenta('edited: ', edit)),
    pause &&
      magenta(
        `held ${duration(pause.waitedMs)} at a breakpoint, then ${pause.action.toLowerCase()}`,
        pause.unattended && ', as nobody resumed it',
      ),
    lossy.length > 0 && yellow('truncated or redacted: ', lossy.join(', ')),
    answered?.miss && yellow('missed, no recorded result: ', answered.miss.difference),
    answered?.basisNote && dim(answered.basisNote),
    answered?.stale && yellow('stale: ', answered.staleReason),
    answered?.limit && yellow("the debugger's limit: ", answered.limit.message),
  ];
  for (const note of notes) if (note) out.block(note, NOTE_INDENT);
  if (answered) printChangedFiles(out, answered, NOTE_INDENT);
}

function printFold(out: Terminal, { from, to, repeats, toolNames }: Fold): void {
  const again = yellow(
    `↻ the same ${toolNames.length > 1 ? 'calls' : 'call'} to ${toolNames.join(', ')}, ${count(repeats, 'more time')}`,
  );
  out.block([again, dim(`  (${from} to ${to}; --full shows them)`)], ROW_INDENT);
}

/** Something that happened between two checkpoints. */
export interface TimelineEvent {
  /** The index of the checkpoint that follows it. */
  before: number;
  text: Text;
}

interface TimelineOptions {
  isFork: boolean;
  /** Otherwise an event takes one line, and of a loop only the first and the last time round are shown. */
  unfolded: boolean;
  events: TimelineEvent[];
}

export function printTimeline(
  out: Terminal,
  checkpoints: readonly TimelineRowFragment[],
  { isFork, unfolded, events }: TimelineOptions,
): void {
  const folds = new Map((unfolded ? [] : foldsOf(checkpoints)).map((fold) => [fold.from, fold]));
  const eventsBefore = Map.groupBy(events, ({ before }) => Math.min(before, checkpoints.length));
  const printEvents = (index: number): void => {
    for (const { text } of eventsBefore.get(index) ?? []) {
      if (unfolded) out.block(text, ROW_INDENT);
      else out.row(ROW_INDENT, text);
    }
  };
  let hiddenUpTo = -1;
  for (const checkpoint of checkpoints) {
    printEvents(checkpoint.index);
    const fold = folds.get(checkpoint.index);
    if (fold) printFold(out, fold);
    hiddenUpTo = fold?.to ?? hiddenUpTo;
    if (checkpoint.index > hiddenUpTo) printCheckpointRow(out, checkpoint, { isFork });
  }
  printEvents(checkpoints.length);
}
