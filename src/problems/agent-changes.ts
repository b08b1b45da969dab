/** What changed in an agent in the turns before a problem began. It is read from those turns, and never stored. */

import { excerpt } from '../findings/wording.ts';
import { type CheckpointHeader, modelRefOf } from '../model/checkpoint.ts';
import { isUserError } from '../model/errors.ts';
import { recordsIn, toJson } from '../model/json.ts';
import { partsOfPrompt, skillsListedIn } from '../model/openclaw-system-prompt.ts';
import { canonicalPath } from '../model/openclaw-tools.ts';
import { roleOfFile, shapesAgent } from '../model/openclaw-workspace.ts';
import type { DebugRun } from '../model/run.ts';
import type { TreeEntry } from '../model/workspace.ts';
import type { RunFilter } from '../store/contracts/filter.ts';
import type { StoreReader } from '../store/contracts/reader.ts';
import { filledLines } from '../util/words.ts';
import type { SnapshotReader } from '../workspace/workspaces.ts';

export const TURNS_BACK = 10;
export const MAX_CHANGES = 8;
const MAX_COMPARED_BYTES = 256 * 1024;

/** Of changes in the same turn, the likelier cause comes first. */
const AGENT_PARTS = ['model', 'instructions', 'skill', 'tool', 'memory'] as const;
export type AgentPart = (typeof AGENT_PARTS)[number];

export interface AgentChange {
  part: AgentPart;
  /** A file's path, or the name of the tool, skill or new model. */
  name: string;
  /** One sentence. It can quote a line that was added or removed. */
  summary: string;
  /** The first run that had the change. */
  run: DebugRun;
}

export interface ChangeSources {
  reader: StoreReader;
  workspaces: SnapshotReader;
  /** The lines of a recorded file are quoted only for a caller who may read files. */
  mayReadFiles: boolean;
}

interface Difference extends Pick<AgentChange, 'part' | 'name'> {
  describe(): string | Promise<string>;
}

/** How the agent stood at a run's first model call. */
interface Opening {
  run: DebugRun;
  model?: string;
  system?: string;
  tools?: string;
  tree?: string;
}

/** Gives undefined where either run did not record what it compares. */
type Comparer = (before: Opening, after: Opening) => Promise<Difference[] | undefined>;

function openingOf(run: DebugRun, checkpoints: readonly CheckpointHeader[]): Opening {
  const { model, context, workspace } = checkpoints.find(({ boundary }) => boundary === 'before_model_call') ?? {};
  return {
    run,
    model: model && modelRefOf(model),
    system: context?.system,
    tools: context?.tools,
    tree: workspace?.tree,
  };
}

/** The first line that only one of the texts has. */
function editOf(before: string, after: string): string {
  const [was, is] = [new Set(filledLines(before)), new Set(filledLines(after))];
  const [[gained], [lost]] = [is.difference(was), was.difference(is)];
  if (gained !== undefined) return `gained "${excerpt(gained)}"`;
  return lost === undefined ? 'was edited' : `lost "${excerpt(lost)}"`;
}

function sentenceOf(subject: string, before: unknown, after: unknown, edit = 'was edited'): string {
  return `${subject} ${before === undefined ? 'was added' : after === undefined ? 'was removed' : edit}`;
}

function differing(
  before: Map<string, string>,
  after: Map<string, string>,
): [name: string, was?: string, is?: string][] {
  const names = new Set([...after.keys(), ...before.keys()]);
  return [...names].flatMap((name) =>
    before.get(name) === after.get(name) ? [] : [[name, before.get(name), after.get(name)]],
  );
}

const compareModels: Comparer = async ({ model: was }, { model: is }) => {
  if (was === undefined || is === undefined) return undefined;
  const describe = (): string => `The model changed from ${excerpt(was)} to ${excerpt(is)}`;
  return was === is ? [] : [{ part: 'model', name: is, describe }];
};

/** Compares two stored values as lists of named texts. */
function comparingContent(
  { reader }: ChangeSources,
  field: 'system' | 'tools',
  textsOf: (value: unknown, run: DebugRun) => Map<string, string>,
  differenceOf: (name: string, was?: string, is?: string) => Difference,
): Comparer {
  const read = new Map<string, Map<string, string> | undefined>();
  async function textsAt(hash: string, run: DebugRun): Promise<Map<string, string> | undefined> {
    if (read.has(hash)) return read.get(hash);
    const [value] = await reader.values([hash]);
    return read.set(hash, value === undefined ? undefined : textsOf(value, run)).get(hash);
  }
  return async ({ [field]: before }, { [field]: after, run }) => {
    if (before === undefined || after === undefined) return undefined;
    if (before === after) return [];
    const [was, is] = [await textsAt(before, run), await textsAt(after, run)];
    return was && is && differing(was, is).map((entry) => differenceOf(...entry));
  };
}

const namedDifference =
  (part: 'tool' | 'skill') =>
  (name: string, was?: string, is?: string): Difference => ({
    part,
    name,
    describe: () => sentenceOf(`The ${part} ${excerpt(name)}`, was, is, 'is described differently'),
  });

