import type { ForkSubject, Host, IsolationObstacles } from '../../host/contract.ts';
import { invalidInput, UserError } from '../../model/errors.ts';
import type { ForkConfig, ModelMode, ResolvedAgent } from '../../model/fork-config.ts';
import { canonicalJson } from '../../model/json.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Snapshot } from '../../model/workspace.ts';
import type { RunSource } from '../../store/contracts/store.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import { ForkAgent, needsRecordedFiles, UNCHANGED } from '../agent/fork-agent.ts';
import { withLookups } from '../answers/look-up.ts';
import { type Describe, describerOf } from '../decide/known-call.ts';
import type { LookupChoices } from '../lookup-choices.ts';
import { usesIsolation } from '../policies.ts';
import { isImported, isRerunOf, subjectOf } from '../subject.ts';
import { applyEdits, type EditedForkPoint } from './edits.ts';
import { type ForkPoint, loadForkPoint } from './fork-point.ts';
import { findEarlierResults, loadLaterTurns } from './other-turns.ts';
import { type Records, recordsOf } from './records.ts';
import { withToolDefaults } from './tool-defaults.ts';

/** All that is read for a fork before it starts. Neither the plan nor the loop changes it. */
export interface PreparedFork {
  /** As it was asked for, with the service's defaults for tools. */
  config: ForkConfig;
  mode: ModelMode;
  forkPoint: ForkPoint;
  /** The fork point, and then the later turns. */
  turns: ForkPoint[];
  edited: EditedForkPoint;
  /** The recorded one, until the changes to it have been resolved. */
  agent: ForkAgent;
  records: Records;
  subject: ForkSubject;
  /** It runs on the built-in runtime, with that one's system prompt and tools, and its source ran on another. */
  isRerun: boolean;
  describe: Describe;
  /** The files at the fork point, where they were recorded. */
  files: Snapshot | undefined;
  /** Set if a policy is `isolate`. */
  isolation: IsolationObstacles | undefined;
  /** A later turn had other limits than the source, so the fork has none that it could run a tool under. */
  mixesAuthority: boolean;
}

export const modeOf = (config: ForkConfig): ModelMode => config.modelOverride?.mode ?? 'live';

const authorityOf = ({ senderId, senderIsOwner, permissionMode, sandboxed, workspaceDir, host }: DebugRun): string =>
  canonicalJson([senderId, senderIsOwner, permissionMode, sandboxed, workspaceDir, host?.limits]);

function cannotIsolate(reason: string): UserError {
  const message = `toolPolicyMap: nothing can be isolated here. ${reason.replace(/\.?$/, '.')} Use reuse_result instead.`;
  return new UserError('NOT_FORKABLE', message, 'toolPolicyMap');
}

async function obstaclesTo(
  { tools }: Host,
  subject: ForkSubject,
  files: Snapshot | undefined,
  source: DebugRun,
): Promise<IsolationObstacles> {
  if (files && subject.facts.workspaceDir !== undefined) return (await tools?.isolation(subject)) ?? {};
  const noFiles = isImported(source)
    ? 'An imported run needs its files, and to be imported for the agent that it borrows, as with "ocdt import --agent"'
    : "The run's files were not recorded";
  return { files: source.noWorkspace ?? noFiles };
}

export interface PrepareParts {
  store: RunSource;
  host: Host;
  workspaces?: Workspaces;
  lookupChoices: LookupChoices;
}

export interface PrepareOptions {
  /** Is told of each run that the fork will read, so that it can keep them from being deleted. */
  hold?(runId: string): void;
  /** The files to start from, in place of those at the fork point. */
  files?: Snapshot;
  /** Only then does a tool run that the config does not name: in a private copy, or as a remembered look-up. */
  hasToken?: boolean;
  /** What the config's changes to the agent come to. */
  resolved?: ResolvedAgent;
}

/** Throws a UserError that names the field at fault. */
export async function prepare(
  { store, host, workspaces, lookupChoices }: PrepareParts,
  config: ForkConfig,
  { hold = () => {}, files: given, hasToken = false, resolved = UNCHANGED }: PrepareOptions = {},
): Promise<PreparedFork> {
  hold(config.sourceRunId);
  const forkPoint = await loadForkPoint(store, config);
  const { source } = forkPoint;
  const mode = modeOf(config);
  const isRerun = isRerunOf(source, config);
  const mayNameAnyAgent = isImported(source) || (isRerun && source.agentId === undefined);
  if (config.agentId !== undefined && !mayNameAnyAgent && config.agentId !== source.agentId) {
    throw invalidInput('agentId', "a fork of a run recorded here keeps its source's agent");
  }
  if (config.edits?.userMessage !== undefined && mode === 'captured' && forkPoint.remaining.length === 0) {
    const problem = 'the recording has no answer to a new user message; use "live" or "auto"';
    throw new UserError('NOT_FORKABLE', `modelOverride.mode: ${problem}`, 'modelOverride.mode');
  }
  const turns = [forkPoint, ...(await loadLaterTurns(store.reader, forkPoint, config.laterTurns ?? 0, hold))];
  const subject = subjectOf(forkPoint, config);
  const files = given ?? forkPoint.at.workspace;
  const mixesAuthority = !subject.imported && turns.some((turn) => authorityOf(turn.source) !== authorityOf(source));

  const obstacles = (): Promise<IsolationObstacles> => obstaclesTo(host, subject, files, source);
  const mayRunTools = hasToken && !mixesAuthority;
  const complete = await withToolDefaults(config, { host, subject, lookupChoices, mayRunTools, obstacles });
  const isolation = usesIsolation(complete) ? await obstacles() : undefined;
  if (isolation?.files !== undefined) throw cannotIsolate(isolation.files);
  const describe = withLookups(describerOf(host.describeCall, source.workspaceDir), complete.lookups);
  const runsCommands =
    isolation !== undefined && isolation.shell === undefined && !needsRecordedFiles(resolved, forkPoint, describe);
  const agent = await ForkAgent.of(hasToken ? workspaces : undefined, resolved, files, runsCommands);
  const earlierResults = await findEarlierResults(store.reader, forkPoint, config.edits);
  const edited = applyEdits(forkPoint, config.edits, earlierResults, await agent.inConversation(forkPoint, describe));
  return {
    agent,
    describe,
    config: complete,
    mode,
    forkPoint,
    turns,
    edited,
    records: recordsOf(turns),
    subject,
    isRerun,
    files: agent.files,
    isolation,
    mixesAuthority,
  };
}
