import { isBrokenOff } from '../model/message.ts';
import type { DebugRun } from '../model/run.ts';
import { align, matchUnordered } from './align.ts';
import { inline } from './excerpt.ts';
import { describeChanges, findJsonChanges, jsonChanges } from './json-changes.ts';
import type { Call, ModelCall, Outline, Round, Setting } from './outline.ts';
import { textDiff } from './text-diff.ts';
import type { JsonChange, StepDiff, ToolCallDiff } from './types.ts';
import type { Work } from './work.ts';

export interface Side extends Outline {
  run: DebugRun;
}

export interface StepDiffs {
  steps: StepDiff[];
  toolCallDiffs: ToolCallDiff[];
}

const CALL_KEYS = [(call: Call) => call.key, (call: Call) => call.requestKey, (call: Call) => call.step.name];

/** The two runs side by side. */
export function* diffSteps(a: Side, b: Side): Work<StepDiffs> {
  const diffs: StepDiffs = { steps: [], toolCallDiffs: [] };
  let lastSettings: [Setting, Setting] = [{}, {}];
  for (const [roundA, roundB] of yield* align(a.rounds, b.rounds, likeness)) {
    const modelA = roundA?.model;
    const modelB = roundB?.model;
    const lone = modelA ?? modelB;
    if (modelA && modelB) {
      diffs.steps.push(modelRow(modelA, modelB, settingChanges([modelA.setting, modelB.setting], lastSettings)));
      lastSettings = [modelA.setting, modelB.setting];
    } else if (lone && !onlyAskedForCalls(lone)) {
      diffs.steps.push(loneModelRow(lone, modelA ? 'removed' : 'added'));
    }
    yield;
    yield* addCallRows(diffs, roundA?.calls ?? [], roundB?.calls ?? []);
  }
  const end = endRow(a, b);
  if (end.a || end.b || end.kind !== 'same') diffs.steps.push(end);
  return diffs;
}

/** Equal rounds outweigh two loose pairings, so an insertion does not shift its neighbours out of place. */
function likeness(a: Round, b: Round): number {
  if (a.key === b.key) return 32;
  const saidTheSame = a.model?.text && a.model.textKey === b.model?.textKey ? 4 : 0;
  if (a.namesKey === b.namesKey) return saidTheSame + (a.requestsKey === b.requestsKey && a.calls.length > 0 ? 14 : 6);
  if (a.names.some((name) => b.names.includes(name))) return saidTheSame + 4;
  return saidTheSame + (a.model && b.model ? 1 : 0);
}

function row(type: StepDiff['type'], subject: string, changes: string[], fields: Partial<StepDiff>): StepDiff {
  const description = changes.length > 0 ? `${subject}: ${changes.join('; ')}` : '';
  return { type, kind: description ? 'changed' : 'same', description, argsChanges: [], resultChanges: [], ...fields };
}

const onlyIn = (kind: 'added' | 'removed'): string => `only in the ${kind === 'added' ? 'second' : 'first'} run`;

function valueChange(what: string, a: unknown, b: unknown): string[] {
  return a === b ? [] : [`${what} changed (${describeChanges(jsonChanges(a, b))})`];
}

function editChanges(a: readonly string[], b: readonly string[]): string[] {
  const lacking = (own: readonly string[], other: readonly string[], kind: 'added' | 'removed'): string[] =>
    own.filter((edit) => !other.includes(edit)).map((edit) => `edited ${onlyIn(kind)} (${inline(edit, 160)})`);
  return [...lacking(a, b, 'removed'), ...lacking(b, a, 'added')];
}

/** A setting is a difference where it starts to differ, not again at every later call. */
function settingChanges([a, b]: [Setting, Setting], [lastA, lastB]: [Setting, Setting]): string[] {
  const startsToDiffer = (key: keyof Setting): boolean =>
    a[key] !== undefined &&
    b[key] !== undefined &&
    a[key] !== b[key] &&
    (a[key] !== lastA[key] || b[key] !== lastB[key]);
  return [
    ...(startsToDiffer('prompt') ? valueChange('the prompt', a.prompt, b.prompt) : []),
    ...(startsToDiffer('system') ? ['the system prompt changed'] : []),
    ...(startsToDiffer('model') ? valueChange('the model', a.model, b.model) : []),
  ];
}

function outputChanges(a: ModelCall, b: ModelCall): string[] {
  const [endA, endB] = [a.step.after, b.step.after];
  if (!endA !== !endB) return [`answered ${onlyIn(endA ? 'removed' : 'added')}`];
  const reasons = [endA?.finishReason, endB?.finishReason];
  // Asking for calls or not shows in the finish reason too, and the calls have their own rows.
  const followsFromCalls =
    (a.step.calls.length === 0) !== (b.step.calls.length === 0) &&
    !reasons.some((reason) => isBrokenOff(reason) || reason === 'length');
  const askedForOthers = a.unrunKey !== undefined && b.unrunKey !== undefined && a.unrunKey !== b.unrunKey;
  return [
    ...valueChange('the text', a.text, b.text),
    ...(followsFromCalls ? [] : valueChange('the finish reason', reasons[0], reasons[1])),
    ...valueChange('the error', endA?.error, endB?.error),
    ...(askedForOthers ? ['it asked for other tool calls, which did not run'] : []),
  ];
}

