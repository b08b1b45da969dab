/** How problems are kept in SQL. Both back ends have the same tables, and differ only in their triggers' syntax. */

import { DAY_MS } from '../client/amounts.ts';
import { HARMS } from '../model/finding.ts';
import { harmOf, problemsOf } from '../model/problem.ts';
import type { DebugRun } from '../model/run.ts';
import { spentBy } from './totals.ts';

/** Totals are added to and taken from, so they are kept in whole numbers, which leave no remainder. */
export const NANODOLLARS = 1e9;
/** A file can claim any figure, and one that large would drown the others in a sum. */
const MAX_AMOUNT = 1e13;

/** A row of `occurrences`, without its run: one problem of one run. */
export interface Occurrence {
  problem: string;
  kind: string;
  harm: number;
  at: number;
  day: number;
  tokens: number;
  nanodollars: number;
}

const whole = (amount: unknown): number =>
  typeof amount === 'number' && amount > 0 ? Math.round(Math.min(amount, MAX_AMOUNT)) : 0;

export function occurrencesOf(run: DebugRun): Occurrence[] {
  const { total, cost } = spentBy(run);
  return problemsOf(run).map(({ problemId, kind, wasted }) => {
    const spend = wasted ?? { tokens: total, cost };
    return {
      problem: problemId,
      kind,
      harm: HARMS.indexOf(harmOf(kind)),
      at: run.startedAt,
      day: Math.floor(run.startedAt / DAY_MS),
      tokens: whole(spend.tokens),
      nanodollars: whole((spend.cost ?? 0) * NANODOLLARS),
    };
  });
}

export const RANKING = 'harm, runs DESC, nanodollars DESC, tokens DESC, problem';

/** `on_gateway` and `of_agent` are empty where the run has none. No name of a column is also one of `runs`. */
export const problemTables = (id: string, tableOptions = ''): string => `
  CREATE TABLE occurrences (
    run bigint, problem ${id}, kind text NOT NULL, harm int NOT NULL, at float8 NOT NULL, day int NOT NULL,
    on_gateway text NOT NULL, of_agent text NOT NULL, tokens float8 NOT NULL, nanodollars float8 NOT NULL,
    PRIMARY KEY (run, problem)) ${tableOptions};
  CREATE INDEX occurrences_by_time ON occurrences (problem, at);
  CREATE INDEX occurrences_by_place ON occurrences (problem, on_gateway, of_agent, at);
  CREATE TABLE problems (
    problem ${id} PRIMARY KEY, kind text, harm int, runs bigint, tokens float8, nanodollars float8) ${tableOptions};
  CREATE INDEX problems_by_rank ON problems (${RANKING});
  CREATE TABLE problem_places (
    problem ${id}, on_gateway text, of_agent text, runs bigint, PRIMARY KEY (problem, on_gateway, of_agent)) ${tableOptions};
  CREATE TABLE problem_days (problem ${id}, day int, runs bigint, PRIMARY KEY (problem, day)) ${tableOptions}`;

/** The tables that add up `occurrences`: what each groups by, what it copies, and what it sums beside `runs`. */
const TALLIES = {
  problems: { keys: ['problem'], copied: ['kind', 'harm'], sums: ['tokens', 'nanodollars'] },
  problem_places: { keys: ['problem', 'on_gateway', 'of_agent'], copied: [], sums: [] },
  problem_days: { keys: ['problem', 'day'], copied: [], sums: [] },
} satisfies Record<string, Record<'keys' | 'copied' | 'sums', string[]>>;

/** The body of the trigger for an added occurrence. */
export const ADD_TO_TALLIES = Object.entries(TALLIES)
  .map(([table, { keys, copied, sums }]) => {
    const columns = [...keys, ...copied, ...sums];
    const added = ['runs', ...sums].map((column) => `${column} = ${table}.${column} + excluded.${column}`);
    return `INSERT INTO ${table} (${columns}, runs) VALUES (${columns.map((column) => `new.${column}`)}, 1)
      ON CONFLICT (${keys}) DO UPDATE SET ${[...added, ...copied.map((column) => `${column} = excluded.${column}`)]};`;
  })
  .join('\n');

/** And for a deleted one. */
export const TAKE_FROM_TALLIES = Object.entries(TALLIES)
  .map(([table, { keys, sums }]) => {
    const isIts = keys.map((column) => `${column} = old.${column}`).join(' AND ');
    const taken = ['runs = runs - 1', ...sums.map((column) => `${column} = ${column} - old.${column}`)];
    return `UPDATE ${table} SET ${taken} WHERE ${isIts}; DELETE FROM ${table} WHERE ${isIts} AND runs = 0;`;
  })
  .join('\n');
