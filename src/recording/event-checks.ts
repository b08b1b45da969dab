import { messageOf } from '../model/errors.ts';
import { isRecord, type JsonObject, toJson } from '../model/json.ts';
import { previewOf } from '../model/message.ts';
import { type RunStatus, TEXT_FACTS } from '../model/run.ts';

/** The end of the year 9999. A time in microseconds or nanoseconds lies beyond it. */
const LAST_TIME = 253_402_300_799_999;
const MAX_INT = 2 ** 31 - 1;
const QUOTED_LENGTH = 40;

interface Check {
  expected: string;
  holds(value: unknown): boolean;
  /** What to keep in place of a bad value. Without this, or if it gives nothing, the field is left out. */
  fix?(value: unknown): unknown;
}

const upTo = (limit: number) => (value: unknown) => typeof value === 'number' && value >= 0 && value <= limit;

const isString = (value: unknown): value is string => typeof value === 'string';

const TEXT: Check = {
  expected: 'a string',
  holds: isString,
  fix: (value) => (typeof value === 'number' || typeof value === 'bigint' ? String(value) : undefined),
};
const FLAG: Check = { expected: 'true or false', holds: (value) => typeof value === 'boolean' };
const LIST: Check = { expected: 'an array', holds: Array.isArray };

const STATUS_WORDS: [RunStatus, RegExp][] = [
  ['completed', /^(?:completed?|success(?:ful)?|succeeded|ok|done|finished)$/i],
  ['failed', /^(?:fail(?:ed|ure)?|error(?:ed)?|timeout|timed.out)$/i],
  ['aborted', /^(?:abort(?:ed)?|cancell?ed)$/i],
];

/** An ending that cannot be read is not known to be a good one. */
export const statusMeant = (value: unknown): RunStatus =>
  STATUS_WORDS.find(([, words]) => isString(value) && words.test(value))?.[0] ?? 'interrupted';

const TEXT_FIELDS = [
  ...TEXT_FACTS,
  'provider',
  'model',
  'api',
  'systemPrompt',
  'finishReason',
  'toolCallId',
  'toolName',
  'parentToolCallId',
];
const FLAG_FIELDS = ['senderIsOwner', 'sandboxed', 'coarse', 'background', 'isError'];

const CHECKS = new Map<string, Check>([
  ...TEXT_FIELDS.map((field) => [field, TEXT] as const),
  ...FLAG_FIELDS.map((field) => [field, FLAG] as const),
  ...['tools', 'messages', 'newMessages'].map((field) => [field, LIST] as const),
  ['at', { expected: 'a time in epoch milliseconds', holds: upTo(LAST_TIME) }],
  ['durationMs', { expected: 'a number of milliseconds, from 0', holds: upTo(MAX_INT) }],
  ['attempt', { expected: 'a whole number', holds: (value) => Number.isInteger(value) && upTo(MAX_INT)(value) }],
  ['via', { expected: 'tool_search or code_mode', holds: (value) => value === 'tool_search' || value === 'code_mode' }],
  ['host', { expected: 'an object', holds: isRecord }],
  [
    'error',
    {
      expected: 'a string',
      holds: isString,
      fix: (value) => (value instanceof Error ? messageOf(value) : toJson(value)),
    },
  ],
  [
    'status',
    {
      expected: 'completed, failed, aborted or interrupted',
      holds: (value) => ['completed', 'failed', 'aborted', 'interrupted'].some((status) => status === value),
      fix: statusMeant,
    },
  ],
]);

/** The event without the values that a reader of the store could not show, and a sentence on each. `null` means left out. */
export function checkedEvent<Event extends object>(given: Event): { event: Event; problems: string[] } {
  const event: JsonObject = { ...(given as JsonObject) };
  const problems: string[] = [];
  for (const [field, value] of Object.entries(event)) {
    const check = CHECKS.get(field);
    if (!check || value === undefined || check.holds(value)) continue;
    event[field] = value === null ? undefined : check.fix?.(value);
    if (value === null) continue;
    const quoted = typeof value === 'number' ? String(value) : previewOf(toJson(value), QUOTED_LENGTH);
    const kept =
      event[field] === undefined
        ? 'It was left out'
        : `It was recorded as ${previewOf(toJson(event[field]), QUOTED_LENGTH)}`;
    problems.push(`${field} must be ${check.expected}, but was ${quoted}. ${kept}.`);
  }
  for (const field of ['at', 'durationMs']) {
    if (typeof event[field] === 'number') event[field] = Math.round(event[field]);
  }
  return { event: event as Event, problems };
}