function modelRow(a: ModelCall, b: ModelCall, settings: string[]): StepDiff {
  const inputEdits = editChanges(a.step.before?.edits ?? [], b.step.before?.edits ?? []);
  const changes = [...settings, ...editChanges(a.edits, b.edits), ...outputChanges(a, b)];
  const differsAtEnd = changes.length > 0 && settings.length + inputEdits.length === 0;
  const place = ({ step }: ModelCall): string => ((differsAtEnd && step.after) || step.first).checkpointId;
  const text = a.text === b.text ? undefined : textDiff(a.text, b.text);
  return row('model', 'Model call', changes, { a: place(a), b: place(b), ...(text && { text }) });
}

/** Such a model call gets no row when the other run lacks it: its tool calls are the difference. */
function onlyAskedForCalls({ step, text, edits }: ModelCall): boolean {
  return step.calls.length > 0 && !/\S/.test(text) && edits.length === 0 && !step.after?.error;
}

function loneModelRow({ step, text, edits }: ModelCall, kind: 'added' | 'removed'): StepDiff {
  const said = step.after?.error ?? text;
  const changes = [said ? `${onlyIn(kind)} ("${inline(said)}")` : onlyIn(kind), ...edits.map((edit) => inline(edit))];
  const place = { [kind === 'added' ? 'b' : 'a']: step.first.checkpointId };
  return row('model', 'Model call', changes, {
    kind,
    ...place,
    ...(text && { text: { changed: true, hunks: [{ kind, text }] } }),
  });
}

function* addCallRows(diffs: StepDiffs, callsA: Call[], callsB: Call[]): Work<void> {
  for (const [a, b] of matchUnordered(callsA, callsB, CALL_KEYS)) {
    const toolName = (a ?? b)?.step.name ?? '';
    const subject = `Tool call ${inline(toolName)}`;
    const step = a && b ? yield* callRow(subject, a, b) : loneCallRow(subject, a, b);
    diffs.steps.push(step);
    const { kind, argsChanges, resultChanges } = step;
    if (kind !== 'same') {
      const argsChanged = a?.requestKey !== b?.requestKey;
      const resultChanged = a?.resultKey !== b?.resultKey || a?.outcome !== b?.outcome;
      const ids = { a: step.callA, b: step.callB };
      diffs.toolCallDiffs.push({ toolName, kind, ...ids, argsChanged, resultChanged, argsChanges, resultChanges });
    }
    yield;
    if (a?.nested.length || b?.nested.length) yield* addCallRows(diffs, a?.nested ?? [], b?.nested ?? []);
  }
}

/** The result of a call that missed is the fork's own notice, and nothing that the tool said. */
const wasMissed = (call: Call | undefined): boolean => call?.step.after?.basis === 'missed';

const MISSED = 'the recording has no such call';

function resultWords(a: Call, b: Call, changes: JsonChange[]): string[] {
  if (wasMissed(a) !== wasMissed(b)) return [`missed in the ${wasMissed(a) ? 'first' : 'second'} run: ${MISSED}`];
  return [
    ...(a.outcome === b.outcome ? [] : [`it ${a.outcome} in the first run and ${b.outcome} in the second`]),
    ...(changes.length > 0 ? [`the result changed (${describeChanges(changes)})`] : []),
  ];
}

function* callRow(subject: string, a: Call, b: Call): Work<StepDiff> {
  const argsChanges = a.requestKey === b.requestKey ? [] : yield* findJsonChanges(a.args, b.args);
  const resultChanges = a.resultKey === b.resultKey ? [] : yield* findJsonChanges(a.result, b.result);
  const changes = [
    ...(argsChanges.length > 0 ? [`the arguments changed (${describeChanges(argsChanges)})`] : []),
    ...resultWords(a, b, resultChanges),
    ...editChanges(a.edits, b.edits),
  ];
  const inputEdits = editChanges(a.step.before?.edits ?? [], b.step.before?.edits ?? []);
  const differsAtEnd = changes.length > 0 && argsChanges.length + inputEdits.length === 0;
  const place = ({ step }: Call): string => ((differsAtEnd && step.after) || step.first).checkpointId;
  const ids = { a: place(a), b: place(b), callA: a.step.id, callB: b.step.id };
  return row('tool', subject, changes, { ...ids, argsChanges, resultChanges });
}

function loneCallRow(subject: string, a: Call | undefined, b: Call | undefined): StepDiff {
  const kind = a ? 'removed' : 'added';
  return row('tool', subject, [onlyIn(kind), ...(wasMissed(a ?? b) ? [`missed: ${MISSED}`] : [])], {
    kind,
    ...(a && { a: a.step.first.checkpointId, callA: a.step.id }),
    ...(b && { b: b.step.first.checkpointId, callB: b.step.id }),
    argsChanges: jsonChanges(a?.args, b?.args),
    resultChanges: jsonChanges(a?.result, b?.result),
  });
}

function endRow(a: Side, b: Side): StepDiff {
  const changes = [
    ...(a.run.status === b.run.status ? [] : [`the status changed (${a.run.status} → ${b.run.status})`]),
    ...valueChange('the error', a.run.error ?? a.end?.error, b.run.error ?? b.end?.error),
    ...editChanges(a.lastEdits, b.lastEdits),
  ];
  return row('end', 'End of the run', changes, { a: a.end?.checkpointId, b: b.end?.checkpointId });
}
