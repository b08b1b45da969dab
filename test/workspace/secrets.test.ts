import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { commitAll, git, openWorkspaces, workspaceWith, writeFiles } from './support.ts';

const named = (...paths) => Object.fromEntries(paths.map((path) => [path, 'x']));
const outsideGit = (paths) => paths.filter((path) => !/(^|\/)\.git(\/|$)/.test(path)).sort();

let home: string;
beforeEach(() => {
  home = workspaceWith();
  vi.stubEnv('HOME', home);
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  vi.stubEnv('XDG_CONFIG_HOME', undefined);
  vi.stubEnv('GIT_CONFIG_GLOBAL', undefined);
});
afterEach(() => vi.unstubAllEnvs());

/** What the real git would add, with this test's home folder. */
const seenByGit = (dir) =>
  execFileSync('git', ['ls-files', '-z', '--others', '--exclude-standard'], { cwd: dir, encoding: 'utf8' })
    .split('\0')
    .filter(Boolean)
    .sort();

describe('a snapshot has what git would add, given', () => {
  const FILES = named('a.js', 'x.priv', 'X.PRIV', 'keep.priv', 'deep/x.priv', 'deep/only', 'only', 'vault/key');
  const LIST = '*.priv\n!keep.priv\nvault/\n/only\n';
  const listedIn = (config, name = 'list') => writeFiles(home, { [name]: LIST, '.gitconfig': config });

  const SETUPS = {
    'info/exclude': (repo) => writeFiles(repo, { '.git/info/exclude': LIST }),
    'the global ignore file': () => writeFiles(home, { '.config/git/ignore': LIST }),
    XDG_CONFIG_HOME: () => {
      vi.stubEnv('XDG_CONFIG_HOME', writeFiles(join(home, 'xdg'), { 'git/ignore': LIST }));
    },
    'core.excludesFile, which replaces the global ignore file': () => {
      writeFiles(home, { '.config/git/ignore': 'a.js' });
      listedIn('[user]\n\tname = A\n[core]\n\texcludesfile = ~/list\n');
    },
    'a config with quotes, comments, a byte order mark and Windows line ends': () =>
      listedIn('\ufeff; mine\r\n[Core] ExcludesFile = "~/my #\\\r\n list" # the list\r\n', 'my # list'),
    'an included config': () => {
      writeFiles(home, { 'more/config': '[core]\nexcludesFile = ~/list' });
      listedIn('[include]\npath = more/config');
    },
    'a config that is included for this repository, and one for another': (repo) => {
      writeFiles(home, { ours: '[core]\nexcludesFile = ~/list', theirs: '[core]\nexcludesFile = ~/all', all: '*.js' });
      listedIn(`[includeIf "gitdir:${repo}/"]\npath = ours\n[includeIf "gitdir:~/other/"]\npath = theirs`);
    },
    "the repository's own core.excludesFile": (repo) => {
      listedIn('[core]\nexcludesFile = ~/none');
      git(repo, 'config', 'core.excludesFile', join(home, 'list'));
    },
    'core.ignoreCase': (repo) => {
      git(repo, 'config', 'core.ignoreCase', 'true');
      writeFiles(repo, { '.gitignore': LIST });
    },
    'lists that overrule each other': (repo) => {
      writeFiles(home, { '.config/git/ignore': '*.priv\nvault\nonly' });
      writeFiles(repo, { '.git/info/exclude': '!x.priv\n!only', '.gitignore': '!vault\ndeep/\n' });
    },
    'a list of what is allowed': (repo) => writeFiles(repo, { '.git/info/exclude': '*\n!*/\n!*.js\n' }),
  };

  describe.each(['', 'apps/agent'])('with the workspace at "%s" in its repository,', (place) => {
    test.each(Object.keys(SETUPS))('%s', async (name) => {
      const repo = workspaceWith();
      const dir = writeFiles(join(repo, place), FILES);
      git(repo, 'init');
      const { listing } = await openWorkspaces();
      await listing(dir);
      SETUPS[name](repo);
      const { files, leftOut } = await listing(dir);
      expect(outsideGit(files)).toEqual(seenByGit(dir));
      expect(Object.values(leftOut)).toContain('ignored');
    });
  });

  test("the .gitignore of each parent, up to the repository's root", async () => {
    const top = workspaceWith({
      '.gitignore': 'a.js',
      'repo/.gitignore': '*.priv\n/apps/agent/only\n',
      'repo/apps/.gitignore': '!keep.priv\nagent/vault\n',
    });
    const dir = writeFiles(join(top, 'repo/apps/agent'), FILES);
    git(join(top, 'repo'), 'init');
    const { files } = await (await openWorkspaces()).listing(dir);
    expect(files).toEqual(['X.PRIV', 'a.js', 'deep/only', 'keep.priv']);
    expect(files).toEqual(seenByGit(dir));
  });

  test('a linked worktree, and a nested repository', async () => {
    const repo = workspaceWith({ first: '' });
    git(repo, 'init');
    commitAll(repo, 'First');
    const dir = join(workspaceWith(), 'linked');
    git(repo, 'worktree', 'add', dir);
    writeFiles(dir, named('x.priv', 'inner/x.priv', 'inner/x.own', 'inner/x.global'));
    git(join(dir, 'inner'), 'init');
    writeFiles(repo, { '.git/info/exclude': '*.priv' });
    writeFiles(dir, { 'inner/.git/info/exclude': '*.own' });
    writeFiles(home, { '.config/git/ignore': '*.global' });
    expect(outsideGit((await (await openWorkspaces()).listing(dir)).files)).toEqual(['first', 'inner/x.priv']);
    expect([seenByGit(dir), seenByGit(join(dir, 'inner'))]).toEqual([['inner/'], ['x.priv']]);
  });
});

