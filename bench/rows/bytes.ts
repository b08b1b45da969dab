import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import { diskUse } from '../support/measure.ts';
import { megabytes, type Row, table, verdict } from '../support/report.ts';

/** What is on disk after a clean stop, against the JSON of each distinct message, system prompt and tool list. */
export const bytes: Row = async ({ dir, quick }) => {
  const [steps, turns] = quick ? [300, 50] : [1000, 200];
  const results = [];
  for (const [name, work, size] of [
    [`A run of ${steps} steps`, 'longRun', steps],
    [`A session of ${turns} turns`, 'session', turns],
  ] as const) {
    const content = await apart<number>(`ours.${work}`, join(dir, work), size);
    results.push({ name, content, ...diskUse(join(dir, work)) });
  }
  table(
    ['MB', 'Unique content', 'Store', 'Search index', 'Total', 'Total allocated'],
    results.map(({ name, content, bytes, search, allocated }) => [
      name,
      ...[content, bytes - search, search, bytes, allocated].map(megabytes),
    ]),
  );
  for (const { name, content, bytes, search } of results) {
    verdict(`${name}, without search`, (bytes - search) / content, 'at most', 1.5);
    verdict(`${name}, with search`, bytes / content, 'at most', 4);
  }
};
