import { count } from '../client/amounts.ts';
import { toJson } from '../model/json.ts';
import { previewOf } from '../model/message.ts';
import { commonPrefixLength, splitsSurrogatePair } from './text-diff.ts';

function excerpt(text: string, from: number, length: number): string {
  const start = splitsSurrogatePair(text, from) ? from - 1 : from;
  const rest = text.slice(start);
  return `${start > 0 ? '…' : ''}${previewOf(rest, length)}${rest.length > length ? '…' : ''}`;
}

/** About `length` characters of each text, placed so that their first difference shows. */
export function excerptsAtDifference(a: string, b: string, length: number): [string, string] {
  if (a.length <= length && b.length <= length) return [a, b];
  const common = commonPrefixLength(a, b);
  const from = common < length / 2 ? 0 : common - Math.floor(length / 4);
  return [excerpt(a, from, length), excerpt(b, from, length)];
}

/** Recorded text made fit to stand in a sentence: short, on one line, and with no control characters. */
export function inline(text: string, length = 80): string {
  return excerpt(text, 0, length).replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ');
}

/** The value itself if its JSON is about `length` characters at most, or else a string that stands for it. */
export function shortened(value: unknown, length: number): unknown {
  if (typeof value === 'string') return excerpt(value, 0, length);
  if (typeof value !== 'object' || value === null) return value;
  if (roomAfter(value, length) >= 0) return JSON.parse(toJson(value));
  return Array.isArray(value) ? `[… ${count(value.length, 'item')}]` : `{… ${count(Object.keys(value).length, 'key')}}`;
}

/** Stops as soon as the room is used up, so a huge value costs little. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value !== 'object' || value === null) return room - String(value).length - 1;
  let left = room - 2;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (left < 0) break;
    left = roomAfter(Reflect.get(value, key), left - (typeof key === 'string' ? key.length + 3 : 0));
  }
  return left;
}
