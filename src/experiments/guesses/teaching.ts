/** What an edit must not hold. A recording can hold hostile text, and so can an edit. */

import type { Expectation } from '../../model/expectation.ts';
import type { EditedFile } from '../../model/fix.ts';
import { isRecord, toJson } from '../../model/json.ts';
import { resultText, textOf } from '../../model/message.ts';
import { isPersonalFile } from '../../model/openclaw-workspace.ts';
import { type Fact, factsIn } from '../check/facts.ts';
import { answerOf } from '../expectations/evaluate.ts';
import { matchesInTime } from '../expectations/pattern.ts';
import { changedLines } from '../fix/patch.ts';
import { argsOf, callsOf, type Recording } from '../recording.ts';
import type { Source } from '../running/source.ts';

/** A person has to read all of it before it is applied. */
const MAX_ADDED_LENGTH = 2000;
/** Shorter ones, such as "Q3" or "utf8", are words. */
const MIN_ID_LENGTH = 5;
/** The user's last messages, in which a corrected fact is looked for. */
const MESSAGES_READ = 50;

/** A model reads these, and a person does not see them. */
const UNSEEN =
  /(?!\t|\u200c|\u200d|\ufe0f)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?:\u200c|\u200d|\ufe0f){3}/u;

const folded = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s*_`]+/g, ' ')
    .trim();

const stringsIn = (value: unknown): string[] => {
  if (typeof value === 'string') return value.split('*');
  if (typeof value === 'number') return [String(value)];
  return Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(stringsIn) : [];
};

const isFigure = ({ type, text }: Fact): boolean =>
  type !== 'name' && type !== 'weekday' && (type !== 'address' || /@|:\/\//.test(text));

const isId = (fact: Fact): boolean =>
  isFigure(fact) && fact.key.length >= MIN_ID_LENGTH && ['id', 'address', 'number'].includes(fact.type);

/** Something that only this run, or its test, would make one write. */
interface Giveaway {
  kind: 'the expected answer' | 'an id from this run';
  isIn(text: string): boolean;
}

function ofFact(kind: Giveaway['kind'], { type, key }: Fact): Giveaway {
  return { kind, isIn: (text) => factsIn(text).some((other) => other.type === type && other.key === key) };
}

function ofWords(kind: Giveaway['kind'], words: string): Giveaway[] {
  if (!/[\p{L}\p{N}]/u.test(words)) return [];
  const whole = new RegExp(String.raw`(?<![a-z\d])${RegExp.escape(folded(words))}(?![a-z\d])`);
  return [{ kind, isIn: (text) => whole.test(folded(text)) }];
}

function answersIn(expectation: Expectation): Giveaway[] {
  const { not, rubric = '', replyMatches } = expectation;
  if (not) return [];
  const kind = 'the expected answer';
  const texts = stringsIn(answerOf(expectation));
  // A sentence says what to do, which is what a rule says too. Only its figures are the answer.
  const facts = factsIn([...texts, rubric].join('\n')).filter(isFigure);
  const patterns = replyMatches === undefined ? [] : [new RegExp(replyMatches, 'i')];
  return [
    ...texts.flatMap((text) => ofWords(kind, text)),
    ...facts.map((fact) => ofFact(kind, fact)),
    // A pattern that any sentence meets is about form.
    ...patterns
      .filter((pattern) => !matchesInTime(pattern, 'Do as the rule says.') && /[a-z\d]/i.test(pattern.source))
      .map((pattern): Giveaway => ({ kind, isIn: (text) => matchesInTime(pattern, text) })),
  ];
}

function idsIn(source: Recording, added: string): Giveaway[] {
  const { run, prompt, reply } = source;
  const calls = callsOf(source);
  const kind = 'an id from this run';
  const own = [run.runId, run.sessionId, run.sessionKey, ...calls.map(({ first }) => first.toolCallId)];
  const parts = calls.flatMap((call) => [toJson(argsOf(call)), resultText(call.after?.result)]);
  const seen = [prompt, reply, ...parts].join('\n').toLowerCase();
  const tools = calls.map(({ name }) => name.toLowerCase());
  const isOfRun = (fact: Fact): boolean =>
    isId(fact) && !tools.includes(fact.key) && [fact.text, fact.key].some((text) => seen.includes(text.toLowerCase()));
  return [
    ...own.flatMap((id) => (id && /\d/.test(id) && id.length >= MIN_ID_LENGTH ? ofWords(kind, id) : [])),
    ...factsIn(added)
      .filter(isOfRun)
      .map((fact) => ofFact(kind, fact)),
  ];
}

/** Why an edit may not be tried. */
export function objectionTo(
  files: readonly EditedFile[],
  expect: readonly Expectation[],
  source: Source,
): string | undefined {
  const messages = source.opening.messages.filter(({ role }) => role === 'user');
  const said = [...expect.map(({ rubric }) => rubric), ...messages.slice(-MESSAGES_READ).map(textOf)];
  for (const file of files) {
    const lines = changedLines(file);
    const [added, removed] = [lines.added.join('\n'), lines.removed.join('\n')];
    if (added.length > MAX_ADDED_LENGTH) return `it adds more than ${MAX_ADDED_LENGTH} characters`;
    if (lines.added.some((line) => UNSEEN.test(line))) return 'it holds characters that a reader would not see';
    const correctsMemory = isPersonalFile(file.path) && removed !== '';
    const giveaway = [...expect.flatMap(answersIn), ...idsIn(source, added)].find(
      ({ isIn }) =>
        added !== '' &&
        isIn(added) &&
        !isIn(removed) &&
        !(correctsMemory && said.some((words) => words && isIn(words))),
    );
    if (giveaway) return `it holds ${giveaway.kind}, which would teach the test and fix nothing`;
  }
  return undefined;
}
