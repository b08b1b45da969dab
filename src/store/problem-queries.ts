import type { ProblemKind } from '../model/problem.ts';
import type { RunFilter } from './contracts/filter.ts';
import type { ProblemPlace, ProblemQuery, ProblemTotals } from './contracts/problems.ts';
import { NANODOLLARS, RANKING } from './problem-tables.ts';
import { AFTER_ANY_TEXT, type Bind, conditionsFor, type Dialect, tableIn } from './run-conditions.ts';

/** Runs a statement. It must call `bind` in the order in which the values stand in the text. */
export type Select = <Row>(statement: (bind: Bind) => string, signal?: AbortSignal) => Promise<Row[]>;

interface TotalsRow {
  problem: string;
  kind: ProblemKind;
  runs: number;
  tokens: number;
  nanodollars: number;
}

interface PlaceRow {
  problem: string;
  on_gateway: string;
  of_agent: string;
  runs: number;
  last_at: number;
}

const isEmpty = (filter: RunFilter): boolean => Object.values(filter).every((value) => value === undefined);

/** The reads of a `ProblemStore`, for both back ends. With no filter they read the tallies, and else the occurrences. */
export class ProblemQueries {
  readonly #dialect: Dialect;
  readonly #select: Select;

  constructor(dialect: Dialect, select: Select) {
    this.#dialect = dialect;
    this.#select = select;
  }

  #table(name: string): string {
    return tableIn(this.#dialect, name);
  }

  #matching(filter: RunFilter, bind: Bind): string {
    return `${this.#table('occurrences')} JOIN ${this.#table('runs')} ON runs.key = occurrences.run
      WHERE ${conditionsFor(this.#dialect, filter, bind).join(' AND ')}`;
  }

  #isAmong(ids: readonly string[], bind: Bind): string {
    const list = bind(JSON.stringify(ids), { isExact: true });
    return this.#dialect === 'sqlite'
      ? `problem IN (SELECT value FROM json_each(${list}))`
      : `problem = ANY (ARRAY(SELECT json_array_elements_text(${list}::json)))`;
  }

  #problems({ filter = {}, only, except, idPrefix }: ProblemQuery, bind: Bind): string {
    const totals = isEmpty(filter)
      ? this.#table('problems')
      : `(SELECT problem, max(kind) AS kind, max(harm) AS harm, count(*) AS runs, sum(tokens) AS tokens,
          sum(nanodollars) AS nanodollars
        FROM ${this.#matching(filter, bind)} GROUP BY problem) AS problems`;
    const conditions = [
      only && this.#isAmong(only, bind),
      except?.length && `NOT ${this.#isAmong(except, bind)}`,
      idPrefix && `problem >= ${bind(idPrefix)} AND problem < ${bind(idPrefix + AFTER_ANY_TEXT)}`,
    ];
    return `${totals} WHERE ${['true', ...conditions.filter(Boolean)].join(' AND ')}`;
  }

  async ranked(
    { offset = 0, limit, ...query }: ProblemQuery & { offset?: number; limit: number },
    signal?: AbortSignal,
  ): Promise<ProblemTotals[]> {
    const rows = await this.#select<TotalsRow>(
      (bind) => `SELECT problem, kind, runs, tokens, nanodollars FROM ${this.#problems(query, bind)}
        ORDER BY ${RANKING} LIMIT ${bind(limit)} OFFSET ${bind(offset)}`,
      signal,
    );
    return rows.map(({ problem, kind, runs, tokens, nanodollars }) => ({
      problemId: problem,
      kind,
      runs,
      tokens,
      ...(nanodollars > 0 && { cost: nanodollars / NANODOLLARS }),
    }));
  }

  async count(query: ProblemQuery, signal?: AbortSignal): Promise<number> {
    const statement = (bind: Bind): string => `SELECT count(*) AS n FROM ${this.#problems(query, bind)}`;
    return (await this.#select<{ n: number }>(statement, signal))[0]?.n ?? 0;
  }

  async places(problemIds: readonly string[], filter: RunFilter = {}): Promise<ProblemPlace[]> {
    if (problemIds.length === 0) return [];
    const place = ['problem', 'on_gateway', 'of_agent'];
    const isThere = place.map((column) => `occurrences.${column} = problem_places.${column}`);
    const rows = await this.#select<PlaceRow>((bind) => {
      const select = isEmpty(filter)
        ? `SELECT ${place}, runs, (SELECT max(at) FROM ${this.#table('occurrences')} WHERE ${isThere.join(' AND ')}) AS last_at
          FROM ${this.#table('problem_places')} WHERE ${this.#isAmong(problemIds, bind)}`
        : `SELECT ${place}, count(*) AS runs, max(at) AS last_at
          FROM ${this.#matching(filter, bind)} AND ${this.#isAmong(problemIds, bind)} GROUP BY ${place}`;
      return `${select} ORDER BY 4 DESC, ${place}`;
    });
    return rows.map(({ problem, on_gateway, of_agent, runs, last_at }) => ({
      problemId: problem,
      gateway: on_gateway || undefined,
      agentId: of_agent || undefined,
      runs,
      lastSeenAt: last_at,
    }));
  }

  async days(problemId: string, firstDay: number, filter: RunFilter = {}): Promise<{ day: number; runs: number }[]> {
    const rows = await this.#select<{ day: number; runs: number }>((bind) => {
      const isAsked = (): string => `problem = ${bind(problemId)} AND day >= ${bind(firstDay)}`;
      return isEmpty(filter)
        ? `SELECT day, runs FROM ${this.#table('problem_days')} WHERE ${isAsked()} ORDER BY day`
        : `SELECT day, count(*) AS runs FROM ${this.#matching(filter, bind)} AND ${isAsked()} GROUP BY day ORDER BY day`;
    });
    return rows.map(({ day, runs }) => ({ day, runs }));
  }
}
