// What a value's own shape says about it.

const MIN_RANDOM = 12;
const MAX_WORD = 20;
/** Enough of a value to judge it by. */
const SAMPLE = 256;

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const PATH = /^(?:~|\.{1,2})\/|^\/[a-z]{2,12}(?:\/|$)|^\/[A-Z][a-z]{2,12}\/|^[A-Z]:\\|^[\w./-]*\w\.[a-z]{2,5}$/;
const PLACEHOLDERS = [
  /[^\p{L}\p{N}]*|\[REDACTED:\d+\]|<[\w -]+>|__\w+__|%\w+%|%s|[a-z_-]{0,12}\.{3}/u,
  /\$[A-Z_][A-Z_\d]*|\$[a-z_]{1,20}|\$\d|\$?\{\{.*\}\}|\$\{.*\}|\$\(.*\)|\{[a-z_.]+\}|process\.env\.\w+/,
  /string|str|number|boolean|null|nil|undefined|[Nn]one|[Tt]rue|[Ff]alse|required|optional|x-oauth-basic/,
];
const PLACEHOLDER = new RegExp(`^(?:${PLACEHOLDERS.map(({ source }) => source).join('|')})$`, 'u');
const CALL_OR_INDEX =
  /^(?:(?:await|async|new|typeof) |[A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*)*(?:\((?!\d+\)).*\)|\((?:\\*['"`{]|$)|\[[a-z_+]+\]|\[\\*['"]))/;
const MEMBER = /^[a-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*)+(?=!?(?:[\s,;)"\\]|$))/;
/** `john.doe` is as good a password as a member. */
const CODE_WORD =
  /^(?:self|this|args|opts|options|config|settings|env|req|params|data)\b|pass|token|secret|key|cred|value/i;

/** False for masks, references to a variable, and the words that source code has in a secret's place. */
export const couldBeSecret = (value: string): boolean => value.length > SAMPLE || !PLACEHOLDER.test(value);

export const isPath = (value: string): boolean => PATH.test(value.slice(0, SAMPLE));

/** Whether a text starts with a call, an index or a member, as in `getToken()` or `config.token`. */
export const isExpression = (text: string): boolean =>
  CALL_OR_INDEX.test(text) || CODE_WORD.test(MEMBER.exec(text)?.[0] ?? '');

/** Words, in any of code's spellings, have few changes of case and have digits at their end only. */
function isJumble(run: string): boolean {
  if (run.length < 8 || /^\d+$/.test(run)) return false;
  if (/\d[a-z]/i.test(run)) return true;
  const words = run.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  return run.length / words.length < 3.5 || words.some((word) => word.length > MAX_WORD);
}

/** Whether a value looks generated. UUIDs, times and paths do not count: they mostly name something. */
export function looksRandom(value: string): boolean {
  if (value.length < MIN_RANDOM || isPath(value)) return false;
  const runs =
    value
      .slice(0, SAMPLE)
      .replace(UUID, '')
      .match(/[a-z\d]+/gi) ?? [];
  return runs.some(isJumble);
}
