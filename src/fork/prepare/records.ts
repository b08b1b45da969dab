import type { LedgerRecord, RecordedBatch } from '../decide/known-call.ts';
import { descendantsOf, type ForkPoint, type RecordedCall } from './fork-point.ts';

/** The finished tool calls of a fork's recording. */
export interface Records {
  inherited: LedgerRecord[];
  /** Those that finished after the fork point, in the later turns too. */
  reusable: LedgerRecord[];
  stepOf: Map<LedgerRecord, RecordedCall>;
}

export function mayHaveChangedBetween(previous: ForkPoint, next: ForkPoint): boolean {
  const left = previous.checkpoints.at(-1)?.workspace;
  return left === undefined || left.tree !== next.at.workspace?.tree;
}

export function recordsOf(turns: readonly ForkPoint[]): Records {
  const records: Records = { inherited: [], reusable: [], stepOf: new Map() };
  let position = 0;
  let outsideChanges = 0;
  for (const [n, turn] of turns.entries()) {
    const { toolSteps, at } = turn;
    const previous = turns[n - 1];
    if (previous && mayHaveChangedBetween(previous, turn)) outsideChanges += 1;
    const finished = toolSteps.filter((step) => step.after && !step.parent);
    for (const steps of Map.groupBy(finished, (step) => step.requestedBy).values()) {
      const inOrder = steps.toSorted((a, b) => (a.after?.index ?? 0) - (b.after?.index ?? 0));
      position += 1;
      const batch: RecordedBatch = {
        position,
        outsideChanges,
        records: [],
        filesBefore: steps[0]?.first.workspace,
        filesAfter: inOrder.at(-1)?.after?.workspace,
      };
      const made = new Map(steps.map((step) => [step, recordOf(step, batch)]));
      batch.records.push(...made.values());
      for (const step of inOrder) {
        const record = made.get(step) as LedgerRecord;
        records.stepOf.set(record, step);
        ((step.after?.index ?? 0) > at.index ? records.reusable : records.inherited).push(record);
      }
    }
  }
  return records;
}

function recordOf(step: RecordedCall, batch: RecordedBatch): LedgerRecord {
  const { first, after = first } = step;
  return {
    toolCallId: after.toolCallId,
    toolName: step.name,
    args: first.args ?? after.args,
    result: after.result,
    isError: after.isError,
    durationMs: after.durationMs,
    origin: after.origin,
    basis: after.basis,
    checkpointId: after.checkpointId,
    batch,
    nested: descendantsOf(step).map((nested) => ({ toolName: nested.name, args: nested.first.args })),
  };
}
