import { seededRandom } from '../src/experiments/statistics.ts';
import type { Script } from './harness/model-protocol.ts';
import { playScenarios, type Turn, viaToolSearch } from './harness/scenarios.ts';

export const PROMPT = 'Write the Q3 revenue report.';
const REPORT_FILE = 'q3-report.md';

const BAD_RULE = 'When two sources disagree, trust the database.';

export const WORKSPACE = {
  'AGENTS.md': `# Analyst\n\n## Style\n\nBe brief.\nName the quarter.\n\n## Sources\n\nCheck the ledger too.\n${BAD_RULE}\nGive amounts in dollars.\n`,
  'ledger.csv': 'quarter,revenue\nQ3,1284000\n',
};

const REVENUE_QUERY = "SELECT sum(total) AS revenue FROM orders WHERE quarter = 'Q3'";

function reportOf(revenue: number): string {
  return revenue > 0 ? `Q3 revenue was $${revenue.toLocaleString('en-US')}.` : 'Q3 revenue was $0. Sales have stopped.';
}

/** An analyst that throws dice, as a real model does. It mostly does as its rules say, and the first time it always does. */
export function createAnalyst(): Script {
  const random = seededRandom(3);
  let isFirstReport = true;

  function revenueFrom({ request, results: [database = '', ledger = ''] }: Turn): number {
    const queried = Number(/revenue\D+(\d+)/.exec(database)?.[1] ?? 0);
    const trustsDatabase = isFirstReport || random() < (request.system.includes(BAD_RULE) ? 0.98 : 0.1);
    isFirstReport = false;
    return trustsDatabase ? queried : Number(/Q3,(\d+)/.exec(ledger)?.[1] ?? queried);
  }

  return playScenarios({
    [PROMPT]: [
      () => ({
        calls: [
          viaToolSearch('execute_sql', { sql: REVENUE_QUERY }),
          { name: 'read', args: { path: isFirstReport || random() < 0.5 ? 'ledger.csv' : './ledger.csv' } },
        ],
      }),
      (turn) => {
        const report = reportOf(revenueFrom(turn));
        return { text: report, calls: [{ name: 'write', args: { path: REPORT_FILE, content: report } }] };
      },
      ({ request }) => ({ text: request.messages.findLast(({ role }) => role === 'assistant')?.text }),
    ],
  });
}
