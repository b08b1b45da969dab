import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const strings = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  required: names,
});

/** A stale replica: it has no revenue yet. `sleep(ms)` in a query delays it, and `missing_table` fails it. */
async function query(sql, signal) {
  await sleep(Number(/sleep\((\d+)\)/.exec(sql)?.[1] ?? 0), undefined, { signal });
  if (sql.includes('missing_table')) throw new Error('no such table: missing_table');
  return { rows: [sql.includes('revenue') ? { revenue: 0 } : { count: 42 }] };
}

export default {
  id: 'reporting-tools',
  name: 'Reporting tools',
  register(api) {
    const { marksFile = '' } = api.pluginConfig ?? {};
    // A file beside the marks, such as `save_report.txt`, changes a tool's description with no reload.
    const describe = (name, otherwise) => {
      const file = join(dirname(marksFile), `${name}.txt`);
      return existsSync(file) ? readFileSync(file, 'utf8') : otherwise;
    };
    const tool = (name, description, parameters, run) =>
      api.registerTool(
        () => ({
          name,
          label: name,
          description: describe(name, description),
          parameters,
          async execute(_callId, args, signal) {
            appendFileSync(marksFile, `${JSON.stringify({ tool: name, args })}\n`);
            const details = await run(args, signal);
            return { content: [{ type: 'text', text: JSON.stringify(details) }], details };
          },
        }),
        { name },
      );

    tool('execute_sql', 'Run a SQL query.', strings('sql'), ({ sql }, signal) => query(sql, signal));
    tool('save_report', 'Save a report.', strings('title', 'body'), ({ title }) => ({ saved: title }));
  },
};
