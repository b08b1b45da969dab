// Every shell example of the manual is run by bash, against a service with a host in memory.
import { execFile, execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { cli, impostor } from '../cli/support.ts';
import { jsonl, TWO_TURNS, transcript } from '../import/files.ts';
import { startReceiver } from '../otlp/receiver.ts';
import { scratchDir } from '../support/scratch.ts';
import { writeFiles } from '../workspace/support.ts';
import { blocksOf, PAGES } from './pages.ts';
import { DEFAULT_URL, stage } from './stage.ts';

const DEFAULT_RECEIVER = 'http://127.0.0.1:4318';

/** These wait for a person, or need a program, a store or an earlier event that the stage lacks. */
const ONLY_PARSED = /^(serve|tail|break|mcp|open) |--store-dir|--expect-command|^experiments last /;
/** The only programs that an example can start. */
const PROGRAMS = ['bash', 'cat', 'curl', 'jq', 'mkdir', 'sleep'];
/** What these do is the subject of test/installs, or lies outside the project. */
const SKIPPED_PROGRAMS = ['npm', 'openclaw', 'ssh'];

const TIMED_OUT = 28;

/** `ocdt` runs in this process, which saves its start. `curl` reaches the service alone, and does not wait on a stream. */
const prelude = (relayUrl: string, serviceUrl: string) => `
  set -e -o pipefail
  ${SKIPPED_PROGRAMS.map((name) => `${name}() { :; }`).join('\n')}
  ocdt() { printf '%s\\0' "$@" | command curl -s --data-binary @- ${relayUrl}; }
  curl() {
    local options=(--fail-with-body --connect-to ::${new URL(serviceUrl).host})
    if [[ "$*" = *text/event-stream* ]]; then command curl "$@" "\${options[@]}" --max-time 0.5 || [ $? = ${TIMED_OUT} ]
    else command curl "$@" "\${options[@]}"; fi
  }
`;

/** Gives the parser's complaint, if it has one. Nothing is run. */
function complaintAt(argv: string[]) {
  const silent = { write() {} };
  return createProgram(silent, silent, async () => {})
    .parseAsync(argv, { from: 'user' })
    .then(
      () => undefined,
      (error) => (error.exitCode === 0 ? undefined : error),
    );
}

function enterFolder(home: string) {
  const session = jsonl(transcript(TWO_TURNS));
  writeFiles(home, {
    'session.jsonl': session,
    'transcripts/old.jsonl': session,
    'rows.json': '[]',
  });
  for (const { code } of blocksOf('yaml suite').slice(0, 1)) writeFileSync(join(home, 'suite.yaml'), code);
  const before = process.cwd();
  process.chdir(home);
  onTestFinished(() => process.chdir(before));
  const bin = scratchDir();
  const paths = execFileSync('bash', ['-c', `type -P ${PROGRAMS.join(' ')}`], { encoding: 'utf8' }).split('\n');
  for (const [at, name] of PROGRAMS.entries()) symlinkSync(paths[at], join(bin, name));
  return { PATH: bin, HOME: home };
}

test.for(blocksOf('sh'))('the commands at $place work', { timeout: 180_000 }, async ({ code }) => {
  const { url, home, storeDir } = await stage();
  const receiver = await startReceiver();
  const failures = [];
  const relay = await impostor(async (request, response) => {
    const argv = (await text(request)).split('\0').slice(0, -1);
    const line = `${argv.join(' ')} `;
    if (ONLY_PARSED.test(line) || line.replaceAll(receiver.url, '').includes('://')) {
      const complaint = await complaintAt(argv);
      if (complaint) failures.push(line + complaint.message);
      return response.end();
    }
    const { code, stdout, stderr } = await cli(argv, { env: { OCDT_STORE_DIR: storeDir } });
    if (code > 1) failures.push(line + stdout + stderr);
    response.end(stdout);
  });

  const script = prelude(relay.url, url) + code.replaceAll(DEFAULT_URL, url).replaceAll(DEFAULT_RECEIVER, receiver.url);
  const { stdout } = await promisify(execFile)('bash', ['--norc', '-c', script], { env: enterFolder(home) });
  expect(failures).toEqual([]);
  expect(stdout).not.toMatch(/"errors":|^null$/m);
});

const spans = PAGES.filter(({ path }) => path !== 'CHANGELOG.md').flatMap(({ prose }) =>
  [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span.replaceAll('\n', ' ')),
);
const wordsOf = (line: string) => [...line.matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)].map(([, a, b, c]) => a ?? b ?? c);

test('every command in a sentence, a table or a transcript is understood', async () => {
  const typed = blocksOf('console').flatMap(({ code }) => code.match(/(?<=^\$ ).*/gm) ?? []);
  const lines = [...spans, ...typed].filter((line) => line.startsWith('ocdt '));
  expect(lines.length).toBeGreaterThan(30);
  for (const line of lines) {
    const complaint = await complaintAt(wordsOf(line).slice(1));
    // A sentence may name a command or a flag without its value.
    if (!/missingArgument/i.test(complaint?.code ?? '')) expect.soft(complaint?.message, line).toBeUndefined();
  }
});

test('every flag that stands alone in a sentence or a table is one of a command', () => {
  const program = createProgram();
  const known = [program, ...program.commands].flatMap(({ options }) => options.map(({ long }) => long));
  const ofOtherPrograms = ['--force', '--tools', '--max-turns'];
  const flags = spans.flatMap((span) => /^--[\w-]+/.exec(span) ?? []);
  expect(flags.filter((flag) => ![...known, ...ofOtherPrograms, '--help'].includes(flag))).toEqual([]);
});
