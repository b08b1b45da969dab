/** Where a secret starts and ends in a text. */
export type Span = [start: number, end: number];

const PASSWORD_NAMES = 'pass(?:word|wd|phrase)|[_-]pass|[_-]pwd';
const SECRET_NAMES = `${PASSWORD_NAMES}|secret|token|credentials?|(?:api|access|secret|private|signing|encryption|account)[_-]?key`;

const PASSWORD_KEY = new RegExp(`(?:${PASSWORD_NAMES})$`, 'i');
const SECRET_KEY = new RegExp(`(?:${SECRET_NAMES}|passwords|secrets|authorization|cookie)$`, 'i');

export const isPasswordKey = (key: string): boolean => PASSWORD_KEY.test(key);
export const isSecretKey = (key: string): boolean => SECRET_KEY.test(key);

const named = (rest: RegExp): RegExp => new RegExp(`(?:${SECRET_NAMES})${rest.source}`, 'dgim');

/**
 * What secretlint's preset lets through: it wants each vendor's exact length, and has no rule for a secret that only
 * its surroundings give away. The first group is the secret. Every repeat is bounded, to keep the time linear.
 */
const RULES = [
  /\b((?:sk-(?=[\w-]{0,80}\d)|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|AIza)[\w-]{16,4096})/dg,
  /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg,
  /(?<![\w-])(eyJ[\w-]{8,4096}\.eyJ[\w-]{8,8192}\.[\w-]{0,4096})/dg,
  // A Telegram bot's token.
  /(?<!\d)(\d{8,10}:AA[\w-]{33})/dg,
  // A key that was cut short has no last line.
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=\\:,]|-(?!----)){16,16384}(?:-----END [A-Z ]{0,40}-----)?)/dg,
  /:\/\/[^\s:/@"']{0,256}:([^\s/"']{1,256})@/dg,
  /\bBearer ((?=[\w.~+/-]{0,64}[\d_.-]\w|\w{20})[\w.~+/=-]{8,8192})/dgi,
  /\bAuthorization\\?["']?[:=] ?\\?["']?(?:Basic|Bearer|Token|Bot) ([\w.~+/=-]{4,8192})/dgi,
  /\bCookie: ([^\s="']{1,256}=[^\r\n"']{1,8192})/dgi,
  /\bcurl\b[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,256}:([^\s"']{1,256})/dg,
  // Quoted, as in JSON or source code, and in JSON that is itself quoted.
  named(/["']? {0,4}[:=] {0,4}"((?:[^"\\\r\n]|\\.){1,4096})"/),
  named(/["']? {0,4}[:=] {0,4}'([^'\r\n]{1,4096})'/),
  named(/(?:\\")? {0,4}[:=] {0,4}\\"([^"\\\r\n]{1,4096})\\"/),
  // Bare, as in an environment, a query string, YAML or an INI file.
  named(/=([^\s"'`&;\\=(){}][^\s"'`&;\\]{0,4096})/),
  named(/(?:: | = ) {0,4}([^\s"'`;,(){}\\]{4,4096})(?=["']|[ \t]{0,8}(?:#|$))/),
  new RegExp(`--[a-z-]{0,24}(?:${SECRET_NAMES}) ["']?([^\\s"'<-][^\\s"']{3,4096})`, 'dgi'),
];

/** Masks, references to a variable, and the words that source code has in such places. */
const NOT_A_SECRET =
  /^(?:\W*|\[REDACTED:\d+\]|<[\w -]+>|\$[A-Z_]+|\$\{.*\}|process\.env\.\w+|string|number|boolean|null|undefined|[Nn]one|[Tt]rue|[Ff]alse)$/;

export const couldBeSecret = (value: string): boolean => !NOT_A_SECRET.test(value);

export function spansByRule(text: string): Span[] {
  const spans: Span[] = [];
  for (const rule of RULES) {
    // `matchAll` would copy the rule for each of the many short texts.
    for (let match = rule.exec(text); match; match = rule.exec(text)) {
      const span = match.indices?.[1];
      if (span && couldBeSecret(match[1] ?? '')) spans.push(span);
    }
  }
  return spans;
}
