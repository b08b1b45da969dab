// Gets the programs that the tests need and the machine lacks. They go in .node/, whose bin/ the launcher puts on PATH.
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { unpackFromDebian } from './debian.mjs';
import { findPgBouncer, findPostgres } from './find-postgres.mjs';
import { exclusively, installFromConda, OWN_PROGRAMS, readJson, root, step } from './support.mjs';

/** The machine may have no fonts, and no rules for them. */
const FONT_CONFIG = `<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
  <alias><family>sans-serif</family><prefer><family>DejaVu Sans</family></prefer></alias>
</fontconfig>
`;

const isDebian = existsSync('/etc/os-release') && /^ID="?debian"?$/m.test(readFileSync('/etc/os-release', 'utf8'));
const onPath = (name) => process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, name)));
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The libraries that were unpacked beside a program, as a search path. */
const librariesIn = (folder) =>
  globSync(['{usr/,}lib/*-linux-*', 'usr/lib/*-linux-*/pulseaudio'], { cwd: folder })
    .map((path) => join(folder, path))
    .join(':');

/** Each `install` fills an empty folder, and gives the programs' paths and the environment that they need. */
const PROGRAMS = [
  {
    name: 'chromium',
    isThere: () => process.env.CHROMIUM_PATH || ['chromium', 'chromium-browser', 'google-chrome'].some(onPath),
    async install(folder) {
      if (!isDebian) {
        process.env.PLAYWRIGHT_BROWSERS_PATH = folder;
        await step('playwright-core', ['install', '--no-shell', 'chromium']);
        return { paths: { chromium: (await import('playwright-core')).chromium.executablePath() } };
      }
      await unpackFromDebian(['chromium', 'chromium-common', 'fonts-dejavu-core'], folder);
      const fonts = join(folder, 'fonts.conf');
      writeFileSync(fonts, FONT_CONFIG);
      const env = { LD_LIBRARY_PATH: librariesIn(folder), FONTCONFIG_FILE: fonts };
      return { paths: { chromium: join(folder, 'usr/lib/chromium/chromium') }, env };
    },
  },
  {
    name: 'bwrap',
    isThere: () => process.platform !== 'linux' || onPath('bwrap'),
    async install(folder) {
      if (onPath('micromamba')) {
        await installFromConda('bubblewrap', folder);
        return { paths: { bwrap: join(folder, 'bin/bwrap') } };
      }
      await unpackFromDebian(['bubblewrap'], folder);
      return { paths: { bwrap: join(folder, 'usr/bin/bwrap') } };
    },
  },
  {
    name: 'postgres',
    isThere: findPostgres,
    async install(folder) {
      const pathsIn = (bin) =>
        Object.fromEntries(['initdb', 'postgres', 'psql'].map((name) => [name, join(folder, bin, name)]));
      if (onPath('micromamba')) {
        await installFromConda('postgresql', folder);
        return { paths: pathsIn('bin') };
      }
      await unpackFromDebian(['postgresql'], folder);
      const [bin] = globSync('usr/lib/postgresql/*/bin', { cwd: folder });
      return { paths: pathsIn(bin), env: { LD_LIBRARY_PATH: librariesIn(folder) } };
    },
  },
  {
    name: 'pgbouncer',
    isThere: findPgBouncer,
    async install(folder) {
      await unpackFromDebian(['pgbouncer'], folder);
      return {
        paths: { pgbouncer: join(folder, 'usr/sbin/pgbouncer') },
        env: { LD_LIBRARY_PATH: librariesIn(folder) },
      };
    },
  },
  // The manual's examples use these.
  ...['curl', 'jq'].map((name) => ({
    name,
    isThere: () => onPath(name),
    async install(folder) {
      await unpackFromDebian([name], folder);
      return { paths: { [name]: join(folder, 'usr/bin', name) }, env: { LD_LIBRARY_PATH: librariesIn(folder) } };
    },
  })),
  // The runtimes that OpenClaw can hand a turn to. The tests start these very versions, and never one on PATH.
  ...Object.entries(readJson('scripts/runtime-packages.json')).map(([runtime, { name, version }]) => ({
    name: runtime,
    isThere: () => process.platform !== 'linux' || readJson(`.node/${runtime}/installed.json`) === version,
    async install(folder) {
      const flags = ['--ignore-scripts', '--legacy-peer-deps', '--include=optional', '--global=false', '--no-audit'];
      await step('npm', ['install', '--prefix', folder, ...flags, '--no-fund', `${name}@${version}`]);
      // Claude Code's installer links in the binary for this machine.
      const installer = join(folder, 'node_modules', name, 'install.cjs');
      if (existsSync(installer)) await step('node', [installer]);
      writeFileSync(join(folder, 'installed.json'), JSON.stringify(version));
      return { paths: {} };
    },
  })),
];

/** The launcher scripts are written last, so an install that was cut short is made again. */
async function ensure({ name, isThere, install }) {
  if (isThere()) return;
  console.error(`The tests need ${name}. Installing it in .node/ ...`);
  const folder = join(root, '.node', name);
  rmSync(folder, { recursive: true, force: true });
  const { paths, env = {} } = await install(folder);
  const exports = Object.entries(env).map(([variable, value]) => `export ${variable}=${quoted(value)}\n`);
  mkdirSync(OWN_PROGRAMS, { recursive: true });
  for (const [program, path] of Object.entries(paths)) {
    const script = `#!/bin/sh\n${exports.join('')}exec ${quoted(path)} "$@"\n`;
    writeFileSync(join(OWN_PROGRAMS, program), script, { mode: 0o755 });
  }
}

for (const program of PROGRAMS) {
  // The tests that do not need the program can still run, and the others say what they lack.
  await exclusively('programs', () => ensure(program)).catch((error) => {
    console.error(`${program.name} could not be installed, so put it on PATH yourself. ${error.message}`);
  });
}
