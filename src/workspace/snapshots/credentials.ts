import ignore from 'ignore';
import { isWithinGit } from './git-folders.ts';

/** In the syntax of `.gitignore`. A folder with one of the files' names, such as a virtual environment, is not meant. */
const FILES = ignore({ ignorecase: true, allowRelativePaths: true }).add([
  ...['.env', '.env.*', '.env-*', '.env_*', '*.env', '.envrc', '.dev.vars', '.secrets', '.vault-token'],
  ...['.netrc', '_netrc', '.git-credentials', '.npmrc', '.pypirc', '.pgpass', '.my.cnf', '.htpasswd', '.s3cfg'],
  ...['id_rsa', 'id_dsa', 'id_ecdsa', 'id_ed25519', '*.key', '*.p12', '*.pfx', '*.ppk', '*.jks', '*.keystore'],
  ...['credentials', 'credentials.json', '.credentials.json', 'credentials.toml', '*_credentials.json'],
  ...['client_secret*.json', 'token.json', 'token.pickle', 'auth-profiles.json', 'cookies.txt'],
  ...['secrets.json', 'secrets.yaml', 'secrets.yml', 'secrets.toml', '*.kdbx', 'kubeconfig', 'rclone.conf'],
  ...['*.tfstate', '*.tfstate.backup', '*.tfvars', '.dockercfg'],
  ...['!*.example', '!*.sample', '!*.template', '!*.dist', '!example.env', '!sample.env'],
]);
const FOLDERS = new Set(['.ssh', '.aws', '.azure', '.gnupg', '.kube', '.secrets', '.password-store']);
/** Elsewhere, an `auth.json` is usually the texts of a sign-in page. */
const PATHS = /^auth\.json$|(^|\/)(\.[^/]+\/auth\.json|\.docker\/config\.json|\.config\/(gh\/hosts\.yml|gcloud))$/;

export function isCredentialPath(path: string, isFolder: boolean): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  // A branch can have any of these names.
  if (isWithinGit(path)) return /(^|\/)\.git\/credentials$/.test(path);
  return PATHS.test(path) || (isFolder ? FOLDERS.has(name) : FILES.ignores(name));
}

/** A key with its certificates is shorter than this. */
const MAX_KEY_BYTES = 32 * 1024;
/** A line of its own, or a JSON value, with the key after it: code and prose that only name the marker do not match. */
const PRIVATE_KEY = /(^|": ?")-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\r?\n|\\n)/m;
const KEY_FILE = /(^|\/)\.?[^./]+$|\.(pem|json|txt|asc|p8|priv|bak)$/i;
const URL_WITH_LOGIN = /https?:\/\/[^\s/@]+@/i;
const SECRET_SETTING = /(extraheader|pass|password|token|secret|apikey)[ \t]*=/i;

/** The files in which git keeps settings, and those in which it notes a remote's address. */
const GIT_CONFIG = /(^|\/)(\.gitconfig|\.gitmodules|\.git\/(modules\/.+\/)?config(\.worktree)?)$/;
const GIT_LOG = /(^|\/)\.git\/(modules\/.+\/)?(FETCH_HEAD|logs\/.+)$/;

export const mayHoldCredentials = (path: string, size: number): boolean =>
  GIT_CONFIG.test(path) || GIT_LOG.test(path) || (size <= MAX_KEY_BYTES && KEY_FILE.test(path));

/** For files whose names do not tell: private keys, and what git keeps of a login. */
export function holdsCredentials(path: string, data: Buffer): boolean {
  if (GIT_CONFIG.test(path)) return [URL_WITH_LOGIN, SECRET_SETTING].some((sign) => sign.test(data.toString()));
  if (GIT_LOG.test(path)) return URL_WITH_LOGIN.test(data.toString());
  return mayHoldCredentials(path, data.length) && PRIVATE_KEY.test(data.toString());
}
