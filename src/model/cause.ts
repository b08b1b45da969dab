import { previewOf } from './message.ts';
import { withoutFenceIds } from './openclaw-results.ts';

const MAX_READ = 600;
const MAX_CAUSE_LENGTH = 160;

/** Any word that has a digit in it: an id, a time, a port or a figure. Dashes, dots and colons join its parts. */
const WORD = /[\p{L}\p{N}_]+(?:[-.:][\p{L}\p{N}_]+)*/gu;
/** An HTTP status tells one failure from another. */
const STATUS = /^[45]\d\d$/;
const QUERY = /(https?:\/\/[^\s/"']+)[^\s"']*/g;

/** An error or a command with all that differs between two of its occurrences left out, so that it can serve as a key. */
export function withoutParticulars(text: string): string {
  const general = withoutFenceIds(previewOf(text.trimStart(), MAX_READ))
    .replace(QUERY, '$1')
    .replace(WORD, (word) => (/\d/.test(word) && !STATUS.test(word) ? '#' : word))
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .replace(/#(?:[ ,/+-]*#)+/g, '#');
  return previewOf(general.trim(), MAX_CAUSE_LENGTH);
}
