import { mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { agreement } from './rows/agreement.ts';
import { blame } from './rows/blame.ts';
import { bytes } from './rows/bytes.ts';
import { check } from './rows/check.ts';
import { declines } from './rows/declines.ts';
import { findings } from './rows/findings.ts';
import { fix } from './rows/fix.ts';
import { fleet } from './rows/fleet.ts';
import { following } from './rows/following.ts';
import { forks } from './rows/forks.ts';
import { gateway } from './rows/gateway.ts';
import { guesses } from './rows/guesses.ts';
import { imports } from './rows/imports.ts';
import { kills } from './rows/kills.ts';
import { fleetProblems, problems } from './rows/problems.ts';
import { record } from './rows/record.ts';
import { redaction } from './rows/redaction.ts';
import { reruns } from './rows/reruns.ts';
import { runtimeRows } from './rows/runtimes.ts';
import { scale } from './rows/scale.ts';
import { stalls } from './rows/stalls.ts';
import { subscribers } from './rows/subscribers.ts';
import { trials } from './rows/trials.ts';
import { turns } from './rows/turns.ts';
import { conversation, viewer } from './rows/viewer.ts';
import { workspace } from './rows/workspace.ts';
import { workspaceTurns } from './rows/workspace-turns.ts';
import type { Row } from './support/report.ts';

const ROWS: Record<string, Row> = {
  record,
  bytes,
  forks,
  following,
  turns,
  ...runtimeRows,
  gateway,
  subscribers,
  stalls,
  imports,
  redaction,
  findings,
  workspace,
  workspaceTurns,
  guesses,
  blame,
  declines,
  check,
  fix,
  trials,
  reruns,
  agreement,
  viewer,
  conversation,
  kills,
  scale,
  fleet,
  problems,
  fleetProblems,
};

const OPTIONS = { quick: { type: 'boolean' }, 'tau-bench': { type: 'string' }, turns: { type: 'string' } } as const;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  strict: false,
  options: OPTIONS,
});
const turnsASide = values.turns === undefined ? undefined : Number(values.turns);
if (
  (values.turns !== undefined && !/^[1-9]\d*$/.test(String(values.turns))) ||
  positionals.some((name) => !Object.hasOwn(ROWS, name)) ||
  Object.keys(values).some((name) => !Object.hasOwn(OPTIONS, name))
) {
  console.error(
    `Usage: npm run bench -- [--quick] [--tau-bench <file>] [--turns <count>] [${Object.keys(ROWS).join('] [')}]`,
  );
  process.exit(2);
}
const quick = values.quick === true;
const tauBench = typeof values['tau-bench'] === 'string' ? values['tau-bench'] : undefined;
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}`);
if (quick) console.log('Small sizes: these figures say nothing about the targets.');

const scratch = mkdtempSync(join(tmpdir(), 'ocdt-bench-'));
try {
  for (const [name, row] of Object.entries(ROWS)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    const dir = join(scratch, name);
    mkdirSync(dir);
    console.log(`\n## ${name}`);
    const startedAt = Date.now();
    await row({ dir, quick, tauBench, turns: turnsASide }).catch((error: unknown) => {
      console.error(error);
      process.exitCode = 1;
    });
    console.log(`\n(${Math.round((Date.now() - startedAt) / 1000)} s, load average ${loadavg()[0]?.toFixed(1)})`);
  }
} finally {
  await rm(scratch, { recursive: true, force: true });
}
