import type { TimelineRowFragment } from '../generated/graphql.ts';
import { count, duration, number } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { blue, bold, cyan, dim, fit, joined, magenta, red, type Text, widthOf, yellow } from '../output/text.ts';
import { originLabel } from './status.ts';

const NAME_WIDTH = 18;
const ORIGIN_WIDTH = 'inherited'.length;
const WIDEST = 140;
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
      const silence = modelCall?.finishReason === 'toolUse' ? 'asks for tools' : 'no text';
      return {
        name: error ? red('✗ model') : blue('← model'),
        text: error ? red(error) : preview || dim(silence),
        figures: [tokens ? `${number(tokens)} tok` : '', duration(modelCall?.durationMs)],
      };
    }
    case 'BEFORE_TOOL_CALL':
      return { name: cyan(inset, '→ ', tool), text: preview };
    case 'AFTER_TOOL_CALL':
      return {
        name: toolCall?.isError ? red(inset, '✗ ', tool) : cyan(inset, '← ', tool),
        text: toolCall?.isError ? red(preview) : preview,
        figures: [duration(toolCall?.durationMs)],
      };
    case 'AGENT_END':
      return error ? { name: red('● end'), text: red(error) } : { name: bold('● end') };
  }
}

/** A row a checkpoint, in fixed columns, so that rows can be printed as they come. */
export function printCheckpointRow(
  out: Terminal,
  checkpoint: TimelineRowFragment,
  { isFork }: { isFork: boolean },
): void {
  const { index, origin, boundary, edits, lossy, toolCall } = checkpoint;
  const { name, text, figures = [] } = rowOf(checkpoint);
  const isStep = boundary !== 'BEFORE_PROMPT_BUILD' && boundary !== 'AGENT_END';
  const place = [dim(String(index).padStart(3)), '  '];
  const left = [place, fit(name, Math.max(NAME_WIDTH, Number.isFinite(out.width) ? 0 : widthOf(name))), ' '];
  const width = Math.min(out.width, WIDEST);
  const right = joined(
    [
      width >= ROOM_FOR_FIGURES && widthOf(figures) > 0 && dim(joined(figures, ' · ')),
      isFork && isStep && fit(originLabel(origin), ORIGIN_WIDTH, 'right'),
    ],
    '  ',
  );
  const room = width - widthOf(left) - (widthOf(right) && widthOf(right) + 2);
  out.row(left, Number.isFinite(out.width) && room > 1 ? fit(text, room) : text, widthOf(right) > 0 && ['  ', right]);

  const miss = boundary === 'AFTER_TOOL_CALL' && toolCall?.miss;
  const notes = [
    ...edits.map((edit) => magenta('edited: ', edit)),
    lossy.length > 0 && yellow('truncated or redacted: ', lossy.join(', ')),
    miss && yellow('no recorded result: ', miss.difference),
  ];
  for (const note of notes) if (note) out.block(note, ' '.repeat(widthOf(place) + 2));
}