test.each(['*', '/*', '.openclaw/', 'workspace', '/.openclaw/workspace/*', '**/workspace/**', '*\n!*/\n!.bashrc'])(
  "the rule %j for the whole workspace does not count, and the list's other rules do",
  async (rule) => {
    const repo = workspaceWith({ '.gitignore': `${rule}\n*.priv\n*.md\n` });
    const dir = writeFiles(join(repo, '.openclaw/workspace'), named('AGENTS.md', 'a.js', 'src/b.js', 'src/x.priv'));
    git(repo, 'init');
    expect(seenByGit(dir)).toEqual([]);
    expect(await (await openWorkspaces()).listing(dir)).toEqual({
      files: ['AGENTS.md', 'a.js', 'src/b.js'],
      leftOut: { 'src/x.priv': 'ignored' },
    });
  },
);

test('credential files are left out with no git, by their names or as private keys', async () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const secret = {
    ...named('.env', '.env.local', 'app/.ENV.production', 'prod.env', '.envrc', '.netrc', '.npmrc', '.pgpass'),
    ...named('id_ed25519', 'tls/server.key', 'credentials.json', 'skills/mail/token.json', 'skills/mail/.env'),
    ...named('.docker/config.json', 'infra/terraform.tfstate', '.config/gh/hosts.yml', '.codex/auth.json'),
    deploy: key,
    'project-4f2a.json': JSON.stringify({ type: 'service_account', private_key: key }, null, 2),
  };
  const harmless = {
    ...named(
      '.env.example',
      'env.js',
      'id_ed25519.pub',
      'src/credentials.ts',
      'src/credentials/a.ts',
      'v.env/a',
      'locales/en/auth.json',
    ),
    'MEMORY.md': 'A key starts with -----BEGIN PRIVATE KEY-----.',
  };
  const dir = workspaceWith({ ...secret, ...harmless, '.ssh/config': '', '.aws/credentials': '' });
  const { files, leftOut } = await (await openWorkspaces()).listing(dir);
  expect(files.sort()).toEqual(Object.keys(harmless).sort());
  expect(leftOut).toEqual(
    Object.fromEntries([...Object.keys(secret), '.ssh', '.aws'].map((path) => [path, 'credentials'])),
  );
});

