/**
 * What a name says of the value under it.
 * `password`: a secret that a person may have made up, so it can be words. `secret`: a secret, whatever it looks like.
 * `maybe`: a secret if it looks random, as under `key`, which also names a key on a keyboard.
 */
export type Secrecy = 'password' | 'secret' | 'maybe';

const oneOf = (words: string): Set<string | undefined> => new Set(words.trim().split(/\s+/));

/** Every name that has a secrecy holds one of these. */
export const NAME_HINT =
  /pass|pwd|pw\b|psk|secret|token|credential|key|auth|cookie|refresh|access|salt|pepper|pat\b|bearer/i;

const PASSWORD = /(?:pass(?:word|wd|phrase|code)s?|^(?:ssh|require|db|smtp|key|store)?pass|^pwd|^pw|^psk)$/;
const SECRET =
  /(?:secrets?|token|credentials?|^authorization|^cookie|(?:api|access|secret|private|app|auth|master|license)keys?)$/;
const MAYBE = oneOf('auth refresh access salt pepper pat bearer keys tokens');

const SECRET_KEYS = oneOf(`
  api access secret private signing encryption account master license licence auth client app subscription admin service`);
const OPEN_KEYS = oneOf('public pub publishable cache idempotency dedupe dedup');
/** In code these name things, but as variables they can be secrets: `AZURE_STORAGE_KEY`. */
const OTHER_KEYS = oneOf(`
  primary foreign sort partition range hash row session object
  routing storage lookup group project issue translation parent child host`);
/** After these, a name describes a secret and does not hold it: `token_url`, `PASSWORD_FILE`. */
const DESCRIPTIONS = oneOf(`
  file files filename path dir url uri endpoint host port domain name names id ids arn ref env var type kind mode method
  format header prefix field label hint prompt placeholder description message error status source provider profile scope
  scopes count length len size limit limits budget usage used cost rate min max total ttl timeout expiry expires expiration
  lifetime at ms seconds days enabled disabled required policy regex pattern version algorithm user username email
  index hash sha fingerprint reset stdin command helper store address authentication`);
/** `eos_token` and `first_pass` are no secrets, but `RENDER_TOKEN` is one. */
const COUNTS = oneOf('max min num total has is use first second last render single multi eos bos pad unk');

const wordsOf = (name: string): string[] =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());

/** `AZURE_OPENAI_KEY`, as opposed to a name in code. */
export const isVariableName = (name: string): boolean => /^[A-Z_][A-Z\d_]*$/.test(name);

function secrecyOfWord(word: string, before: string | undefined, name: string): Secrecy | undefined {
  if (COUNTS.has(before)) return PASSWORD.test(word) || SECRET.test(word) ? 'maybe' : undefined;
  if (PASSWORD.test(word)) return 'password';
  if (SECRET.test(word)) return 'secret';
  if (word !== 'key' && word !== 'keys') return MAYBE.has(word) ? 'maybe' : undefined;
  if (OPEN_KEYS.has(before)) return undefined;
  if (OTHER_KEYS.has(before)) return isVariableName(name) ? 'maybe' : undefined;
  return SECRET_KEYS.has(before) || (before && word === 'key' && isVariableName(name)) ? 'secret' : 'maybe';
}

export function secrecyOf(name: string): Secrecy | undefined {
  if (name.length > 200 || !NAME_HINT.test(name)) return undefined;
  const words = wordsOf(name);
  let found: Secrecy | undefined;
  for (let at = words.length - 1; at >= 0 && !DESCRIPTIONS.has(words[at]); at -= 1) {
    const secrecy = secrecyOfWord(words[at] ?? '', words[at - 1], name);
    const isLast = at === words.length - 1;
    if (secrecy === 'maybe' && isLast) found = 'maybe';
    if (!secrecy || secrecy === 'maybe') continue;
    // `SECRET_KEY_BASE` and `password_confirmation` hold secrets, where `tokenBucket` may hold anything.
    const isSure = isLast || (words[at] !== 'pass' && (isVariableName(name) || secrecy === 'password'));
    return isSure ? secrecy : 'maybe';
  }
  return found;
}
