import widthOfString from 'fast-string-width';
import { unicodeEscape } from '../../src/client/wording.ts';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan';

/**
 * Text with styles. The styles stay apart from the characters until they are written, so the terminal can escape
 * every string that it is given, and no caller has to remember which of them were recorded.
 */
export type Text = string | false | null | undefined | { style: Style; text: Text } | readonly Text[];

export interface Span {
  text: string;
  styles: Style[];
}

const styled =
  (style: Style) =>
  (...text: Text[]): Text => ({ style, text });

export const bold = styled('bold');
export const dim = styled('dim');
export const red = styled('red');
export const green = styled('green');
export const yellow = styled('yellow');
export const blue = styled('blue');
export const magenta = styled('magenta');
export const cyan = styled('cyan');

const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells out all that could steer a terminal or reorder a line, but the line feed. JSON keeps its meaning. */
export const escapeControls = (text: string): string => text.replace(CONTROLS, unicodeEscape);

export function spansOf(text: Text, styles: Style[] = []): Span[] {
  if (!text) return [];
  if (typeof text === 'string') {
    return [{ text: escapeControls(text.replaceAll('\r\n', '\n').replaceAll('\t', '  ')), styles }];
  }
  return 'style' in text ? spansOf(text.text, [...styles, text.style]) : text.flatMap((part) => spansOf(part, styles));
}

export const singleLine = (text: Text): Span[] =>
  spansOf(text).map((span) => ({ ...span, text: span.text.replace(/\n\s*/g, ' ') }));

export function linesOf(text: Text): Span[][] {
  const lines: Span[][] = [[]];
  for (const span of spansOf(text)) {
    for (const [at, part] of span.text.split('\n').entries()) {
      if (at > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ ...span, text: part });
    }
  }
  return lines;
}

/** In terminal columns, on one line. */
export const widthOf = (text: Text): number =>
  singleLine(text).reduce((sum, span) => sum + widthOfString(span.text), 0);

let graphemes: Intl.Segmenter | undefined;

/** One line of at most `width` columns. */
export function truncate(text: Text, width: number): Text {
  if (widthOf(text) <= width) return text;
  graphemes ??= new Intl.Segmenter();
  const kept: Text[] = [];
  let left = width - 1;
  for (const span of singleLine(text)) {
    let part = '';
    for (const { segment } of graphemes.segment(span.text)) {
      left -= widthOfString(segment);
      if (left < 0) break;
      part += segment;
    }
    kept.push(span.styles.reduce<Text>((inner, style) => ({ style, text: inner }), left < 0 ? `${part}…` : part));
    if (left < 0) break;
  }
  return kept;
}

/** One line of exactly `width` columns. */
export function fit(text: Text, width: number, align: 'left' | 'right' = 'left'): Text {
  const cut = truncate(text, width);
  const padding = ' '.repeat(Math.max(0, width - widthOf(cut)));
  return align === 'left' ? [cut, padding] : [padding, cut];
}

export const joined = (parts: readonly Text[], separator: Text = dim(' · ')): Text =>
  parts.filter(Boolean).map((part, at) => (at > 0 ? [separator, part] : part));

/** At most so many UTF-16 units, and never half a character. */
export const startOf = (text: string, length: number): string =>
  text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
