/** What reached the model in a failed run, and how to try a change to it. */
import { posix } from 'node:path';
import { toolsIn } from '../../fork/agent/recorded-descriptions.ts';
import { answeredCallsIn } from '../../fork/agent/rewrite.ts';
import { filesReadBy, MAX_TEXT_BYTES, textFilesOf } from '../../fork/agent/text-files.ts';
import { type Describe, describerOf } from '../../fork/decide/known-call.ts';
import type { TakenAnswer } from '../../fork/prepare/parent-run.ts';
import { answersTakenBy } from '../../fork/subagents.ts';
import { isImported, isRerunOf } from '../../fork/subject.ts';
import type { DescribedCall } from '../../host/contract.ts';
import { withChanges } from '../../model/change.ts';
import type { Expectation } from '../../model/expectation.ts';
import type { TrialSettings } from '../../model/experiment.ts';
import type { Change, ToolDescription } from '../../model/fork-config.ts';
import type { Guess } from '../../model/guess.ts';
import { defined, isRecord } from '../../model/json.ts';
import { resultText } from '../../model/message.ts';
import { partsOfPrompt } from '../../model/openclaw-system-prompt.ts';
import { canonicalPath, toolNameOf } from '../../model/openclaw-tools.ts';
import { needsJobCheck } from '../expectations/job-check.ts';
import { argsOf } from '../recording.ts';
import type { Job, Lab } from '../running/lab.ts';
import { type Source, subjectOfSource } from '../running/source.ts';
import type { ContextSection } from '../search/context.ts';

export interface SeenFile {
  /** From the workspace's root, or absolute for a file outside it. */
  path: string;
  text: string;
  /** The first model call that saw it. */
  firstSeen: number;
  /** How the system prompt names it, if that holds it. */
  promptPath?: string;
  /** The results that hold it and no other: this run's by their calls' ids, and earlier turns' by their places. */
  readBy: (string | number)[];
  /** It reached the model only through a search, such as one of memory. */
  isSearched?: boolean;
  /** `text` is the file's own. Otherwise it is what the prompt shows, which lacks blank lines and may be cut. */
  isWhole: boolean;
}

export interface SeenTool extends ToolDescription {
  /** The run called it or read about it. */
  isUsed: boolean;
}

/** The failed run, or that of a sub-agent whose answer it used. */
export interface Scene {
  source: Source;
  /** Added to the number of one of its model calls, this gives the search's fork point. */
  offset: number;
  files: SeenFile[];
  tools: SeenTool[];
  /** The calls whose results only quote one of these files or tools. */
  quotingCalls: string[];
  /** For a sub-agent: where the failed run took its answer. */
  taken?: TakenAnswer;
}

/** What a kind of guess is given. */
export interface Clues {
  lab: Lab;
  scene: Scene;
  /** Those of this scene. */
  sections: readonly ContextSection[];
  expect: readonly Expectation[];
  settings: TrialSettings;
}

/** Gives its likeliest first. Each entry is one guess, followed by its parts. */
export type Guesser = (clues: Clues) => Promise<Guess[][]>;

const MAX_FILES = 100;
const MAX_SUBAGENTS = 3;

type Read = { call: DescribedCall; text: string; firstSeen: number; id: string | number };

function readsOf({ opening, steps }: Source, describe: Describe): Read[] {
  const earlier = answeredCallsIn(opening.messages, describe).flatMap(({ call, result, index }) =>
    result.isError ? [] : { call, text: resultText(result), firstSeen: 0, id: index },
  );
  const own = steps.slice(0, -1).flatMap(({ calls }, at) =>
    calls
      .filter(({ after }) => after && !after.isError)
      .map((call) => ({
        call: describe(call.name, argsOf(call)),
        text: resultText(call.after?.result),
        firstSeen: at + 1,
        id: call.id,
      })),
  );
  return [...earlier, ...own];
}

async function filesSeen({ parts: { workspaces } }: Lab, source: Source, reads: Read[]): Promise<SeenFile[]> {
  const { workspaceDir } = source.run;
  const snapshot = source.steps[0]?.before.workspace;
  const recorded = textFilesOf(workspaces, snapshot && (await workspaces.has(snapshot.tree)) ? snapshot : undefined);
  const textOf = (path: string): Promise<string | undefined> | undefined =>
    posix.isAbsolute(path) ? undefined : recorded.text(path);
  const files = new Map<string, SeenFile>();

  const lines = (source.opening.systemPrompt ?? '').split('\n');
  for (const { path: promptPath, start, end } of partsOfPrompt(lines)) {
    if (promptPath === undefined) continue;
    const path = canonicalPath(promptPath, workspaceDir);
    const whole = await textOf(path);
    const text = whole ?? lines.slice(start, end).join('\n');
    files.set(path, { path, text, firstSeen: 0, promptPath, readBy: [], isWhole: whole !== undefined });
  }

  // What the agent wrote before it read it is its work, and no part of what it was given.
  const written = new Set<string>();
  for (const { call, text: result, firstSeen, id } of reads) {
    const paths = filesReadBy(call, result, workspaceDir ?? '').filter((path) => !written.has(path));
    const found: SeenFile[] = [];
    for (const path of new Set(call.writes.files.length > 0 ? [] : paths.slice(0, MAX_FILES))) {
      const asRead = call.resultFor?.(result, path) === result ? result : undefined;
      const text = files.get(path)?.text ?? (await textOf(path)) ?? asRead;
      if (text === undefined || text.length > MAX_TEXT_BYTES || files.size >= MAX_FILES) continue;
      const file = files.get(path) ?? {
        path,
        text,
        firstSeen,
        readBy: [],
        isWhole: true,
        isSearched: call.resultFrom !== undefined,
      };
      files.set(path, file);
      found.push(file);
    }
    if (found.length === 1 && !call.resultFrom) found[0]?.readBy.push(id);
    for (const path of firstSeen > 0 ? call.writes.files : []) written.add(path);
  }
  return [...files.values()];
}

