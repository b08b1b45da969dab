import { toJson } from '../../model/json.ts';
import { previewOf } from '../../model/message.ts';
import { wordSet, wordsOfName } from '../../util/words.ts';
import { differencesOf } from '../decide/arguments.ts';
import type { KnownCall } from '../decide/known-call.ts';
import { type Answerer, reuseOf } from './answer.ts';
import { likenessOf } from './same-question.ts';

const FREE_TEXT = wordSet('keyword keywords phrase prompt q query question search task term terms text topic');
/** In a query language, every word and its place count. */
const CODE =
  /^\s*(?:select|with|show|describe|explain|match)\b[\s\S]*\b(?:from|return|tables?)\b|[{}=*|<>]|\b(?:AND|OR|NOT)\b/;
const SQL = /^\s*(?:select|with)\b/i;
const MAX_TEXT_LENGTH = 20_000;
const SHOWN_ARGS = 200;

const asksSomething = (call: KnownCall): boolean => call.kind === 'lookup' || !!call.delegates || !!call.awaitsDelegate;

/** Undefined unless the two differ in free text alone, and that asks the same. */
function likenessOfCalls(recorded: KnownCall, asked: KnownCall): number | undefined {
  let likeness = 1;
  for (const difference of differencesOf(recorded.args, asked.args)) {
    if (asked.captions?.includes(difference.key)) continue;
    const texts = [difference.recorded, difference.asked].filter((text) => typeof text === 'string');
    const [a, b] = texts.filter((text) => text.length <= MAX_TEXT_LENGTH && !CODE.test(text) && !SQL.test(text));
    const isFreeText = asksSomething(asked) && FREE_TEXT.has(wordsOfName(difference.key).at(-1) ?? '');
    const alike = isFreeText && a !== undefined && b !== undefined ? likenessOf(a, b, asked.delegates) : undefined;
    if (alike === undefined) return undefined;
    likeness *= alike;
  }
  return likeness;
}

/** The one call that asks the same in other words. Undefined where two fit equally. */
export function mostAlike<Call extends KnownCall>(others: Iterable<Call>, call: KnownCall): Call | undefined {
  const [best, second] = [...others]
    .flatMap((other) => {
      const likeness = likenessOfCalls(other, call);
      return likeness === undefined ? [] : { other, likeness };
    })
    .sort((a, b) => b.likeness - a.likeness);
  return best?.likeness === second?.likeness ? undefined : best?.other;
}

/**
 * A look-up or a sub-agent's task that the recording has in other words gets that one's result. So does a call to a tool
 * of an unknown kind that differs in its captions alone.
 */
export const similar: Answerer = ({ call, rule, ledger, recorded }) => {
  if (rule.onMiss !== 'approximate' || (!asksSomething(call) && call.allowedBy !== 'name')) return undefined;
  const distinct = new Map(ledger.callsTo(call.toolName).map((other) => [other.key, other]));
  distinct.delete(call.key);
  const best = mostAlike(distinct.values(), call);
  if (!best) return undefined;
  const match = recorded(best);
  const note = `${call.toolName} got the result of the recorded call with ${previewOf(toJson(best.args), SHOWN_ARGS)}.`;
  return match && { ...reuseOf(match, 'similar'), note };
};
