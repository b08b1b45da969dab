import PQueue from 'p-queue';
import { count } from '../client/amounts.ts';
import type { ImportResult } from '../client/imports.ts';
import { UserError } from '../model/errors.ts';
import type { WriteSink } from '../recording/write.ts';
import type { Store } from '../store/contracts/store.ts';
import { ClaudeCodeFormat } from './claude-code-format.ts';
import { CodexFormat } from './codex-format.ts';
import { ExportFormat } from './exported/export-format.ts';
import { type AgentHome, type Format, Warnings } from './format.ts';
import { IMPORT_LIMITS, type ImportLimits } from './limits.ts';
import { type LeavesOut, Planner, type RunPlan } from './planner.ts';
import type { ByteSource } from './read/decode.ts';
import { scan } from './read/scan.ts';
import { Spool } from './read/spool.ts';
import { StoreSink } from './store-sink.ts';
import { TrajectoryFormat } from './trajectory/trajectory-format.ts';
import { type SessionFacts, TranscriptFormat } from './transcript/transcript-format.ts';

export type ImportTarget = Pick<Store, 'storeDir' | 'current' | 'writer' | 'upkeep' | 'files'>;

export interface ImportOptions {
  /** What all imported runs together may take. */
  quotaBytes: number;
  limits?: Partial<ImportLimits>;
  /** Gives the agent whose workspace is to stand for the one in an export with files. */
  findHome?(): Promise<AgentHome | undefined>;
  /** Whose transcript this is, where the host says so. The file itself has no key. */
  session?: SessionFacts;
  leavesOut?: LeavesOut;
}

/** Each import in progress holds a copy of its file on disk. */
const MAX_CONCURRENT_IMPORTS = 16;

/** Files are read side by side, but stored one after the other, so that each sees what the last one added. */
const lanes = new WeakMap<WriteSink, { active: number; storing: PQueue }>();

/** Adds the runs of a transcript, a trajectory or an export. A file that is refused, with a UserError, stores nothing. */
export async function importRuns(
  store: ImportTarget,
  source: ByteSource,
  options: ImportOptions,
): Promise<ImportResult> {
  const { limits, findHome, session } = options;
  const lane = lanes.get(store.writer) ?? { active: 0, storing: new PQueue({ concurrency: 1 }) };
  lanes.set(store.writer, lane);
  if (lane.active >= MAX_CONCURRENT_IMPORTS) {
    throw new UserError('BUSY', `${lane.active} imports are under way. Try again when one has ended.`);
  }
  const spool = new Spool(store.storeDir);
  lane.active += 1;
  try {
    const warnings = new Warnings();
    const formats = [
      new TrajectoryFormat(spool),
      new ExportFormat(spool, warnings, findHome),
      new CodexFormat(spool),
      new ClaudeCodeFormat(spool),
      new TranscriptFormat(spool, session),
    ];
    await scan(source, { formats, spool, warnings, limits: { ...IMPORT_LIMITS, ...limits } });
    const storing = lane.storing.add(() => storeRuns(store, formats, options, warnings));
    const plans = (await storing).filter((plan) => plan.wasRecorded || !plan.isLeftOut);
    if (plans.length === 0) warnings.add('The file holds no turn.');
    const recorded = plans.filter((plan) => plan.wasRecorded).length;
    if (recorded > 0) warnings.add(`Passed over ${count(recorded, 'turn')} that the gateway has recorded already.`);
    return {
      imported: plans.filter((plan) => plan.isWanted).length,
      runIds: [...new Set(plans.toSorted((a, b) => a.startedAt - b.startedAt).map((plan) => plan.runId))],
      warnings: warnings.list(),
    };
  } finally {
    lane.active -= 1;
    spool.close();
  }
}

async function storeRuns(
  store: ImportTarget,
  formats: Format[],
  { quotaBytes: limit, leavesOut, session }: ImportOptions,
  warnings: Warnings,
): Promise<RunPlan[]> {
  // Later runs of a file build on the content of earlier ones, so none may go before the last is stored.
  const releases: (() => void)[] = [];
  const hold = (runId: string): void => void releases.push(store.upkeep.hold(runId));
  try {
    const reader = await store.current();
    const { importedBytes, disk } = await store.upkeep.status();
    const quota = { limit, used: importedBytes, room: disk?.spareBytes ?? Infinity };
    const planner = new Planner({ reader, hold, quota, warnings, leavesOut, sessionKey: session?.sessionKey });
    for (const format of formats) await format.convert(planner);
    if (planner.plans.some((plan) => plan.isWanted)) await carryOut(store, planner.plans, formats);
    return planner.plans;
  } finally {
    for (const release of releases) release();
  }
}

async function carryOut({ writer, upkeep, files }: ImportTarget, plans: RunPlan[], formats: Format[]): Promise<void> {
  const lease = files.lease();
  const sink = new StoreSink({ writer, upkeep, lease }, plans);
  try {
    for (const format of formats) await format.convert(sink);
    await sink.flush();
  } catch (error) {
    sink.abandon();
    throw error;
  } finally {
    lease.release();
  }
}