async function toolsSeen(lab: Lab, source: Source, reads: Read[], agentId: string | undefined): Promise<SeenTool[]> {
  const { tools } = source.opening;
  const subject = subjectOfSource(source, agentId);
  const request = { subject, model: subject.model, signal: lab.signal };
  // Without the host's word, the recorded catalogue will do.
  const sent = (await lab.parts.host.model?.toolsSent?.(request, tools).catch(() => undefined)) ?? tools;
  const readAbout = reads.flatMap(({ call, text }) => (call.readsCatalogue ? toolsIn(text) : []));
  const used = new Set([
    ...source.steps.flatMap(({ calls }) => calls.map(({ name }) => name)),
    ...readAbout.map(([name]) => name),
  ]);
  const defining = [...sent, ...tools.filter((tool) => used.has(toolNameOf(tool)))].flatMap(
    (tool): [string, string][] =>
      isRecord(tool) && typeof tool.description === 'string' ? [[toolNameOf(tool), tool.description]] : [],
  );
  // A search may show only the start of a description.
  const longestLast = [...readAbout, ...defining].sort(([, a], [, b]) => a.length - b.length);
  return [...new Map(longestLast)]
    .map(([name, description]) => ({ name, description, isUsed: used.has(name) }))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
}

export async function readScene(lab: Lab, source: Source, agentId: string | undefined, offset = 0): Promise<Scene> {
  const describe = describerOf(lab.parts.host.describeCall, source.run.workspaceDir);
  const reads = readsOf(source, describe);
  const [files, tools] = [await filesSeen(lab, source, reads), await toolsSeen(lab, source, reads, agentId)];
  const quotes = ({ call, text, id }: Read): boolean =>
    call.readsCatalogue === true ||
    files.some(
      ({ path, isWhole, promptPath, readBy }) =>
        isWhole &&
        (call.resultFrom ? text.includes(path) : promptPath !== undefined && readBy.includes(id) && !call.command),
    );
  const quotingCalls = reads.filter(quotes).flatMap(({ id }) => (typeof id === 'string' ? id : []));
  return { source, offset, files, tools, quotingCalls };
}

/** The run's own scene comes first. */
export async function readScenes(lab: Lab, source: Source, { agentId }: TrialSettings): Promise<[Scene, ...Scene[]]> {
  const scenes: [Scene, ...Scene[]] = [await readScene(lab, source, agentId)];
  // A rerun starts before any sub-agent has answered.
  if (isRerunOf(source.run, { agentId })) return scenes;
  let offset = source.steps.length;
  const answers = await answersTakenBy(await lab.parts.store.current(), source.run);
  for (const { subagent, taken } of answers.slice(0, MAX_SUBAGENTS)) {
    const itsSource = await lab.source(subagent.runId).catch(() => undefined);
    if (!itsSource) continue;
    scenes.push({ ...(await readScene(lab, itsSource, isImported(subagent) ? agentId : undefined, offset)), taken });
    offset += itsSource.steps.length;
  }
  return scenes;
}

export const sceneAt = (scenes: readonly Scene[], forkPoint: number): Scene =>
  scenes.findLast(({ offset }) => offset <= forkPoint) as Scene;

/** A trial of the failed run. At a sub-agent's fork point, that runs first, and the failed run gets its new answer. */
export function jobAt(
  scenes: readonly Scene[],
  forkPoint: number,
  change: Change,
  { expect, settings }: { expect: Expectation[]; settings: TrialSettings },
): Job {
  const { source, offset, taken } = sceneAt(scenes, forkPoint);
  const start = {
    sourceRunId: source.run.runId,
    checkpointId: source.steps[forkPoint - offset]?.before.checkpointId ?? '',
    settings: withChanges(settings, change),
  };
  const isChanged = Object.keys(change).length > 0;
  const judging = { expect, stopsEarly: true, mustDoJob: isChanged && needsJobCheck(expect) };
  if (!taken) return { ...start, ...judging };
  const agentId = isImported(source.run) ? settings.agentId : undefined;
  return {
    ...judging,
    sourceRunId: taken.call.runId,
    checkpointId: taken.call.checkpointId,
    settings,
    subagent: { ...start, settings: defined({ ...start.settings, agentId }), editsFor: taken.editsFor },
  };
}
