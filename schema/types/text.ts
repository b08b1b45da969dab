import { invalidInput } from '../../src/model/errors.ts';
import { previewOf } from '../../src/model/message.ts';
import { builder } from '../builder.ts';

export const textArgs = builder.args((t) => ({
  maxLength: t.int({ description: 'Cuts the text to this many UTF-16 code units, the unit of every size here.' }),
}));

export function cut(text: string, { maxLength }: { maxLength?: number | null }): string {
  if (maxLength == null) return text;
  if (maxLength < 0) throw invalidInput('maxLength', 'must not be negative');
  return previewOf(text, maxLength);
}

/** Imported messages can hold anything in any field. */
export const textOrNull = (value: unknown): string | null => (typeof value === 'string' ? value : null);
