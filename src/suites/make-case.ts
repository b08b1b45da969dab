import { stringify } from 'yaml';
import { z } from 'zod';
import { MIB } from '../client/amounts.ts';
import { expectationsSchema, MAX_EXPECTATIONS } from '../client/experiments.ts';
import { shortId } from '../client/short-id.ts';
import { readsFiles } from '../experiments/expectations/evaluate.ts';
import { exportRuns, newRedactor } from '../export/export-runs.ts';
import { pathMover, spellingsOfFolder } from '../export/moved-paths.ts';
import type { Redactor } from '../export/redaction/redactor.ts';
import type { DescribeCall } from '../host/contract.ts';
import { invalidInput } from '../model/errors.ts';
import type { Expectation } from '../model/expectation.ts';
import { shorten } from '../model/message.ts';
import { userWords } from '../model/openclaw-prompts.ts';
import { canonicalPath } from '../model/openclaw-tools.ts';
import { matchesPattern } from '../model/patterns.ts';
import type { Store } from '../store/contracts/store.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import { CaseFiles, foldersAbove } from './case-files.ts';
import { type CasePart, partsOf } from './contents.ts';
import { expectationsOfCase, readOrigin } from './origin.ts';
import { PersonalFiles } from './personal-files.ts';

/** A case goes into a repository, and into one answer. */
const MAX_CASE_MB = 25;
const NAME_LENGTH = 60;
const ITEM_LENGTH = 120;
/** What a case calls its workspace, whose real path has the user's name in it. */
const WORKSPACE = '/ocdt/workspace';

const paths = z.array(z.string().min(1).max(1000)).max(100).default([]);

export const caseRequestSchema = z.strictObject({
  runId: z.string().optional(),
  experimentId: z.string().optional(),
  name: z.string().trim().min(1, 'must not be empty').max(200).optional(),
  expect: expectationsSchema.default([]),
  keep: paths,
  leaveOut: paths,
});

export type CaseRequest = z.output<typeof caseRequestSchema>;

export interface SuiteCase {
  name: string;
  /** The run's agent, for a new suite. */
  agentId?: string;
  /** Where the entry expects the content, from the suite's folder. */
  file: string;
  /** The case as an item of a suite's `cases`, in YAML. */
  entry: string;
  content: string;
  parts: CasePart[];
  leftOut: string[];
  hiddenValues: number;
  notes: string[];
}

export interface CaseSources {
  store: Store;
  workspaces: Workspaces;
  describeCall: DescribeCall;
}

/** Fits a file by its own path or by a folder above it. */
function matcherOf(patterns: string[], workspaceDir: string | undefined) {
  const unused = new Set(patterns);
  const fits = (path: string): boolean => {
    const fitting = patterns.filter((pattern) =>
      [path, ...foldersAbove(path)].some((each) => matchesPattern(canonicalPath(pattern, workspaceDir), each)),
    );
    for (const pattern of fitting) unused.delete(pattern);
    return fitting.length > 0;
  };
  return { fits, unused };
}

/** An expectation has to say what the case's own texts now say, wherever it is checked out. */
function portable(expectation: Expectation, folders: string[], redactor: Redactor): Expectation {
  const isOfReply = (expectation.replyContains ?? expectation.replyMatches) !== undefined;
  const moved = pathMover(folders, isOfReply ? '' : '.')(redactor.redact(expectation));
  const { replyMatches } = moved;
  return replyMatches ? { ...moved, replyMatches: replyMatches.replace(/\[(REDACTED:\d+)\]/g, '\\[$1\\]') } : moved;
}

async function contentOf(lines: AsyncIterable<string>, signal: AbortSignal): Promise<string> {
  let content = '';
  for await (const line of lines) {
    signal.throwIfAborted();
    content += line;
    if (content.length > MAX_CASE_MB * MIB)
      throw invalidInput('leaveOut', `the case is over ${MAX_CASE_MB} MB; leave out the large files or folders`);
  }
  return content;
}

