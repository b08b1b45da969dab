import type { ProblemNote } from '../../model/problem.ts';
import type { ProblemStore } from '../contracts/problems.ts';
import { ProblemQueries } from '../problem-queries.ts';
import { labelOf } from './columns.ts';
import type { Sql } from './connection.ts';
import { selectingFrom } from './reading/conditions.ts';

export class PostgresProblems extends ProblemQueries implements ProblemStore {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    super('postgres', selectingFrom(sql));
    this.#sql = sql;
  }

  async notes(): Promise<ProblemNote[]> {
    const rows = await this.#sql.all<{ doc: string }>('SELECT doc FROM ocdt.problem_notes');
    return rows.map(({ doc }) => JSON.parse(doc) as ProblemNote);
  }

  async saveNote(note: ProblemNote): Promise<void> {
    await this.#sql.all(
      'INSERT INTO ocdt.problem_notes VALUES ($1, $2, $3) ON CONFLICT (problem, key) DO UPDATE SET doc = excluded.doc',
      [labelOf(note.problemId), labelOf(note.key), JSON.stringify(note)],
    );
  }

  async deleteNote(problemId: string, key: string): Promise<void> {
    await this.#sql.all(
      'DELETE FROM ocdt.problem_notes WHERE problem = $1 AND key = $2',
      [problemId, key].map(labelOf),
    );
  }
}