const toolTexts = (tools: unknown): Map<string, string> =>
  new Map(recordsIn(tools).map((tool) => [String(tool.name), toJson(tool)]));

function promptFiles(prompt: unknown, { workspaceDir }: DebugRun): Map<string, string> {
  const lines = String(prompt).split('\n');
  return new Map(
    partsOfPrompt(lines).flatMap(({ path, start, end }) =>
      path === undefined ? [] : [[canonicalPath(path, workspaceDir), lines.slice(start, end).join('\n').trim()]],
    ),
  );
}

const promptFileDifference = (path: string, was?: string, is?: string): Difference => ({
  part: roleOfFile(path),
  name: path,
  describe: () => sentenceOf(excerpt(path), was, is, editOf(was ?? '', is ?? '')),
});

function comparingSnapshots({ workspaces, mayReadFiles }: ChangeSources): Comparer {
  async function editBetween(before?: TreeEntry, after?: TreeEntry): Promise<string | undefined> {
    if (!mayReadFiles || before?.kind !== 'file' || after?.kind !== 'file') return undefined;
    if (Math.max(before.size, after.size) > MAX_COMPARED_BYTES) return undefined;
    return editOf(String(await workspaces.read(before)), String(await workspaces.read(after)));
  }
  return async ({ tree: was }, { tree: is }) => {
    if (was === undefined || is === undefined) return undefined;
    const changes = was === is ? [] : await workspaces.changes(was, is).catch(unlessLost);
    return changes
      ?.filter(({ path, before, after }) => shapesAgent(path) && (after ?? before)?.kind !== 'folder')
      .map(({ path, before, after }) => ({
        part: roleOfFile(path),
        name: path,
        describe: async () =>
          sentenceOf(excerpt(path), before, after, await editBetween(before, after).catch(unlessLost)),
      }));
  };
}

/** An earlier run can be deleted while it is being compared. */
function unlessLost(error: unknown): undefined {
  if (!isUserError(error)) throw error;
  return undefined;
}

/**
 * `earlier` has the newest first. What the first run has, and an earlier run once had too, merely differs from turn to
 * turn, as the models of two scheduled jobs do. That is no change.
 */
async function changesBy(compare: Comparer, first: Opening, earlier: Opening[]): Promise<(Difference & Opening)[]> {
  const changes = new Map<string, Difference & Opening>();
  const varying = new Set<string>();
  let next = first;
  for (const before of earlier) {
    const differences = await compare(before, first);
    if (!differences) continue;
    const names = new Set(differences.map(({ name }) => name));
    for (const name of changes.keys()) if (!names.has(name)) varying.add(name);
    for (const each of differences) if (!changes.has(each.name)) changes.set(each.name, { ...each, run: next.run });
    next = before;
  }
  return [...changes.values()].filter(({ name }) => !varying.has(name));
}

/** The turns that are given the same prompt and tools as this one, as long as nothing is changed. */
function alike({
  mode,
  gateway,
  agentId,
  trigger,
  channel,
  background = false,
  sessionKey,
  sessionId,
}: DebugRun): RunFilter {
  const owner = agentId === undefined ? { sessionKey: sessionKey ?? sessionId } : { agentId };
  return { ...owner, mode, gateway, trigger, channel, background, hasParent: false };
}

/** The latest first. Undefined if there is no earlier turn to compare with. */
export async function changesBefore(sources: ChangeSources, run: DebugRun): Promise<AgentChange[] | undefined> {
  const { reader } = sources;
  const [runs = []] = await reader.query([{ filter: alike(run), olderThan: run, limit: TURNS_BACK }]);
  if (runs.length === 0) return undefined;
  const openings: Opening[] = [];
  for (const each of [run, ...runs]) openings.push(openingOf(each, (await reader.headers([each.runId]))[0] ?? []));
  const [first, ...earlier] = openings as [Opening, ...Opening[]];
  const compareSnapshots = comparingSnapshots(sources);
  const comparePrompts = comparingContent(sources, 'system', promptFiles, promptFileDifference);
  const comparers: Comparer[] = [
    compareModels,
    async (before, after) => (await compareSnapshots(before, after)) ?? comparePrompts(before, after),
    comparingContent(sources, 'system', (prompt) => skillsListedIn(String(prompt)), namedDifference('skill')),
    comparingContent(sources, 'tools', toolTexts, namedDifference('tool')),
  ];
  const found: (Difference & Opening)[] = [];
  for (const compare of comparers) for (const change of await changesBy(compare, first, earlier)) found.push(change);
  // A skill whose file changed is not named a second time for its entry in the prompt.
  const files = found.filter(({ part, name }) => part === 'skill' && name.includes('/'));
  const latest = found
    .filter(({ part, name }) => part !== 'skill' || !files.some((file) => file.name.includes(`/${name}/`)))
    .sort((a, b) => b.run.startedAt - a.run.startedAt || AGENT_PARTS.indexOf(a.part) - AGENT_PARTS.indexOf(b.part));
  return Promise.all(
    latest
      .slice(0, MAX_CHANGES)
      .map(async ({ part, name, run, describe }) => ({ part, name, run, summary: await describe() })),
  );
}