function fileNameOf(name: string, runId: string): string {
  const words = `${name.slice(0, NAME_LENGTH)} ${shortId(runId).slice(0, 20)}`.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return `cases/${words?.join('-') ?? 'case'}.jsonl`;
}

/** Makes a run into a case that needs nothing of this machine. It writes nothing. */
export async function makeCase(sources: CaseSources, request: CaseRequest, signal: AbortSignal): Promise<SuiteCase> {
  const { store, workspaces, describeCall } = sources;
  const origin = await readOrigin(store, describeCall, request);
  const { source, usedPaths, notes } = origin;
  const { runId, workspaceDir, agentId, noWorkspace = '' } = source.run;
  const expect = expectationsOfCase(origin, request.expect);
  if (expect.length > MAX_EXPECTATIONS) throw invalidInput('expect', `a case takes at most ${MAX_EXPECTATIONS}`);
  const start = source.steps[0]?.before.workspace;
  if (!start && expect.some(readsFiles))
    throw invalidInput(
      'expect',
      `the run's files were not recorded, so a case has none to look at. ${noWorkspace}`.trim(),
    );
  if (!start) notes.push("The run's files were not recorded, so its trials cannot be isolated.");
  if (expect.length === 0) notes.push('It has no expectation, so its trials are compared with the recording.');

  const [keep, leaveOut] = [matcherOf(request.keep, workspaceDir), matcherOf(request.leaveOut, workspaceDir)];
  const personal = new PersonalFiles((path) => (keep.fits(path) || usedPaths.has(path)) && !leaveOut.fits(path));
  await personal.findExcerpts(source, expect, workspaces);
  for (const [path, excerpt] of personal.excerpts) if (leaveOut.fits(path)) excerpt.kept = '';
  const files = new CaseFiles(workspaces, personal, leaveOut.fits);
  const folders = workspaceDir === undefined ? [] : spellingsOfFolder(workspaceDir);
  const redactor = await newRedactor();
  const lines = await exportRuns(store, {
    runId,
    tree: false,
    redact: true,
    files: true,
    asCase: {
      redactor,
      workspace: { from: folders, to: WORKSPACE },
      lookups: origin.lookups,
      systemPrompt: (prompt) => personal.inPrompt(prompt),
      snapshot: (snapshot) => files.trimmed(snapshot),
    },
  });
  const content = await contentOf(lines, signal);
  // A mistyped path would leave in what the user takes to be out.
  const [unused] = leaveOut.unused;
  if (unused !== undefined) throw invalidInput('leaveOut', `the run has no file that fits "${unused}"`);
  const [unkept] = keep.unused;
  if (unkept !== undefined) throw invalidInput('keep', `the run has no memory or personal file that fits "${unkept}"`);
  const lacksFiles = content.includes('"kind":"left_out","reason":"excluded"');
  if (lacksFiles)
    notes.push('Excluded files are left out, and so are those that are not text, which cannot be redacted.');

  // A text is cut only once it is redacted, or it could end in the middle of a secret.
  const brief = (text: string, length: number): string =>
    shorten(redactor.redact(text).replace(/\s+/g, ' ').trim(), length);
  const name = request.name ?? (brief(userWords(source.prompt), NAME_LENGTH) || shortId(runId));
  const file = fileNameOf(name, runId);
  const held = expect.map((expectation) => portable(expectation, folders, redactor));
  const excerpts = new Map([...personal.excerpts].map(([path, { kept }]) => [path, kept]));
  return {
    name,
    agentId,
    file,
    entry: stringify([{ name, file, expect: held.length > 0 ? held : undefined }], {
      lineWidth: 0,
      blockQuote: false,
      aliasDuplicateObjects: false,
    }),
    content,
    parts: partsOf(origin, { paths: [...files.held].sort(), excerpts }, describeCall).map((part) => ({
      ...part,
      items: part.items.map((item) => brief(item, ITEM_LENGTH)),
    })),
    leftOut: [...files.leftOut].sort(),
    hiddenValues: redactor.count,
    notes,
  };
}
