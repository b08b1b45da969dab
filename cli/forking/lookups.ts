import { Option } from 'commander';
import type { Context } from '../command.ts';
import { accepted, invalid } from '../errors.ts';
import { ChooseLookupsDocument } from '../generated/graphql.ts';
import { ask, isInteractive } from '../io.ts';
import { repeatable } from '../options.ts';
import { toolsIn } from './policies.ts';

export interface LookupOptions {
  lookup?: string[];
  lookups?: boolean;
}

export const lookupOptions = (): Option[] =>
  [
    repeatable('--lookup <tools>', 'really call these, if they only read, where the recording lacks a call'),
    new Option('--no-lookups', 'call none, not even those that are always allowed').conflicts('lookup'),
  ].map((option) => option.helpGroup('Look-ups:'));

export function lookupsIn(flag: string, lists: readonly string[]): string[] {
  const selectors = lists.flatMap((list) => toolsIn(flag, list));
  if (selectors.some(({ args }) => args)) throw invalid(`${flag} takes names and patterns, and no arguments.`);
  return [...new Set(selectors.map(({ tool }) => tool))];
}

/** Undefined leaves it at those that are always allowed. */
export const lookupsOf = ({ lookup, lookups }: LookupOptions): string[] | undefined =>
  lookups === false ? [] : lookup && lookupsIn('--lookup', lookup);

interface Offer {
  lookupCandidates: string[];
  agentId?: string | null;
}

/** At a terminal, asks whether the tools that look read-only may be called. Gives the look-ups to start with. */
export async function offerLookups(
  { io, err, service, flags }: Context,
  { lookupCandidates: tools, agentId }: Offer,
  given: string[] | undefined,
): Promise<string[] | undefined> {
  if (tools.length === 0 || given !== undefined || flags.json || !isInteractive(io)) return given;
  err.block(`These tools look read-only, by their names alone: ${tools.join(', ')}.`);
  const choices = agentId ? '[y]es, [a]lways, [N]o, ne[v]er' : '[y/N]';
  const answer = await ask(io, `Really call them where the recording lacks a call? ${choices}`);
  const [isAlways, isNever] = [/^a(lways)?$/i.test(answer), /^(v|never)$/i.test(answer)];
  if (agentId && (isAlways || isNever)) {
    const input = { agentId, tools, allowed: isAlways };
    accepted((await service.request(ChooseLookupsDocument, { input })).chooseLookups);
    err.block('That is remembered. "ocdt lookups" shows and changes it.');
  }
  return isAlways || /^y(es)?$/i.test(answer) ? tools : undefined;
}
