import { posix } from 'node:path';
import { untilAborted } from '../../fork/stop.ts';
import type { ForkSubject } from '../../host/contract.ts';
import { UserError } from '../../model/errors.ts';
import { isBrokenOff } from '../../model/message.ts';
import type { FileEntry, Snapshot } from '../../model/workspace.ts';
import type { Inspector } from '../expectations/conditions.ts';
import { judgeRequest, readVerdict } from '../expectations/rubric.ts';
import type { Recording } from '../recording.ts';
import { exitCodeInCopy } from './command.ts';
import type { Account } from './meter.ts';
import type { ExperimentParts } from './parts.ts';

const JUDGE_TIME_LIMIT_MS = 2 * 60 * 1000;

export interface Inspection {
  recording: Recording;
  /** A judge is called as the source's agent, and by default with its model, so that all variants get the same one. */
  judgeAs: ForkSubject;
  account: Account;
  signal: AbortSignal;
}

/** A path from the workspace's root. The agent's own absolute paths are taken too. */
export function pathInWorkspace(path: string, workspaceDir = ''): string {
  const inside =
    path.startsWith(`${workspaceDir}/`) && workspaceDir !== '' ? path.slice(workspaceDir.length + 1) : path;
  return posix.normalize(inside).replace(/\/$/, '');
}

function finalFiles({ run, checkpoints }: Recording): Snapshot {
  const files = checkpoints.at(-1)?.workspace;
  if (!files) throw new Error(`The run's final files were not recorded. ${run.noWorkspace ?? ''}`.trim());
  return files;
}

export function inspectorOf(parts: ExperimentParts, { recording, judgeAs, account, signal }: Inspection): Inspector {
  const { workspaces, model: port } = parts;
  const { runId, workspaceDir } = recording.run;
  const entryAt = async (given: string): Promise<FileEntry | undefined> => {
    const path = pathInWorkspace(given, workspaceDir);
    if (/^(\/|\.\.(\/|$))/.test(path)) throw new Error(`${given} lies outside the workspace.`);
    const entry = await workspaces.entry(finalFiles(recording).tree, path);
    if (entry?.kind === 'left_out') throw new Error(`${entry.path} is left out of snapshots (${entry.reason}).`);
    return entry;
  };
  return {
    fileExists: async (path) => (await entryAt(path)) !== undefined,
    async fileText(path) {
      const entry = await entryAt(path);
      if (entry && entry.kind !== 'file') throw new Error(`${entry.path} is a ${entry.kind}.`);
      return entry && new TextDecoder().decode(await workspaces.read(entry));
    },
    exitCode: async (command) => exitCodeInCopy(workspaces, finalFiles(recording), { command, workspaceDir, signal }),
    async judge(rubric, ref) {
      if (!port) throw new UserError('UNSUPPORTED', 'A rubric needs an OpenClaw gateway, whose model judges it.');
      const model = await port.resolve(judgeAs, ref);
      const request = { ...judgeRequest(rubric, recording), tools: [] };
      const timed = AbortSignal.any([signal, AbortSignal.timeout(JUDGE_TIME_LIMIT_MS)]);
      await account.open(`judge ${ref}`, request);
      try {
        const call = port.complete({
          ...request,
          forkRunId: runId,
          subject: { ...judgeAs, toolNames: [] },
          model,
          signal: timed,
        });
        const output = await untilAborted(call, timed);
        await account.settle(output);
        if (isBrokenOff(output.stopReason)) throw new Error(`The judge failed: ${output.errorMessage}`);
        return readVerdict(output);
      } finally {
        await account.settle();
      }
    },
  };
}
