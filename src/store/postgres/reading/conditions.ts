import { type RunFilter, showsTrials } from '../../contracts/filter.ts';
import { labelOf } from '../label.ts';

/** Sorts after any text that starts with what comes before it. */
export const AFTER_ANY_TEXT = '\u{10ffff}';

/** The values of one statement. */
export class Parameters {
  readonly values: unknown[] = [];

  /** Gives what stands for the value in the SQL. */
  add(value: unknown): string {
    return `$${this.values.push(value)}`;
  }
}

const CONDITIONS: { [Key in Exclude<keyof RunFilter, 'includeTrials'>]: string } = {
  status: 'runs.status = ?',
  mode: 'runs.mode = ?',
  gateway: 'runs.gateway = ?',
  agentId: 'runs.agent = ?',
  sessionKey: 'runs.session = ?',
  trigger: 'runs.trigger = ?',
  channel: 'runs.channel = ?',
  model: "? IN (runs.model, substr(runs.model, strpos(runs.model, '/') + 1))",
  tool: 'EXISTS (SELECT FROM ocdt.checkpoints AS calls WHERE calls.run = runs.key AND calls.tool = ?)',
  failedTool:
    'EXISTS (SELECT FROM ocdt.checkpoints AS calls WHERE calls.run = runs.key AND calls.tool = ? AND calls.failed)',
  anyToolFailed: 'runs.tool_failed = ?',
  finding: 'runs.findings IS NOT NULL AND ? = ANY (runs.findings)',
  startedAfter: 'runs.started >= ?',
  startedBefore: 'runs.started < ?',
  runId: 'runs.id = ?',
  idPrefix: `runs.id >= ? AND runs.id < ? || '${AFTER_ANY_TEXT}'`,
  parentRunId: 'runs.parent = ?',
  rootRunId: 'runs.root = ?',
  spawnedByRunId: 'runs.spawner = ?',
  isFork: "(runs.mode = 'fork') = ?",
  hasParent: '(runs.parent IS NOT NULL) = ?',
  pinned: 'runs.pinned = ?',
  hideHeartbeats: `NOT (? AND runs.trigger IS NOT DISTINCT FROM 'heartbeat' AND runs.status = 'completed' AND runs.mode <> 'fork')`,
  background: 'runs.background = ?',
  experimentId: 'runs.experiment = ?',
};

/** The filter as SQL over the nearest table that is called `runs`. */
export function conditionsOf(filter: RunFilter, parameters: Parameters): string {
  const conditions = [showsTrials(filter) ? 'true' : 'NOT runs.trial'];
  for (const [key, sql] of Object.entries(CONDITIONS)) {
    const value = filter[key as keyof RunFilter];
    if (value === undefined) continue;
    const name = parameters.add(typeof value === 'string' ? labelOf(value) : value);
    conditions.push(sql.replaceAll('?', () => name));
  }
  return conditions.join(' AND ');
}

const COUNTED = new Set<string>([
  'status',
  'mode',
  'gateway',
  'agentId',
  'trigger',
  'channel',
  'model',
  'anyToolFailed',
  'isFork',
  'pinned',
  'hideHeartbeats',
  'background',
  'includeTrials',
] satisfies (keyof RunFilter)[]);

/** Whether the table `counts` can answer for `runs`. */
export const isCounted = (filter: RunFilter): boolean =>
  Object.entries(filter).every(([key, value]) => value === undefined || COUNTED.has(key));
