import { posix } from 'node:path';
import { type Message, resultText } from '../../model/message.ts';
import { isSkillFile, shapesAgent } from '../../model/openclaw-workspace.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import { answeredCallsIn } from './rewrite.ts';
import { filesReadBy, MAX_TEXT_BYTES, textFilesOf, textOnDisk, wasSavedSince } from './text-files.ts';

/** Bounds the reading that each trial adds. */
const MAX_FILES = 100;

/**
 * A notice for each file that the fork read as it was recorded, and that has been changed since its source ended.
 * Its result then says nothing of the agent as it is today.
 */
export async function outdatedReads(
  workspaces: Workspaces,
  fork: PreparedFork,
  messages: Message[],
): Promise<string[]> {
  const { workspaceDir } = fork.subject.facts;
  const end = fork.turns.at(-1)?.checkpoints.findLast(({ workspace }) => workspace)?.workspace;
  if (workspaceDir === undefined || !end) return [];
  const read = answeredCallsIn(messages, fork.describe).flatMap(({ call, result }) =>
    result.isError ? [] : filesReadBy(call, resultText(result), workspaceDir),
  );
  const own = new Set(fork.agent.resolved.files.map(({ path }) => path));
  const recorded = textFilesOf(workspaces, end);
  const { source, toolSteps } = fork.forkPoint;
  const readBySource = new Set(toolSteps.flatMap(({ name, first }) => fork.describe(name, first.args).reads.files));

  async function hasChanged(path: string, real: string): Promise<boolean> {
    // A source that is a fork wrote to its own copy, so its files differ from the real ones anyway.
    if (!(await wasSavedSince(real, source.startedAt))) return false;
    // No snapshot has what lies outside the workspace, such as a shared skill.
    if (path === real) return readBySource.has(path) && wasSavedSince(path, source.endedAt ?? Date.now());
    const before = await recorded.text(path);
    return before !== undefined && Buffer.byteLength(before) <= MAX_TEXT_BYTES && before !== (await textOnDisk(real));
  }

  const notices: string[] = [];
  for (const path of [...new Set(read).difference(own)].slice(-MAX_FILES)) {
    if (!(await hasChanged(path, posix.resolve(workspaceDir, path)))) continue;
    const flag = shapesAgent(path) || isSkillFile(path) ? '--current-prompt' : '--current-file';
    notices.push(
      `It read ${path} as it was, and the file has changed since. To try today's, give a fork or an experiment ${flag}.`,
    );
  }
  return notices;
}
