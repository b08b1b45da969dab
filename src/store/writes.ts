import { UserError } from '../model/errors.ts';
import type { NewCheckpoint, Write } from '../recording/write.ts';

/** False for a write of content alone, which lasts as long as its run. */
export const changesRun = ({ run, patch, checkpoint }: Write): boolean => Boolean(run ?? patch ?? checkpoint);

/** The hashes that a write names directly. */
export function hashesNamedBy({ contents = [], conversation, checkpoint, run, patch }: Write): string[] {
  const { system, tools, messages } = checkpoint?.context ?? {};
  return [
    ...contents.map((content) => content.hash),
    ...Object.values(checkpoint?.refs ?? {}),
    ...[run, patch].flatMap((fields) => [fields?.prompt?.ref, fields?.reply?.ref]),
    system,
    tools,
    messages,
    conversation?.hash,
  ].filter((hash) => typeof hash === 'string');
}

export const repeatedCheckpoint = ({ runId, checkpointId }: NewCheckpoint): UserError =>
  new UserError(
    'CONFLICT',
    `checkpointId: the run "${runId}" already has a checkpoint "${checkpointId}"`,
    'checkpointId',
  );
