import { commonPrefixLength } from '../../src/diff/text-diff.ts';
import { canonicalJson } from '../../src/model/json.ts';
import { previewOf } from '../../src/model/message.ts';
import { canonicalArgs } from '../../src/model/openclaw-tools.ts';
import { TrialChangesDocument, type TrialChangesQuery } from '../generated/graphql.ts';
import { words } from '../output/format.ts';
import { existing } from '../service/ids.ts';
import type { Service } from '../service/service.ts';

/** How much of what two replies share is shown before their first difference. */
const REPLY_LEAD = 20;
const REPLY_LENGTH = 160;

export interface Change {
  /** The index of the checkpoint, in the fork for an added call and otherwise in the source. */
  at: number | null;
  description: string;
}

/** A change, with the names under which it is counted over several trials. */
export interface CountedChange extends Change {
  /** Equal for the very same change. */
  exactly: string;
  /** Equal for any change to the same call of the source, or any added call to the same tool. */
  roughly: string;
}

/** How one trial differs from the recording. */
export interface Comparison {
  forkId: string;
  changes: CountedChange[];
  /** Calls that are in both runs, in another order. */
  reordered: boolean;
  /** Pieces of both replies, where they differ. */
  reply: { before: string; after: string } | null;
}

type CallDiff = NonNullable<NonNullable<TrialChangesQuery['run']>['diff']>['toolCallDiffs'][number];

function describe({ toolName, a, b, argsChanges }: CallDiff): string {
  if (!a) return `now calls ${toolName} ${b?.argsPreview}`;
  if (!b) return `no longer calls ${toolName} ${a.argsPreview}`;
  const values = argsChanges.map(({ path, kind, a: from, b: to }) => {
    const before = kind === 'ADDED' ? 'none' : JSON.stringify(from);
    const after = kind === 'REMOVED' ? 'none' : JSON.stringify(to);
    return `${path.replace(/^\$\.?/, '') || 'arguments'}: ${before} → ${after}`;
  });
  return `${toolName} ${values.join(', ')}`;
}

/** Equal for two calls that mean the same, however their paths are spelt. */
const keyOf = (diff: CallDiff, side: 'a' | 'b'): string =>
  canonicalJson([diff.toolName, canonicalArgs(diff.toolName, diff[side]?.args, undefined)]);

/** A diff shows a call that moved as dropped in one place and added in another. This takes both ends away. */
function withoutMovedCalls(diffs: CallDiff[]): CallDiff[] {
  const left = diffs.map((diff) => ({ ...diff }));
  const inTrial = Map.groupBy(
    left.filter(({ b }) => b),
    (diff) => keyOf(diff, 'b'),
  );
  for (const diff of left) {
    const moved = diff.a && inTrial.get(keyOf(diff, 'a'))?.pop();
    if (!moved) continue;
    diff.a = null;
    moved.b = null;
  }
  return left.filter(({ a, b }) => a || b);
}

function counted(diff: CallDiff): CountedChange {
  const description = describe(diff);
  const place = diff.a ? `call ${diff.a.before?.index}` : `new ${diff.toolName}`;
  return {
    at: (diff.a ?? diff.b)?.before?.index ?? null,
    description,
    exactly: `${place} ${description}`,
    roughly: place,
  };
}

/** Short pieces of two replies, without a shared start that would hide their difference. */
function excerptsOf(before: string, after: string): Comparison['reply'] {
  const shared = commonPrefixLength(before, after);
  const from = shared < 2 * REPLY_LEAD ? 0 : shared - REPLY_LEAD;
  const excerpt = (text: string): string =>
    (from > 0 ? '…' : '') + previewOf(text.slice(from), REPLY_LENGTH).toWellFormed();
  return { before: excerpt(before), after: excerpt(after) };
}

/** Wording is free to change. So is a result, which follows from the call. */
export async function compareWithSource(service: Service, runId: string, forkId: string): Promise<Comparison> {
  const { run, trial } = await service.request(TrialChangesDocument, { a: runId, b: forkId });
  const { status, toolCallDiffs, reply } = existing(run?.diff, runId);
  const differing = toolCallDiffs.filter((diff) => diff.kind !== 'CHANGED' || keyOf(diff, 'a') !== keyOf(diff, 'b'));
  const changes = withoutMovedCalls(differing).map(counted);
  const reordered = differing.length > changes.length;
  if (status.changed) {
    const description = `status: ${words(status.a)} → ${words(status.b)}`;
    changes.push({ at: null, description, exactly: description, roughly: 'status' });
  }
  return { forkId, changes, reordered, reply: reply.changed ? excerptsOf(run?.reply ?? '', trial?.reply ?? '') : null };
}
