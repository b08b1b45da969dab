import { playScenarios, type Turn, viaToolSearch } from '../../demo/harness/scenarios.ts';

export const PROMPT = 'Write the Q3 revenue report.';

/** What the query should have returned. The fixture's database is a stale replica, and says 0. */
export const RIGHT_RESULT = { rows: [{ revenue: 1_284_000 }] };

function reportFrom({ results }: Turn): string {
  const revenue = Number(/revenue\D+(\d+)/.exec(results[0] ?? '')?.[1]);
  return revenue > 0 ? `Q3 revenue was $${revenue.toLocaleString('en-US')}.` : 'Q3 revenue was $0. Sales have stopped.';
}

/** An analyst that believes whatever its query returns. */
export const analyst = playScenarios({
  [PROMPT]: [
    { calls: [viaToolSearch('execute_sql', { sql: "SELECT sum(total) AS revenue FROM orders WHERE quarter = 'Q3'" })] },
    (turn) => ({ calls: [viaToolSearch('save_report', { title: 'Q3 revenue', body: reportFrom(turn) })] }),
    (turn) => ({ text: reportFrom(turn) }),
  ],
});
