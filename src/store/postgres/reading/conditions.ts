import type { RunFilter } from '../../contracts/filter.ts';
import { conditionsFor } from '../../run-conditions.ts';
import { labelOf } from '../columns.ts';

/** The values of one statement. */
export class Parameters {
  readonly values: unknown[] = [];

  /** Gives what stands for the value in the SQL. */
  add(value: unknown): string {
    return `$${this.values.push(value)}`;
  }
}

/** The filter as SQL over the nearest table that is called `runs`. */
export const conditionsOf = (filter: RunFilter, parameters: Parameters): string =>
  conditionsFor('postgres', filter, (value) => parameters.add(typeof value === 'string' ? labelOf(value) : value)).join(
    ' AND ',
  );
