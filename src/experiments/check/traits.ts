import { hash } from 'node:crypto';
import { commonPrefixLength } from '../../diff/text-diff.ts';
import type { DescribeCall } from '../../host/contract.ts';
import type { CheckCase, Differences, Trait } from '../../model/check.ts';
import { canonicalJson, isRecord, toJson } from '../../model/json.ts';
import { previewOf, shorten } from '../../model/message.ts';
import { argsOf, type Call, callsOf, type Recording } from '../recording.ts';
import { doubtIn } from '../trial-outcome.ts';
import { type Fact, factsIn, isOptional, mentions } from './facts.ts';

const TEXT_LENGTH = 120;
/** Each trial stores those that it gained. */
const MAX_GAINED = 300;
/** How much of what two replies share is shown before their first difference. */
const REPLY_LEAD = 20;
const REPLY_LENGTH = 160;

/** A run's traits by their ids, and the texts in which its facts stand, by their place. */
class Profile {
  readonly traits = new Map<string, Trait & { fact?: Fact }>();
  readonly texts = new Map<string, string>();
  readonly callCounts = new Map<string, number>();
  readonly callKeys: string[] = [];

  add(trait: Omit<Trait, 'id'> & { fact?: Fact }, value: string): void {
    const id = hash('sha256', toJson([placeOf(trait), value]), 'base64url').slice(0, 12);
    if (!this.traits.has(id)) this.traits.set(id, { ...trait, id, text: shorten(trait.text, TEXT_LENGTH) });
  }

  addFacts(text: string, where: Pick<Trait, 'tool' | 'path' | 'at' | 'isEffect'>): void {
    this.texts.set(textKeyOf(where), `${this.texts.get(textKeyOf(where)) ?? ''}\n${text}`);
    for (const fact of factsIn(text))
      this.add({ ...where, kind: 'fact', type: fact.type, text: fact.text, fact }, fact.key);
  }

  has({ id, fact, ...where }: Trait & { fact?: Fact }): boolean {
    return this.traits.has(id) || (fact !== undefined && mentions(this.texts.get(textKeyOf(where)) ?? '', fact));
  }
}

const textKeyOf = ({ tool, path }: Pick<Trait, 'tool' | 'path'>): string => toJson([tool, path]);

/** Equal for traits that can take each other's place, such as two values of one argument. */
export const placeOf = ({ kind, tool, path, type }: Omit<Trait, 'id'>): string => toJson([kind, tool, path, type]);

function* leavesOf(value: unknown, path = ''): Generator<[path: string, value: unknown]> {
  if (Array.isArray(value)) for (const [at, item] of value.entries()) yield* leavesOf(item, `${path}[${at}]`);
  else if (!isRecord(value)) yield [path || 'arguments', value];
  else for (const [key, item] of Object.entries(value)) yield* leavesOf(item, path ? `${path}.${key}` : key);
}

interface Terms {
  compares: CheckCase['compares'];
  describeCall: DescribeCall;
  /** Each runtime has tools of its own for the shell, for files and for finding tools, so a rerun's calls to those differ anyway. */
  isRerun?: boolean;
}

function profileOf(
  { run, reply }: Recording,
  calls: readonly Call[],
  { compares, describeCall, isRerun }: Terms,
): Profile {
  const profile = new Profile();
  if (compares !== 'nothing') profile.add({ kind: 'status', text: run.status }, run.status);
  if (compares !== 'everything') return profile;
  for (const call of calls) {
    const { args, kind, readsCatalogue } = describeCall(call.name, argsOf(call), run.workspaceDir);
    if (isRerun && (kind === 'file' || kind === 'shell' || readsCatalogue)) continue;
    const where = { tool: call.name, at: call.first.index, isEffect: kind === 'effect' || undefined };
    const times = (profile.callCounts.get(call.name) ?? 0) + 1;
    const key = canonicalJson(args);
    profile.callCounts.set(call.name, times);
    profile.callKeys.push(call.name + key);
    profile.add({ ...where, kind: 'call', text: toJson(args) }, '');
    profile.add({ ...where, kind: 'arguments', text: toJson(args) }, key);
    // To look twice is harmless, and to book twice is not.
    if (times > 1 && where.isEffect) profile.add({ ...where, kind: 'repetition', text: String(times) }, String(times));
    for (const [path, value] of leavesOf(args)) {
      profile.add({ ...where, kind: 'argument', path, text: toJson(value) }, toJson(value));
      if (typeof value === 'string') profile.addFacts(value, { ...where, path });
    }
  }
  profile.addFacts(reply, {});
  profile.add({ kind: 'meaning', text: '' }, '');
  return profile;
}

