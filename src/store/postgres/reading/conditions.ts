import type { RunFilter } from '../../contracts/filter.ts';
import type { Select } from '../../problem-queries.ts';
import { type Bind, conditionsFor } from '../../run-conditions.ts';
import { labelOf } from '../columns.ts';
import type { Sql } from '../connection.ts';

/** The values of one statement. */
export class Parameters {
  readonly values: unknown[] = [];

  /** Gives what stands for the value in the SQL. */
  add(value: unknown): string {
    return `$${this.values.push(value)}`;
  }
}

const bindingTo =
  (parameters: Parameters): Bind =>
  (value, options) =>
    parameters.add(typeof value === 'string' && !options?.isExact ? labelOf(value) : value);

export const selectingFrom =
  (sql: Sql): Select =>
  (statement, signal) => {
    const parameters = new Parameters();
    return sql.all(statement(bindingTo(parameters)), parameters.values, signal);
  };

/** The filter as SQL over the nearest table that is called `runs`. */
export const conditionsOf = (filter: RunFilter, parameters: Parameters): string =>
  conditionsFor('postgres', filter, bindingTo(parameters)).join(' AND ');