test.each([
  ['remote.origin.url', 'https://me:hunter2@example.invalid/a.git'],
  ['remote.origin.url', 'https://hunter2@example.invalid/a.git'],
  ['url.https://x:hunter2@example.invalid/.insteadOf', 'https://example.invalid/'],
  ['http.https://example.invalid/.extraheader', 'AUTHORIZATION: basic hunter2'],
  ['credential.helper', '!f() { echo password=hunter2; }; f'],
  ['github.token', 'hunter2'],
])('a git config with a token in %s is left out, and git works in a copy', async (key, value) => {
  const dir = workspaceWith({ a: '1' });
  git(dir, 'init');
  git(dir, 'remote', 'add', 'fix-token', 'ssh://git@example.invalid/a.git');
  commitAll(dir, 'First');
  const { workspaces, listing, scan } = await openWorkspaces();
  expect((await listing(dir)).files).toContain('.git/config');
  git(dir, 'config', key, value);
  expect((await listing(dir)).leftOut).toEqual({ '.git/config': 'credentials', '.git/objects': 'git_data' });

  const snapshot = await scan(dir);
  const copy = await workspaces.checkOut(snapshot, { workspaceDir: dir });
  expect(await copy.scan()).toEqual(snapshot);
  expect(git(copy.dir, 'config', key)).toBe(value);
  expect(git(copy.dir, 'rev-parse', 'HEAD')).toBe(git(dir, 'rev-parse', 'HEAD'));
});

test("a copy gets what was left out from today's workspace, and its snapshots leave it out too", async () => {
  const repo = workspaceWith({ '.gitignore': '*.priv' });
  const dir = writeFiles(join(repo, 'agent'), { '.env': 'KEY=old', 'x.priv': 'old', a: '' });
  git(repo, 'init');
  const { workspaces, scan } = await openWorkspaces();
  const snapshot = await scan(dir);
  writeFiles(dir, { '.env': 'KEY=new', 'x.priv': 'new' });

  const copy = await workspaces.checkOut(snapshot, { workspaceDir: dir });
  expect(['.env', 'x.priv'].map((name) => readFileSync(join(copy.dir, name), 'utf8'))).toEqual(['KEY=new', 'new']);
  expect(await copy.scan()).toEqual(snapshot);
  writeFiles(copy.dir, { 'made.priv': 'x' });
  expect(await workspaces.entry((await copy.scan()).tree, 'made.priv')).toMatchObject({ reason: 'ignored' });

  rmSync(join(repo, '.gitignore'));
  const later = await workspaces.checkOut(snapshot, { workspaceDir: dir });
  expect(await later.scan()).toEqual(snapshot);
});

test('a git config that includes itself many times does not hold up the snapshot', async () => {
  writeFiles(home, {
    '.gitconfig': `[include]\n${'path = .gitconfig\n'.repeat(200)}[core]\nexcludesFile = ~/list`,
    list: 'b',
  });
  const { listing } = await openWorkspaces();
  expect(await listing(workspaceWith(named('a', 'b')))).toEqual({ files: ['a'], leftOut: { b: 'ignored' } });
});

test('a file that a new rule leaves out is not called changed', async () => {
  const dir = workspaceWith({ 'x.priv': 'x' });
  git(dir, 'init');
  const { workspaces, scan } = await openWorkspaces();
  const before = await scan(dir);
  writeFiles(home, { '.config/git/ignore': '*.priv' });
  appendFileSync(join(dir, '.git/config'), '[github]\ntoken = hunter2\n');
  expect(await workspaces.changedSince(before, dir)).toEqual([]);
});
