import type { Expectation } from './expectation.ts';
import type { Usage } from './usage.ts';

const MARK_KINDS = ['corrected', 'thumbs_down', 'went_wrong'] as const;
export type MarkKind = (typeof MARK_KINDS)[number];

const QUOTE_SOURCES = ['next_message', 'reply', 'result', 'prompt'] as const;
export type QuoteSource = (typeof QUOTE_SOURCES)[number];

/** A reader's word that a turn went wrong: a model's in a review, or the user's own by a reaction. */
export interface Mark {
  kind: MarkKind;
  by: 'model' | 'user';
  /** The `provider/model` that made it. */
  model?: string;
  /** Epoch milliseconds. */
  at: number;
  /** Words that stand in the record. */
  quote: string;
  quoteFrom: QuoteSource;
  /** One sentence that says what should have happened. A model wrote it. */
  should?: string;
  /** Marks of one kind with the same cause are one problem. */
  cause: string;
  title: string;
}

/** Written before the model is asked, so that a turn is paid for again only if the user names it. */
export interface Review {
  /** `provider/model`. */
  model: string;
  at: number;
  /** A review that stays `asked` lost its answer, as when the debugger was killed. */
  state: 'asked' | 'read' | 'failed';
  /** Of all tries. It is an estimate until the provider has reported. */
  usage: Usage;
}

/** A library's caller can put anything in a run. */
export const marksOf = ({ marks }: { marks?: Mark[] }): Mark[] =>
  Array.isArray(marks) ? marks.filter((mark) => MARK_KINDS.includes(mark?.kind)) : [];

/** Set if the user is known to have objected to the turn. One that says what should have happened comes first. */
export function correctionOf(run: { marks?: Mark[] }): Mark | undefined {
  const objections = marksOf(run).filter(({ kind }) => kind !== 'went_wrong');
  return objections.find(({ should }) => should) ?? objections[0];
}

export const expectationOfMark = ({ should }: Mark): Expectation | undefined =>
  should ? { rubric: should } : undefined;

/** How people object in English. A review finds other corrections, and in any language. */
const OBJECTION = new RegExp(
  [
    String.raw`^(?:no|nope|wrong|stop|wait)\s*[,.!:;—-](?!\s*(?:thanks?|that's (?:all|fine|it)|worries|need)\b)\s*\S`,
    String.raw`^actually,? (?:i|it|that|the)\b`,
    String.raw`\b(?:that|this|it)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|what i))\b`,
    String.raw`\byou (?:should(?:n't| not)? have|were supposed to|forgot|didn't|did not|ignored|got .{1,30} wrong)\b`,
    String.raw`\bi (?:said|meant|told you|asked (?:you|for)|(?:didn't|did not|never) (?:ask|say|want))\b`,
    String.raw`\bwhy (?:did|didn't|would) you\b`,
  ].join('|'),
  'i',
);

export const isObjection = (message: string): boolean => OBJECTION.test(message.trim().replaceAll('’', "'"));
