import { NOTHING } from '../../host/effects.ts';
import { previewOf, resultText } from '../../model/message.ts';
import { withResultText } from '../../model/openclaw-results.ts';
import { differencesOf, isProseKey } from '../decide/arguments.ts';
import type { KnownCall } from '../decide/known-call.ts';
import type { RecordedEntry } from '../decide/ledger.ts';
import type { Answer, Answerer, Question } from './answer.ts';
import { reshaped } from './reshape.ts';

const BARE_SUCCESS = 'ok';
const SHOWN_REFUSAL = 160;

/** A source that is a fork also holds answers that no tool gave. */
const isToolsOwn = ({ record }: RecordedEntry): boolean =>
  record.origin !== 'FORBIDDEN' && !['dry_run', 'missed', 'blocked'].includes(record.basis ?? '');

/** It differs only in prose, and in none that the refusal speaks of. */
function isRefusedLike(refused: RecordedEntry, call: KnownCall): boolean {
  const reason = resultText(refused.record.result).toLowerCase();
  return differencesOf(refused.args, call.args).every(
    ({ key }) => isProseKey(key) && !reason.includes(key.toLowerCase()),
  );
}

const refusalNote = ({ toolName, record }: RecordedEntry): string =>
  `The recording shows ${toolName} refusing a call: ${previewOf(resultText(record.result), SHOWN_REFUSAL)}`;

/** Whether a call's result is an acknowledgement that a dry run can give. */
export const canDryRun = ({ call, rule, ledger }: Question): boolean =>
  rule.onMiss === 'approximate' &&
  call.dryRunWrites !== undefined &&
  // What it wrote to the workspace would have to be invented.
  !ledger.callsTo(call.toolName).some((other) => other.command === undefined && other.surelyWroteFiles);

/** With no files to write to, the ledger keeps the text for a later read, and takes what else may use the file for stale. */
export const dryWrite: Answerer = ({ call, rule, ledger, files }) => {
  if (files || rule.onMiss !== 'approximate' || !ledger.knowsTextAfter(call)) return undefined;
  const isFailure = ({ record, args }: RecordedEntry): boolean =>
    record.isError === true && !differencesOf(args, call.args).some(({ key }) => key === 'path');
  return ledger.callsTo(call.toolName).some(isFailure)
    ? undefined
    : { basis: 'dry_run', action: 'mock', result: BARE_SUCCESS };
};

/** An effect does not happen, and the model is told what the tool would most likely have said. */
export const dryRun: Answerer = (question) => {
  const { call, ledger } = question;
  if (!call.dryRunWrites || !canDryRun(question)) return undefined;
  const answer = { basis: 'dry_run', action: 'mock' } satisfies Answer;
  const distanceTo = (other: RecordedEntry): number => differencesOf(other.args, call.args).length;
  const nearestFirst = ledger
    .callsTo(call.toolName)
    .filter((other) => other.dryRunWrites && other.operation === call.operation && isToolsOwn(other))
    .map((other) => ({ other, distance: distanceTo(other) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ other }) => other);
  const refusals = nearestFirst.filter(({ wasRefused }) => wasRefused);
  const success = nearestFirst.find(({ wasRefused }) => !wasRefused);

  const match = question.recorded();
  const same = nearestFirst.find(({ record }) => record === match?.record);
  const refused = same
    ? refusals.find((other) => other === same)
    : refusals.find((other) => isRefusedLike(other, call));
  // Where the recording has the like both refused and accepted, the wording mattered or the failure passed.
  if (refused && (same || !success || distanceTo(refused) < distanceTo(success) || !isRefusedLike(success, call))) {
    const { result, isError } = refused.record;
    return { ...answer, call: { ...call, writes: NOTHING }, result, isError, note: refusalNote(refused) };
  }

  const model = same ?? success;
  const text =
    model &&
    reshaped(resultText(model.record.result), {
      recordedArgs: model.args,
      args: call.args,
      newIdSeed: same || ledger.takePlaceOf(model) ? undefined : `${call.key} ${ledger.ownCallCount}`,
    });
  const result = model && text !== undefined ? withResultText(model.record.result, text) : BARE_SUCCESS;
  const note = refusals[0] && refusalNote(refusals[0]);
  return { ...answer, call: { ...call, writes: call.dryRunWrites }, result, match, note };
};
