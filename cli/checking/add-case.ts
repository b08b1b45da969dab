import {
  chmodSync,
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, isSeq, parse, parseDocument, stringify } from 'yaml';
import { CliError, fileError, invalid, systemCodeOf } from '../errors.ts';
import { checked, parseYaml } from '../experiments/yaml.ts';
import { readSuiteText, unfinishedSuiteSchema } from './suite.ts';

export interface NewCase {
  file: string;
  /** One item of a list in YAML. */
  entry: string;
  content: string;
  agentId: string | null;
}

const suiteIn = (text: string, path: string) =>
  checked(unfinishedSuiteSchema, parseYaml(text, path) ?? {}, path, 'the suite');

/** Empty where there is no file yet. Throws for one that is no suite. */
export function suiteTextAt(path: string): string {
  const text = existsSync(path) ? readSuiteText(path) : '';
  suiteIn(text, path);
  return text;
}

const indented = (lines: string, indent: string): string => lines.replace(/^(?=.)/gm, indent);

/** Puts whole lines after the line that holds the character before `at`. */
function afterLine(text: string, at: number, lines: string): string {
  const end = text.indexOf('\n', at - 1) + 1 || text.length;
  const head = text.slice(0, end);
  const added = `${head === '' || head.endsWith('\n') ? '' : '\n'}${lines}`;
  return head + (text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added) + text.slice(end);
}

/** The text is only added to, since writing the document anew would respell the user's layout. */
function withEntry(text: string, entry: string): string {
  const { contents } = parseDocument(text);
  const pair = isMap(contents) ? contents.items.find(({ key }) => isScalar(key) && key.value === 'cases') : undefined;
  if (!pair) return afterLine(text, text.length, `cases:\n${indented(entry, '  ')}`);
  const list = pair.value;
  const [start = 0, end = 0] = list?.range ?? pair.key.range;
  const last = isSeq(list) ? list.items.at(-1) : undefined;
  if (!isSeq(list) || !isNode(last)) {
    const emptied = text.slice(0, start).replace(/ +$/, start === end ? '$&' : '') + text.slice(end);
    return afterLine(list ? emptied : text, pair.key.range[1], indented(entry, '  '));
  }
  if (!list.flow) return afterLine(text, end, indented(entry, ' '.repeat(start - text.lastIndexOf('\n', start) - 1)));
  const [, at = 0] = last.range ?? [];
  return `${text.slice(0, at)}, ${JSON.stringify(parse(entry)[0])}${text.slice(at)}`;
}

/** Throws unless the new text reads as the old one with one more case. */
export function suiteWith(text: string, { entry, file, agentId }: NewCase, path: string): string {
  const before = suiteIn(text, path);
  const added = suiteIn(`cases:\n${entry}`, 'the case').cases ?? [];
  if (before.cases?.some((item) => item.file === file))
    throw invalid(`${path} has this case already. To add it again, give it another --name.`);
  const agent = before.agent ?? agentId ?? undefined;
  const wanted = { ...before, ...(agent && { agent }), cases: [...(before.cases ?? []), ...added] };
  try {
    const named = agent === before.agent ? text : withAgent(text, agent);
    const changed = withEntry(named, entry);
    if (isDeepStrictEqual(suiteIn(changed, path), wanted)) return changed;
  } catch {
    // The refusal below says what to do.
  }
  throw invalid(`A case cannot be added to ${path} as it is laid out. Write it with "cases:" at the start of a line.`);
}

/** A case in a file borrows a local agent, so a suite has to name one. */
function withAgent(text: string, agent: string | undefined): string {
  const line = stringify({ agent });
  const { contents } = parseDocument(text);
  if (!isMap(contents)) return afterLine(text, text.length, line);
  const [start] = contents.range;
  return text.slice(0, start) + (text.includes('\r\n') ? line.replace('\n', '\r\n') : line) + text.slice(start);
}

function create(path: string, whenTaken: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, 'wx');
  } catch (error) {
    const isTaken = systemCodeOf(error) === 'EEXIST' && existsSync(path);
    throw isTaken ? new CliError('CONFLICT', whenTaken) : fileError('write', path, error);
  }
}

function fill(descriptor: number, text: string): void {
  writeFileSync(descriptor, text);
  fsyncSync(descriptor);
}

/** Writes the case's file and then replaces the suite in one step, or else changes nothing. Gives that file's path. */
export function addCase(path: string, made: NewCase): string {
  const suitePath = existsSync(path) ? realpathSync(path) : path;
  const casePath = join(dirname(path), made.file);
  // As in git, the new text is written to the lock, so that two commands cannot each drop the other's case.
  const lock = `${suitePath}.lock`;
  const locked = create(lock, `Another command is writing ${path}. If none is, delete ${lock}.`);
  const opened = new Map([[lock, locked]]);
  try {
    const text = suiteWith(suiteTextAt(path), made, path);
    const caseFile = create(casePath, `${casePath} exists already. Delete it, or give the case another --name.`);
    opened.set(casePath, caseFile);
    fill(caseFile, made.content);
    fill(locked, text);
    if (existsSync(suitePath)) chmodSync(lock, statSync(suitePath).mode);
    renameSync(lock, suitePath);
    return casePath;
  } catch (error) {
    for (const written of opened.keys()) rmSync(written, { force: true });
    throw error instanceof CliError ? error : fileError('write', path, error);
  } finally {
    for (const descriptor of opened.values()) closeSync(descriptor);
  }
}
