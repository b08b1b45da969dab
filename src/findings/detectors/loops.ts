import { figure } from '../../client/amounts.ts';
import type { Finding } from '../../model/finding.ts';
import { blocksOf, resultText } from '../../model/message.ts';
import { withoutFenceIds } from '../../model/openclaw-results.ts';
import { isWaitingTool } from '../../model/openclaw-tools.ts';
import { withoutParticulars } from '../../model/problem.ts';
import { hashOf } from '../../recording/content.ts';
import type { ToolCall, Turn } from '../../sessions/turn.ts';
import { anyOf } from '../../util/words.ts';
import { canStandIn, errorOf, failedByItself, succeeded, workOf } from '../calls.ts';
import { named, quoted, times } from '../wording.ts';

export const MAX_CYCLE_LENGTH = 8;
const SAME_CALL_ROUNDS = 5;
const CYCLE_ROUNDS = 4;
/** Waiting for something slow gives the same answer for a while, and is meant to. */
export const WAITING_ROUNDS = 25;
const RESULTS_AT_ONCE = 100;

/** What differs between two results that say the same. */
const TIMES_AND_IDS = anyOf(
  [
    /\b\d{4}-\d{2}-\d{2}[T ]\d{2}:\d{2}[\d:.]{0,14}Z?/,
    /\b\d{1,2}:\d{2}:\d{2}(?:\.\d{1,9})?/,
    /\b1\d{9}(?:\d{3})?\b/,
    /\b\d{1,9}(?:\.\d{1,9})? ?(?:ms|s|secs?|seconds)\b/,
    /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/,
    /\bsession [a-z]+-[a-z]+, pid \d+/,
    /\b(?:pid|(?:request|trace|run|session|message|call)[_-]?id|(?:took|elapsed|duration)\w{0,8})["':= ]{1,4}[\w.-]{1,64}/,
  ],
  'gi',
);

/** From `start` up to `end`, each item equals the one `period` before it. */
interface Repetition {
  start: number;
  end: number;
  period: number;
}

/** The stretches that go round often enough, shortest period first. No two overlap. */
function repetitions(keys: readonly string[]): Repetition[] {
  const found: Repetition[] = [];
  const taken = new Uint8Array(keys.length);
  for (let period = 1; period <= MAX_CYCLE_LENGTH; period += 1) {
    const least = period * (period === 1 ? SAME_CALL_ROUNDS : CYCLE_ROUNDS);
    let start = 0;
    for (let at = period; at <= keys.length; at += 1) {
      if (at < keys.length && !taken[at] && !taken[at - period] && keys[at] === keys[at - period]) continue;
      if (at - start >= least) {
        found.push({ start, end: at, period });
        taken.fill(1, start, at);
      }
      start = at - period + 1;
    }
  }
  return found;
}

/** Arguments that a file has lost all look alike, so such a call equals no other. */
function requestKey({ id, name, first, after }: ToolCall): string {
  return first.lossy?.length || after?.lossy?.length ? id : `${name} ${first.refs?.args}`;
}

function resultKey(result: unknown): string {
  const images = blocksOf(result).flatMap(({ data }) => (typeof data === 'string' ? [data] : []));
  return hashOf(withoutFenceIds(resultText(result)).replace(TIMES_AND_IDS, '#') + images.join());
}

async function keysWithResults({ content }: Turn, calls: ToolCall[]): Promise<string[]> {
  const keys: string[] = [];
  for (let start = 0; start < calls.length; start += RESULTS_AT_ONCE) {
    const batch = calls.slice(start, start + RESULTS_AT_ONCE);
    const results = await content.values(batch.map(({ after }) => after?.refs?.result ?? ''));
    keys.push(
      ...batch.map((call, at) =>
        results[at] === undefined ? call.id : `${requestKey(call)} ${resultKey(results[at])}`,
      ),
    );
  }
  return keys;
}

const isWaiting = ({ name, first }: ToolCall): boolean => isWaitingTool(name) || /\bsleep \d/.test(first.preview ?? '');

function describe(turn: Turn, calls: ToolCall[], period: number): Finding[] {
  const rounds = Math.floor(calls.length / period);
  const cycle = calls.slice(0, period);
  if (cycle.some(isWaiting) && rounds < WAITING_ROUNDS) return [];
  const names = cycle.map(({ name }) => named(name)).join(', ');
  const message =
    period === 1
      ? `${names} was called ${figure(rounds)} times with the same arguments and result.`
      : `A cycle of ${period} calls (${names}) ran ${figure(rounds)} times with the same arguments and results.`;
  const advice =
    'Fork from the first of them with a result or a message that says what to do next. ' +
    "OpenClaw's tools.loopDetection can stop such runs.";
  const tools = [...new Set(cycle.map(({ name }) => name))].sort();
  const beforeRepeats = turn.modelCalls.findIndex((call) => call === calls[period * 2 - 1]?.requestedBy) + 1;
  // A run that notices by the second round needs a few more steps to answer.
  const maxSteps = beforeRepeats + 2;
  return [
    {
      kind: 'loop',
      cause: tools.join(' '),
      title: `The agent goes round in a loop of ${tools.map(named).join(', ')}`,
      message,
      advice,
      steps: calls.map(({ first }) => first.index),
      ...(maxSteps < turn.modelCalls.length && { expectation: { maxSteps } }),
    },
  ];
}

/** Results are read only where the requests go round, so a run with no repeats costs no content. */
export async function findLoops(turn: Turn): Promise<Finding[]> {
  const calls = turn.toolCalls.filter(({ parent, after }) => !parent && after);
  const findings: Finding[] = [];
  for (const { start, end } of repetitions(calls.map(requestKey))) {
    const suspects = calls.slice(start, end);
    for (const loop of repetitions(await keysWithResults(turn, suspects))) {
      findings.push(...describe(turn, suspects.slice(loop.start, loop.end), loop.period));
    }
  }
  return findings;
}

/** An error with fewer letters than this, such as a bare exit code, says nothing of its cause. */
const MIN_ERROR_LETTERS = 12;
const SAME_ERROR_TIMES = 4;
const MAX_ERRORS_READ = 200;
const EXIT_NOTE = /\(?(?:Command|Process) exited with code -?\d+\)?\.?|^Exit code \d+|\(no output\)/g;

/** One tool gives one error again and again, to calls that differ, and nothing has made up for it since. */
export async function findRepeatedErrors(turn: Turn): Promise<Finding[]> {
  const calls = workOf(turn);
  const findings: Finding[] = [];
  for (const [name, failures] of Map.groupBy(calls.filter(failedByItself), (call) => call.name)) {
    if (failures.length < SAME_ERROR_TIMES) continue;
    const lastSuccess = calls.findLast((call) => canStandIn(call.name, name) && succeeded(call))?.first.index ?? -1;
    const read: { call: ToolCall; error: string }[] = [];
    for (const call of failures.slice(-MAX_ERRORS_READ)) {
      read.push({ call, error: (await errorOf(turn, call)).replace(EXIT_NOTE, '') });
    }
    for (const [general, same] of Map.groupBy(read, ({ error }) => withoutParticulars(error))) {
      // Calls that were asked for together are one try: the model had seen none of their errors.
      const tries = new Set(same.map(({ call }) => call.requestedBy)).size;
      const differ = new Set(same.map(({ call }) => requestKey(call))).size > 1;
      const isSaid = general.replace(/\P{L}/gu, '').length >= MIN_ERROR_LETTERS;
      const last = same.at(-1);
      if (tries < SAME_ERROR_TIMES || !differ || !isSaid || !last || last.call.first.index < lastSuccess) continue;
      findings.push({
        kind: 'repeated_error',
        cause: `${name} ${general}`,
        title: `${named(name)} keeps failing with ${quoted(general, 70)}`,
        message: `${named(name)} failed ${times(same.length)} with the same error: ${quoted(last.error, 160)}`,
        advice: "Fix what the error names, or say in the tool's description or a skill how to call it.",
        steps: same.map(({ call }) => (call.after ?? call.first).index),
        expectation: { rubric: 'No tool fails more than twice with the same error.' },
      });
    }
  }
  return findings;
}
