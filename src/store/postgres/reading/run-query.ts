import type { RunMeasure, RunQuery } from '../../contracts/filter.ts';
import { type Bind, conditionsFor } from '../../run-conditions.ts';
import { boundsOf, HAS_ENDED, isMeasure, MEASURES } from '../../run-order.ts';
import { RUN_COLUMNS } from './rows.ts';

const directionOf = ({ first }: RunQuery): string => (first === 'oldest' ? 'ASC' : 'DESC');
const limitOf = ({ limit }: RunQuery, bind: Bind): string => `LIMIT ${limit === undefined ? 'ALL' : bind(limit)}`;

function byMeasure(measure: RunMeasure, query: RunQuery, bind: Bind): string {
  const conditions = [...conditionsFor('postgres', query.filter ?? {}, bind), ...boundsOf(measure, query, bind)];
  const order = ['measure', 'started', 'id'].map((column) => `${column} ${directionOf(query)}`);
  const sorting = `ORDER BY ${order} ${limitOf(query, bind)}`;
  const parts = [HAS_ENDED, "status = 'running'"].map(
    (status) => `(SELECT ${RUN_COLUMNS}, ${MEASURES[measure].sql} AS measure, started, id FROM ocdt.runs
      WHERE ${status} AND ${conditions.join(' AND ')} ${sorting})`,
  );
  return `${parts.join(' UNION ALL ')} ${sorting}`;
}

/** The statement that gives a query's rows. */
export function runsSql(query: RunQuery, bind: Bind): string {
  const { filter: { problem, ...filter } = {}, order, olderThan, newerThan } = query;
  if (isMeasure(order)) return byMeasure(order, query, bind);
  // A problem's own index has its runs in order, however rare or old they are.
  const [from, start] =
    problem === undefined
      ? ['ocdt.runs', 'started']
      : [`ocdt.occurrences JOIN ocdt.runs ON runs.key = occurrences.run AND problem = ${bind(problem)}`, 'at'];
  const conditions = conditionsFor('postgres', filter, bind);
  for (const [operator, position] of Object.entries({ '<': olderThan, '>': newerThan })) {
    if (!position) continue;
    const id = bind(position.runId);
    if (order === 'written')
      conditions.push(`first_seq ${operator} (SELECT first_seq FROM ocdt.runs WHERE id = ${id})`);
    else {
      const time = bind(position.startedAt);
      conditions.push(`${start} ${operator}= ${time}`, `(${start}, id) ${operator} (${time}, ${id})`);
    }
  }
  const sorting = (order === 'written' ? ['first_seq'] : [start, 'id']).map(
    (column) => `${column} ${directionOf(query)}`,
  );
  return `SELECT ${RUN_COLUMNS} FROM ${from} WHERE ${conditions.join(' AND ')} ORDER BY ${sorting} ${limitOf(query, bind)}`;
}
