import type { CaseResult } from './check.ts';
import type { Change } from './fork-config.ts';
import type { TextEdit } from './guess.ts';

const FIX_VERDICTS = ['proved', 'breaks', 'unproved', 'not_followed', 'not_found', 'passes_today'] as const;
export type FixVerdict = (typeof FIX_VERDICTS)[number];

/** One of the agent's own files, as it was tested with and without an edit. */
export interface EditedFile {
  /** From the workspace's root. */
  path: string;
  /** Left out if the edit makes the file. */
  before?: string;
  after: string;
}

/** Something to try as the fix. */
export interface Edit {
  /** What it does, as the start of a sentence. It quotes no file. */
  label: string;
  files: EditedFile[];
  /** The same line by line, for a run that had other texts in those files. */
  lines: TextEdit[];
  /** The position of an earlier edit that makes this one and others. */
  partOf?: number;
  warnings?: string[];
  /** Set where only the user can make it: how, and what it changes beside files, such as the model. */
  manual?: { change: Change; instruction: string };
}

/** A trial of the failed run has a role. One of a saved case or a good run has a place in a check instead. */
export interface FixProbe {
  /** The position of the edit that it is for. */
  edit?: number;
  /** A `control` is today's agent with no edit. */
  role?: 'control' | 'screen' | 'confirm';
  /** Its run seemed broken, and is checked once more. */
  isRetest?: boolean;
}

interface FixSide {
  label: string;
  passed: number;
  failed: number;
}

/** What the search for a fix has found. */
export interface Fix {
  verdict: FixVerdict;
  summary: string;
  /** What to do next, where there is no patch to apply. */
  advice?: string;
  /** All that are to be tried, in order. A resume goes on with these. */
  edits: Edit[];
  /** Whether those that the cause suggests have been added, and whether a model has been asked for more. */
  hasCauseEdits?: boolean;
  hasProposals?: boolean;
  /** Why other edits were not tried. */
  refused: string[];
  /** The position of the edit that the verdict is about. */
  chosen?: number;
  withEdit?: FixSide;
  withoutEdit?: FixSide;
  /** The guarded runs, under the chosen edit. */
  checks: CaseResult[];
  /** What the user should weigh before applying it. */
  warnings: string[];
  /** When `ocdt fix` first printed the patch. */
  printedAt?: number;
  /** Set from just before the files are written until they have been put back. */
  appliedAt?: number;
}

/** Those that its patch edits. One that has to be made by hand has no patch. */
export function patchedFiles(fix: Fix): EditedFile[] {
  const edit = chosenEdit(fix);
  return edit && !edit.manual ? edit.files : [];
}

export const chosenEdit = ({ edits, chosen }: Fix): Edit | undefined =>
  chosen === undefined ? undefined : edits[chosen];
