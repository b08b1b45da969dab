import { count, dollars, figure } from '../../client/amounts.ts';
import type { Finding } from '../../model/finding.ts';
import { sectionsOf } from '../../model/openclaw-system-prompt.ts';
import { withoutParticulars } from '../../model/problem.ts';
import { compactionsOf } from '../../sessions/compactions.ts';
import { contextTokensOf, type ModelCall, type Turn, valueAt } from '../../sessions/turn.ts';
import { quoted } from '../wording.ts';

/** Less than this is too cheap to speak of. */
const MIN_TOKENS = 5000;
/** Providers keep a cache at least this long. After a longer pause it is written again with nobody at fault. */
const CACHE_LIFETIME_MS = 5 * 60_000;
/** A turn that was stopped at once has no call with tokens, so this many are tried. */
const TURNS_BACK = 3;

interface Rewrite {
  call: ModelCall;
  earlier: ModelCall;
}

const wroteOnly = ({ after }: ModelCall): boolean =>
  after?.origin === 'LIVE' && after.usage?.cacheRead === 0 && after.usage.cacheWrite >= MIN_TOKENS;

/** Whether the earlier call left a cache that this one could have read. */
function hadCache({ call, earlier }: Rewrite): boolean {
  const { cacheRead = 0, cacheWrite = 0 } = earlier.after?.usage ?? {};
  const [model, earlierModel] = [call.first.model, earlier.first.model];
  // The lifetime counts from when the earlier request was made.
  const pause = call.first.createdAt - earlier.first.createdAt;
  const isSameModel = model?.model === earlierModel?.model && model?.provider === earlierModel?.provider;
  return earlier.after?.origin === 'LIVE' && cacheRead + cacheWrite > 0 && isSameModel && pause < CACHE_LIFETIME_MS;
}

/** Why the cache was of no use: in a few words that hold for every such run, and in a sentence on this one. */
async function causeOf(turn: Turn, { call, earlier }: Rewrite): Promise<[cause: string, sentence: string]> {
  const [now, before] = [call.first.context, earlier.first.context];
  if (now?.tools !== before?.tools) return ['the tools change', 'The list of tools had changed.'];
  const [level, levelBefore] = [call.first.model?.thinkingLevel, earlier.first.model?.thinkingLevel];
  if (level !== levelBefore && now?.system === before?.system) {
    return ['the thinking level changes', 'The thinking level had changed.'];
  }
  if (now?.system === undefined) return ['', 'The system prompt was not recorded, so the cause cannot be told.'];
  if (now.system === before?.system) return ['', 'The system prompt and the tools were the same.'];
  const lines = String(await valueAt(turn, now.system)).split('\n');
  const linesBefore = String((await valueAt(turn, before?.system)) ?? '').split('\n');
  const at = lines.findIndex((line, index) => line !== linesBefore[index]);
  if (at < 0) {
    return ['the system prompt changes', `The system prompt had lost its end, from line ${figure(lines.length + 1)}.`];
  }
  const [line = '', lineBefore = ''] = [lines[at], linesBefore[at]];
  const from = Math.max(0, [...line].findIndex((character, index) => character !== lineBefore[index]) - 60);
  const show = (text: string): string => quoted((from > 0 ? '…' : '') + text.slice(from));
  const section = sectionsOf(lines.slice(0, at + 1).join('\n')).at(-1)?.title ?? '';
  return [
    `the system prompt changes under ${quoted(withoutParticulars(section), 60)}`,
    `The system prompt first differs in line ${figure(at + 1)}: ${show(line)}, where it had ${show(lineBefore)}.`,
  ];
}

/** The calls with tokens, each with the last such call whose cache it could have read. A compaction leaves none. */
async function pairsIn(turn: Turn, before: ModelCall | undefined): Promise<{ pairs: Rewrite[]; last?: ModelCall }> {
  const compacted = new Set((await compactionsOf(turn)).map(({ checkpoint }) => checkpoint.index));
  const pairs: Rewrite[] = [];
  let earlier = before;
  for (const call of turn.modelCalls) {
    if (compacted.has(call.first.index)) earlier = undefined;
    if (!contextTokensOf(call)) continue;
    if (earlier) pairs.push({ call, earlier });
    earlier = call;
  }
  return { pairs, last: earlier };
}

async function lastCallBefore(turn: Turn, turnsLeft = TURNS_BACK): Promise<ModelCall | undefined> {
  const previous = turnsLeft > 0 ? await turn.previous() : undefined;
  if (!previous) return undefined;
  const hasTokens = previous.modelCalls.some(contextTokensOf);
  return (await pairsIn(previous, hasTokens ? undefined : await lastCallBefore(previous, turnsLeft - 1))).last;
}

async function rewritesIn(turn: Turn): Promise<Rewrite[]> {
  if (!turn.modelCalls.some(wroteOnly)) return [];
  const { pairs } = await pairsIn(turn, await lastCallBefore(turn));
  return pairs.filter((pair) => wroteOnly(pair.call) && hadCache(pair));
}

export async function findCacheRewrites(turn: Turn): Promise<Finding[]> {
  const rewrites = await rewritesIn(turn);
  const [first] = rewrites;
  if (!first) return [];
  const sum = (field: 'cacheWrite' | 'cost'): number =>
    rewrites.reduce((total, { call }) => total + (call.after?.usage?.[field] ?? 0), 0);
  const calls = rewrites.length === 1 ? 'A model call' : count(rewrites.length, 'model call');
  const cost = sum('cost') > 0 ? ` That cost ${dollars(sum('cost'))} in all.` : '';
  const wrote = `${calls} wrote ${count(sum('cacheWrite'), 'token')} to the cache and read none, though it had just been filled.${cost}`;
  const [cause, sentence] = await causeOf(turn, first);
  return [
    {
      kind: 'cache_rewritten',
      cause,
      title: `The prompt cache is written again${cause && ` because ${cause}`}`,
      wasted: { tokens: sum('cacheWrite'), ...(sum('cost') > 0 && { cost: sum('cost') }) },
      message: `${wrote} ${sentence}`,
      advice:
        'Keep whatever changes from turn to turn, such as the time, out of the system prompt and the workspace files in it.',
      steps: rewrites.map(({ call }) => (call.after ?? call.first).index),
    },
  ];
}
