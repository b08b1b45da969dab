// Secrets that their own form, or their place in an address or a command, gives away.
// secretlint's preset lets these through: it wants each vendor's exact length, and knows few vendors.

import type { Span } from './spans.ts';
import { couldBeSecret, looksRandom } from './values.ts';

interface Rule {
  /** Its last group that took part is the secret. A repeat that can fail is bounded, to keep the time linear. */
  pattern: RegExp;
  accepts?: (secret: string) => boolean;
}

const VENDOR_PREFIXES = `
  sk- sk_ [sr]k_(?:live|test)_ whsec_ gh[pousr]_ github_pat_ gl(?:pat|rt|dt)- xox[abeprs]- xapp- AIza ya29\\. GOCSPX- 1//0
  xai- gsk_ hf_ pplx- r8_ nvapi- tvly- fc- csk- jina_ pcsk_ npm_ pypi- dckr_pat_ do[opr]_v1_ shp(?:at|ss|ca)_ lin_api_
  ntn_ sbp_ sb_secret_ tskey- hv[sb]\\. SG\\. ATATT PMAK- glsa_ sntry[su]_ figd_ syt_ AGE-SECRET-KEY-`;

/** A word of a command line, with or without quotes. */
const ARGUMENT = String.raw`(?:'([^'\n]{1,256})'|"([^"\n]{1,256})"|([^\s"'\\-][^\s"'\\]{0,256}))`;
const option = (command: string, flag: string): Rule => ({
  pattern: new RegExp(String.raw`\b(?:${command})\b[^\n|;&]{0,200}? ${flag}${ARGUMENT}`, 'dg'),
});

const IN_URL = String.raw`[^\s"'\\]`;
/** A password may hold `@` and `/`, so the host is the first that has a dot or a port, or else the last. */
const AT_HOST = String.raw`@(?=[\w-]{1,64}(?:\.[\w.-]{2,200}|:\d)(?![\w.-]*@)|[^\s"'\\@]{1,256}(?![^\s"'\\]))`;

const RULES: Rule[] = [
  {
    pattern: new RegExp(
      String.raw`(?<![A-Za-z\d_])((?:${VENDOR_PREFIXES.trim().split(/\s+/).join('|')})[\w-]{16,}(?:\.[\w-]{16,}){0,4})`,
      'dg',
    ),
    accepts: (secret) =>
      looksRandom(secret) ||
      /^(?:sk-|tvly-|xox).*\d{4}|^(?:gh._|github_pat_|AIza|[sr]k_live_)/.test(secret.slice(0, 80)),
  },
  { pattern: /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg },
  // A JSON web token, a Telegram bot's token and a Discord bot's.
  { pattern: /(?<![\w-])(eyJ[\w-]{8,4096}\.eyJ[\w-]{8,16384}\.[\w-]*)/dg },
  { pattern: /(?<!\d)(\d{8,12}:AA[\w-]{30,})/dg },
  { pattern: /(?<![\w-])([MNO][\w-]{22,27}\.[\w-]{6,7}\.[\w-]{27,})/dg, accepts: looksRandom },

  // `https://example.com:8080/a@b` has a port, and no password.
  {
    pattern: new RegExp(
      String.raw`:\/\/(?!(?<=(?:http|ws)s?:\/\/)[\w.-]{1,256}:\d{1,5}[/?#])[^\s:/"'[\\]{0,256}:((?:(?!:\/\/)${IN_URL}){1,512}?)${AT_HOST}`,
      'dg',
    ),
  },
  { pattern: /:\/\/([\w.~%+=-]{12,512})(?::[\w-]{0,20})?@/dg, accepts: looksRandom },
  { pattern: /[?&](?:sig|signature|code|appid|X-(?:Amz|Goog)-Signature)=([\w%+/.~=-]+)/dgi, accepts: looksRandom },
  { pattern: /\bdiscord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks\/\d+\/([\w-]+)/dg },
  { pattern: /\bhooks\.(?:slack\.com\/(?:services|workflows|triggers)|zapier\.com\/hooks\/catch)\/([\w/]{12,})/dg },
  { pattern: /\.webhook\.office\.com\/webhookb2\/([\w@/-]+)/dg },

  { pattern: /\bBearer ((?=[\w.~+/-]{0,64}[\d_.-]\w|\w{20})[\w.~+/=-]{8,})/dgi },
  { pattern: /\bAuthorization["']?[:=] ?["']?(?:Basic|Bearer|Token|Bot) ([\w.~+/=-]{4,})/dgi },
  { pattern: /\bSignedHeaders=[\w;-]{1,512}, ?Signature=(\w{32,})/dg },
  { pattern: /\bCookie: ([^\s="']{1,256}=[^\r\n"'\\]+)/dgi },

  option('curl', String.raw`(?:-u ?|--user[ =])[^\s:"']{0,256}:`),
  { pattern: /\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])["'][^\s:]{0,256}:([^\n"'\\]{1,256})/dg },
  { pattern: /\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])["']?([\w-]{12,256}):/dg, accepts: looksRandom },
  option('mysql(?:dump|admin|import)?|mariadb(?:-dump)?|7z', '-p'),
  option('sshpass', '(?<=sshpass )-p ?'),
  option('(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?', '-p '),
  option('redis-cli', '-a '),
  option('zip|unzip|sqlcmd|mosquitto_[ps]ub', '-P '),
  {
    pattern: new RegExp(
      String.raw`\becho (?:-n )?${ARGUMENT} ?\|[^\n|]{0,200}?(?:--password-stdin|--with-token|sudo -S)`,
      'dg',
    ),
  },
  { pattern: /\b(?:IDENTIFIED (?:WITH \w{1,40} )?BY|(?:WITH|ENCRYPTED|LOGIN) PASSWORD) '([^'\n]{1,256})'/dgi },
  option('htpasswd', String.raw`-\w{0,4}b\w{0,4} \S{1,256} \S{1,256} `),
  // A user and a password as a pair, as Python's HTTP clients take them.
  { pattern: /(?:\bauth ?= ?|BasicAuth)\(["'][^"'\n]{0,256}["'], ?["']([^"'\n]{1,256})["']\)/dg },
  // A `.netrc` file.
  { pattern: /\blogin \S{1,256}\s{1,20}password ([^\s"\\]{4,})(?=[ \t]*(?:$|"))/dgm },
];

export function formSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (const { pattern, accepts = couldBeSecret } of RULES) {
    // `matchAll` would copy the pattern for each of the many short texts.
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const span = match.indices?.findLast((group) => group !== undefined);
      if (span && accepts(text.slice(...span))) spans.push(span);
    }
  }
  return spans;
}
