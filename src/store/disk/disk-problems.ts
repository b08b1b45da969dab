import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, systemCodeOf, UserError } from '../../model/errors.ts';
import type { ProblemNote } from '../../model/problem.ts';
import { replaceFile } from '../../util/private-files.ts';
import type { ProblemStore } from '../contracts/problems.ts';
import { ProblemQueries } from '../problem-queries.ts';
import { paceReading } from './background.ts';
import type { IndexKeeper } from './index/index-keeper.ts';
import { bindingTo, type Conditions } from './index/run-filter.ts';
import type { StoreParts } from './parts.ts';

/** The totals are in the index. The notes cannot be built again from the runs, so they have a file of their own. */
export class DiskProblems extends ProblemQueries implements ProblemStore {
  readonly #path: string;
  readonly #warn: StoreParts['warn'];
  #notes: ProblemNote[] | undefined;

  constructor({ storeDir, warn, keeper }: StoreParts & { keeper: IndexKeeper }) {
    super('sqlite', async (statement, signal) => {
      await paceReading();
      signal?.throwIfAborted();
      const values: Conditions['values'] = [];
      const sql = statement(bindingTo(values));
      return keeper.ask((index) => index.db.all(sql, ...values));
    });
    this.#path = join(storeDir, '.store', 'problems.json');
    this.#warn = warn;
  }

  async notes(): Promise<ProblemNote[]> {
    return this.#current();
  }

  async saveNote(note: ProblemNote): Promise<void> {
    this.#save([...this.#without(note.problemId, note.key), note]);
  }

  async deleteNote(problemId: string, key: string): Promise<void> {
    const kept = this.#without(problemId, key);
    if (kept.length < this.#current().length) this.#save(kept);
  }

  #without(problemId: string, key: string): ProblemNote[] {
    return this.#current().filter((note) => note.problemId !== problemId || note.key !== key);
  }

  #current(): ProblemNote[] {
    this.#notes ??= this.#read();
    return this.#notes;
  }

  #read(): ProblemNote[] {
    try {
      const { notes }: { notes: ProblemNote[] } = JSON.parse(readFileSync(this.#path, 'utf8'));
      return notes.filter((note) => typeof note?.problemId === 'string');
    } catch (error) {
      const code = systemCodeOf(error);
      // A file that is only out of reach must not be replaced by an empty one.
      if (code !== undefined && code !== 'ENOENT') throw this.#unavailable('read', error);
      if (code === undefined) this.#warn(`${this.#path} is damaged, so dismissed and fixed problems are open again.`);
      return [];
    }
  }

  #save(notes: ProblemNote[]): void {
    try {
      replaceFile(this.#path, `${JSON.stringify({ notes })}\n`);
    } catch (error) {
      throw this.#unavailable('written', error);
    }
    this.#notes = notes;
  }

  #unavailable(verb: string, error: unknown): UserError {
    return new UserError('UNAVAILABLE', `${this.#path} cannot be ${verb}: ${messageOf(error)}`);
  }
}