/**
 * A call's arguments as a whole count only where its tool is called more than once. There, two calls can swap a value
 * though no argument gains or loses one.
 */
const comparedTraits = ({ traits, callCounts }: Profile): (Trait & { fact?: Fact })[] =>
  [...traits.values()].filter(({ kind, tool = '' }) => kind !== 'arguments' || (callCounts.get(tool) ?? 0) > 1);

/** What a check compares, one thing at a time, so that a title that varies cannot hide a date that moved. */
export const traitsOf = (source: Recording, terms: Terms): Trait[] =>
  comparedTraits(profileOf(source, callsOf(source), terms));

/** Short pieces of two replies, without a shared start that would hide their difference. */
function excerptsOf(before: string, after: string): Differences['reply'] {
  const shared = commonPrefixLength(before, after);
  const from = shared < 2 * REPLY_LEAD ? 0 : shared - REPLY_LEAD;
  const excerpt = (text: string): string =>
    (from > 0 ? '…' : '') + previewOf(text.slice(from), REPLY_LENGTH).toWellFormed();
  return { before: excerpt(before), after: excerpt(after) };
}

/** With no regard to case, space, emphasis or the closing stop. */
const wordingOf = (reply: string): string =>
  reply
    .normalize()
    .toLowerCase()
    .replace(/[\s*`]+/g, ' ')
    .trim()
    .replace(/[.!]$/, '');

export interface Comparing extends Terms {
  source: Recording;
  /** Asks a judge about the two replies. Undefined where it gives no verdict. */
  meansTheSame(): Promise<boolean | undefined>;
}

export async function differencesOf(trial: Recording, comparing: Comparing): Promise<Differences> {
  const { source, compares, meansTheSame } = comparing;
  const doubt = doubtIn(trial);
  const recorded = profileOf(source, callsOf(source), comparing);
  const tried = profileOf(trial, doubt?.callsBefore ?? callsOf(trial), comparing);
  let lost = comparedTraits(recorded).filter((trait) => !tried.has(trait));
  let gained = [...tried.traits.values()].filter((trait) => trait.kind !== 'arguments' && !recorded.has(trait));
  const [lostPlaces, gainedPlaces] = [new Set(lost.map(placeOf)), new Set(gained.map(placeOf))];
  lost = lost.filter((trait) => !isOptional(trait) || gainedPlaces.has(placeOf(trait)));
  gained = gained.filter((trait) => !isOptional(trait) || lostPlaces.has(placeOf(trait)));
  const stored = (): Differences => ({
    lost: lost.map(({ id }) => id),
    gained: gained
      .toSorted((a, b) => Number(a.kind === 'fact' && !!a.tool) - Number(b.kind === 'fact' && !!b.tool))
      .slice(0, MAX_GAINED)
      .map(({ fact: _, ...trait }) => trait),
  });

  if (doubt) {
    const knownTools = [...tried.callCounts].flatMap(([tool, times]) =>
      times >= (recorded.callCounts.get(tool) ?? 0) ? tool : [],
    );
    lost = lost.filter(({ tool }) => tool !== undefined && knownTools.includes(tool));
    gained = gained.filter(({ tool }) => tool !== undefined);
    return { ...stored(), knownTools, doubt: doubt.reason };
  }

  let isSame: boolean | undefined = true;
  if (compares === 'everything' && wordingOf(source.reply) !== wordingOf(trial.reply)) {
    isSame = source.reply.trim() !== '' && trial.reply.trim() !== '' && (await meansTheSame());
  }
  if (isSame === false) lost.push(...comparedTraits(recorded).filter(({ kind }) => kind === 'meaning'));
  if (isSame) {
    // A judge may excuse a detail that was added, or another name. It cannot excuse a figure that is gone.
    lost = lost.filter(({ tool, type }) => tool !== undefined || type !== 'name');
    gained = gained.filter(
      (trait) =>
        trait.tool !== undefined || trait.kind !== 'fact' || lost.some((other) => placeOf(other) === placeOf(trait)),
    );
  }
  const [before, after] = [recorded.callKeys, tried.callKeys];
  return {
    ...stored(),
    isUnjudged: isSame === undefined || undefined,
    isReordered: (before.join() !== after.join() && before.toSorted().join() === after.toSorted().join()) || undefined,
    reply: source.reply === trial.reply ? undefined : excerptsOf(source.reply, trial.reply),
  };
}
